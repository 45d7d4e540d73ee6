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


def parts(value):
    """Every object inside a JSON value."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from parts(item)


def examples_in(media):
    named = [resolved(example)["value"] for example in media.get("examples", {}).values()]
    return named + ([media["example"]] if "example" in media else [])


@cache
def todays_document():
    """With no room to grow, so that whatever the document fails to mention is an error."""
    document = deepcopy(DOCUMENT)
    schemas = document["components"]["schemas"]
    for name, schema in schemas.items():
        if name.startswith("Any") and "anyOf" in schema:
            schemas[name] = schema["then"]
        elif "properties" in schema:
            schema["additionalProperties"] = False
    for part in list(parts(schemas)):
        if known := part.get("x-known-values"):
            part["enum"] = [*resolved(known)["enum"], None]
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
