# The linter's settings. A warning fails the build.
extends:
  - recommended-strict
telemetry: off
rules:
  # It misses what only `x-known-values` refers to, so tests/service/openapi/shapes.py checks this.
  no-unused-components: off
  operation-description: error
  operation-tag-defined: error
  operation-singular-tag: error
  parameter-description: error
  no-invalid-parameter-examples: error
  no-invalid-schema-examples: error
