# Settings for openapi-generator.
generatorName: swift6
additionalProperties:
  projectName: ManilleClient
