# Settings for openapi-generator.
generatorName: kotlin
additionalProperties:
  packageName: manille.client
  artifactId: manille-client
  library: jvm-okhttp4
  serializationLibrary: gson
  omitGradleWrapper: true
