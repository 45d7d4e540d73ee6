"""What a schema says about the wire, however the document spells it.

References are followed, and a union is merged into one shape. So an open list reads the same as a
plain string, `anyOf [X, null]` as a list of types, and a union of objects as one flat object.
"""

import json
from dataclasses import dataclass, field

from tests.release import changes

PROSE = ("description", "summary", "example", "examples")
# These only explain a schema, or tell a union's members apart.
_SPELLING = (*PROSE, "title", "deprecated", "discriminator", "not", "propertyNames")
_SPELLING += ("if", "then", "dependentSchemas")
_CHOICES = ("$ref", "anyOf", "oneOf", "allOf")  # our `allOf` has one member
_INNER = ("items", "additionalProperties", "contentSchema")
_MERGED = ("type", "enum", "const", "properties", "required")


@dataclass
class Shape:
    names: list[str] = field(default_factory=list)  # of the schemas that it came through
    facts: set[str] = field(default_factory=set)  # such as "type string" or "maxLength 64"
    required: set[str] = field(default_factory=set)  # by every member
    fields: dict[str, list[dict]] = field(default_factory=dict)  # each member's schema for it
    inner: dict[str, list[dict]] = field(default_factory=dict)  # of items, say


def shape_of(document, schemas):
    """The one shape of a value that fits any of `schemas`."""
    shape = Shape()
    members = [member for each in schemas for member in _members(document, each, shape.names)]
    for member in members:
        kinds = member.get("type", [])
        shape.facts |= {f"type {kind}" for kind in ([kinds] if isinstance(kinds, str) else kinds)}
        for name, schema in member.get("properties", {}).items():
            shape.fields.setdefault(name, []).append(schema)
        for word, value in member.items():
            if word == "default" and _values(member) == [value]:  # a union member's tag
                continue
            if word in _INNER and isinstance(value, dict):
                shape.inner.setdefault(word, []).append(value)
            elif word not in (*_SPELLING, *_MERGED) and not word.startswith("x-"):
                shape.facts.add(f"{word} {json.dumps(value)}")

    if any(name.startswith("Unknown") for name in shape.names):
        # The member that stands for types to come, which opens the list of them.
        shape.fields.setdefault("type", []).append({"type": "string"})
    objects = [set(member.get("required", ())) for member in members if "properties" in member]
    shape.required = set.intersection(*objects) if objects else set()
    lists = [_values(member) for member in members if member.get("type") != "null"]
    if all(lists):  # one member that takes any value makes the list open
        shape.facts |= {f"value {each}" for values in lists for each in values if each is not None}
    return shape


def _values(member):
    return [member["const"]] if "const" in member else member.get("enum")


def _members(document, schema, names):
    beside = {word: value for word, value in schema.items() if word not in _CHOICES}
    if schema.get("properties", {}).get("event", {}).get("const") in changes.ADDED_FRAMES:
        return []
    if schema.get("properties", {}).get("type", {}).get("const") in changes.ADDED_NOTICES:
        return []
    if schema == {"enum": [None]}:
        return [{"type": "null"}]
    if "$ref" in schema:
        names.append(schema["$ref"].rpartition("/")[2])
        choices = [document["components"]["schemas"][names[-1]]]
    else:
        choices = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    if not choices:
        return [schema]
    members = [member for choice in choices for member in _members(document, choice, names)]
    return [member | beside for member in members]
