# Settings for openapi-generator.
generatorName: dart
additionalProperties:
  pubName: manille_client
