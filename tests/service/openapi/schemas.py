"""Holding JSON against the committed document."""

import json
from copy import deepcopy
from functools import cache
from pathlib import Path

import jsonschema_rs

FILE = Path(__file__).parents[3] / "openapi" / "openapi.json"
DOCUMENT = json.loads(FILE.read_text(encoding="utf-8"))
SCHEMAS = DOCUMENT["components"]["schemas"]
OPERATIONS = {
    operation["operationId"]: operation
    for methods in DOCUMENT["paths"].values()
    for operation in methods.values()
}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def resolved(part):
    if "$ref" not in part:
        return part
    *_, kind, name = part["$ref"].split("/")
    return DOCUMENT["components"][kind][name]


@cache
def todays_document():
    """With no room to grow, so that whatever the document fails to mention is an error."""
    document = deepcopy(DOCUMENT)
    schemas = document["components"]["schemas"]
    for name, schema in schemas.items():
        if f"Known{name}" in schemas:
            schemas[name] = schemas[f"Known{name}"]
        elif "properties" in schema:
            schema["additionalProperties"] = False
    for methods in document["paths"].values():
        for operation in methods.values():
            del operation["responses"]["4XX"]
    return document


@cache
def _validator(schema, today):
    components = {"schemas": (todays_document() if today else DOCUMENT)["components"]["schemas"]}
    root = json.loads(schema) | {"components": components}
    return jsonschema_rs.Draft202012Validator(root, validate_formats=True)


def mistakes(value, schema, *, today=True):
    found = _validator(json.dumps(schema), today).iter_errors(value)
    return [f"{mistake.instance_path}: {mistake.message[:300]}" for mistake in found]
