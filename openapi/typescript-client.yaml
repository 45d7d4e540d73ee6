# Settings for openapi-typescript, which reads them in Redocly's format.
telemetry: off
apis:
  manille:
    root: openapi.json
    x-openapi-ts:
      output: ../clients/typescript/manille.d.ts
