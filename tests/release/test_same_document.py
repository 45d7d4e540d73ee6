"""The OpenAPI document describes the release's API, and whatever has been added to it."""

import json
from fnmatch import fnmatchcase

import pytest

from tests.harness import ok
from tests.harness.release import release_document
from tests.release import changes
from tests.release.compare import assert_none

PROSE = ("description", "summary", "example", "examples")
# Places whose keys are names, so that a field called `summary` is not taken for prose.
NAMING = ("properties", "mapping")


def facts(value, place=()):
    """Each as (place, value). Lists count as sets, since no order in them means anything."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            if key not in PROSE or place[-1] in NAMING:
                yield from facts(inner, (*place, key))
    elif isinstance(value, list) and value:
        for item in value:
            yield from facts(item, (*place, label(item)))
    else:
        yield place, value


def label(item):
    if not isinstance(item, dict):
        return str(item)
    return str(item.get("name") or item.get("$ref") or item.get("type") or sorted(item))


def is_allowed(place, known):
    """Whether the first step of `place` that the release lacks is a stated addition."""
    new = next(place[:end] for end in range(1, len(place) + 1) if place[:end] not in known)
    match new:
        case ("paths", _) | ("paths", _, _) | ("webhooks", _) | ("tags", _) | ("components", _, _):
            return True
        case ("components", "schemas", schema, "properties" | "required", field):
            if f"{schema}.{field}" in changes.ADDED_FIELDS:
                return True
        case (*_, "headers" | "parameters", name):
            if name.rpartition("/")[2].lower() in changes.ADDED_HEADERS:
                return True
    return any(fnmatchcase(" ".join(new), pattern) for pattern in changes.ADDED_TO_DOCUMENT)


def document_differences(old, new):
    was, now = dict(facts(old)), dict(facts(new))
    known = {place[:end] for place in was for end in range(len(place) + 1)}
    for place, value in was.items():
        if place != ("info", "version") and now.get(place, "<missing>") != value:
            yield f"{' '.join(place)}: {value!r} became {now.get(place, '<missing>')!r}"
    for place in now:
        if place not in known and not is_allowed(place, known):
            yield f"{' '.join(place)}: added"


def test_the_document_describes_the_same_api(pair):
    old, new = (ok(node.api.get("/openapi.json")) for node in (pair.release, pair.new))
    assert_none(list(document_differences(old, new)))


@pytest.mark.parametrize(
    "change",
    [
        lambda new: new["paths"].pop("/v1/lobby"),
        lambda new: new["paths"]["/v1/lobby"]["get"].update(operationId="lobby"),
        lambda new: new["paths"]["/v1/lobby"]["get"]["parameters"].pop(),
        lambda new: new["components"]["schemas"]["Rename"]["required"].append("x"),
        lambda new: new["components"]["schemas"]["Rename"]["properties"]["name"].pop("maxLength"),
    ],
)
def test_the_comparison_notices(change):
    old, new = json.loads(release_document()), json.loads(release_document())
    change(new)
    assert list(document_differences(old, new))
