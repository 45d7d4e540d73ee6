"""The OpenAPI document describes the release's API, and whatever has been added to it."""

import json

import pytest

from tests.harness.release import ROOT, release_document
from tests.release import changes
from tests.release.compare import assert_none
from tests.release.document import document_differences
from tests.release.shapes import shape_of

TEXT = {"type": "string"}


def differences_after(change):
    old, new = json.loads(release_document()), json.loads(release_document())
    change(new, new["components"]["schemas"])
    return document_differences(old, new)


def test_the_document_describes_the_same_api():
    new = json.loads((ROOT / "openapi/openapi.json").read_bytes())
    assert_none(document_differences(json.loads(release_document()), new))


@pytest.mark.parametrize(
    "change",
    [
        lambda new, _: new["paths"].pop("/v1/lobby"),
        lambda new, _: new["paths"]["/v1/lobby"]["get"].update(operationId="lobby"),
        lambda new, _: new["paths"]["/v1/lobby"]["get"]["parameters"].pop(),
        lambda _, schemas: schemas["Rename"]["required"].append("x"),
        lambda _, schemas: schemas["Rename"]["properties"]["name"].pop("maxLength"),
        lambda _, schemas: schemas["View"]["properties"].pop("hand"),
        lambda _, schemas: schemas["View"]["properties"].update(version=TEXT),
        lambda _, schemas: schemas["View"]["required"].remove("hand"),
        lambda _, schemas: schemas["CardPlayed"]["properties"].pop("seat"),
        lambda _, schemas: schemas["Seat"]["enum"].pop(),
    ],
)
def test_no_listed_addition_hides_what_changes_or_goes(change, monkeypatch):
    monkeypatch.setattr(changes, "ADDED_TO_DOCUMENT", {"*"})
    monkeypatch.setattr(changes, "ADDED_FIELDS", {"View": {"hand", "version"}, "Rename": {"x"}})
    assert differences_after(change)


def test_a_new_field_must_be_listed(monkeypatch):
    def add(_, schemas):
        schemas["Problem"]["properties"]["hint"] = TEXT
        schemas["Problem"]["required"].append("hint")

    assert differences_after(add) == ["Problem.hint: added"]
    monkeypatch.setitem(changes.ADDED_FIELDS, "Problem", {"hint"})
    assert not differences_after(add)


def test_a_schema_may_be_spelt_otherwise():
    def respell(new, schemas):
        fields = shape_of(new, [schemas["Event"]]).fields
        flat = {name: {"anyOf": each} for name, each in fields.items()} | {"type": TEXT}
        schemas["Event"] = {"type": "object", "properties": flat, "required": ["type"]}
        schemas["EndReason"] = TEXT
        del schemas["KnownEvent"], schemas["CardPlayed"]
        hand = schemas["View"]["properties"]["hand"]
        hand |= hand.pop("anyOf")[0] | {"type": ["array", "null"]}

    assert differences_after(respell) == []
