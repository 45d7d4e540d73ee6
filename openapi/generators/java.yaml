# Settings for openapi-generator.
generatorName: java
additionalProperties:
  invokerPackage: manille.client
  apiPackage: manille.client.api
  modelPackage: manille.client.model
  artifactId: manille-client
  hideGenerationTimestamp: true
  library: native
  openApiNullable: false
