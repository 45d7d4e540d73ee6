"""Values for the generated models to read: (the model's name, its JSON)."""

from tests.service.openapi.schemas import DOCUMENT, OPERATIONS, SCHEMAS, examples_in, resolved

_SIMPLEST = {"string": "text", "integer": 1, "number": 0.5, "boolean": True}


def name_of(schema):
    return schema.get("$ref", "").rpartition("/")[2]


def examples(side):
    """The document's own, of every `requestBody` or of all `responses`."""
    for operation in OPERATIONS.values():
        found = operation.get(side, {})
        for body in found.values() if side == "responses" else [found]:
            for kind, media in resolved(body).get("content", {}).items():
                if kind.endswith("json") and name_of(media["schema"]):
                    yield from ((name_of(media["schema"]), each) for each in examples_in(media))


def every_member():
    """Each event, notice and action, with every field that it can have."""
    for name, schema in SCHEMAS.items():
        if "$ref" in schema and "allOf" in schema:
            union = resolved(schema)
            members = resolved(union["anyOf"][0]) if "anyOf" in union else union
            yield from ((name, filled(member)) for member in members["oneOf"])


def notices():
    [media] = DOCUMENT["webhooks"]["notice"]["post"]["requestBody"]["content"].values()
    return [("Notice", each) for each in examples_in(media)]


def filled(schema):
    if "$ref" in schema or "anyOf" in schema or "oneOf" in schema:
        choices = schema.get("anyOf") or schema.get("oneOf")
        return filled(choices[0] if choices else resolved(schema))
    if "const" in schema or "enum" in schema:
        return schema.get("const") or schema["enum"][-1]
    if schema.get("format") == "date-time":
        return "2026-12-25T09:30:00.250Z"
    kind = schema.get("type", "string")
    kind = kind if isinstance(kind, str) else kind[0]
    if kind == "array":
        return [filled(schema["items"])]
    if kind == "object":
        return {field: filled(each) for field, each in schema.get("properties", {}).items()}
    return _SIMPLEST[kind]
