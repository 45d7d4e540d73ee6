# Settings for openapi-generator.
generatorName: java
additionalProperties:
  invokerPackage: manille.client
  apiPackage: manille.client.api
  modelPackage: manille.client.model
  artifactId: manille-client
  hideGenerationTimestamp: true
  library: native
  useSingleRequestParameter: true
  # Or every optional field of a request needs a wrapper, from one more library.
  openApiNullable: false
# The request builder would get a method `wait()`, which every Java object has.
parameterNameMappings:
  wait: waitSeconds
