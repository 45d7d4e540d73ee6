"""The four clients of openapi-generator, read as text. For Swift, this is all that is checked."""

import re
from functools import cache

import pytest

from tests.openapi.playing import ROOT
from tests.service.openapi.schemas import OPERATIONS, SCHEMAS

CLIENTS = ROOT / "clients"
SWIFT = CLIENTS / "swift/Sources/ManilleClient"
METHODS = {
    "kotlin": ("src/main/**/apis/*.kt", r"fun (\w+)WithHttpInfo\("),
    "java": ("src/main/**/api/*.java", r"> (\w+)WithHttpInfo\("),
    "dart": ("lib/api/*.dart", r"> (\w+)WithHttpInfo\("),
    "swift": ("Sources/**/APIs/*.swift", r"func (\w+)WithRequestBuilder\("),
}
SWIFTS_OWN = {"String", "Int", "Bool", "Double", "Date", "JSONValue"}


def squeezed(name):
    return re.sub("[_`]", "", name).lower()


@cache
def swift_models():
    return {file.stem: file.read_text() for file in (SWIFT / "Models").iterdir()}


def swift_fields(name):
    found = re.findall(r"public var (\S+): ([^=\n]+)", swift_models()[name])
    return {squeezed(field): kind.strip() for field, kind in found}


def objects():
    """Those that get a class, with a union as its flat object."""
    for name, schema in SCHEMAS.items():
        [flat] = schema.get("allOf", [schema])
        if "properties" in flat and not schema.get("x-internal"):
            yield name, flat


@pytest.mark.parametrize("language", METHODS)
def test_a_client_has_every_operation(language):
    files, method = METHODS[language]
    code = "".join(file.read_text() for file in (CLIENTS / language).glob(files))
    assert set(map(squeezed, re.findall(method, code))) == set(map(squeezed, OPERATIONS))


def test_swift_has_a_model_for_each_schema_and_no_other():
    words = {name for name, schema in SCHEMAS.items() if "enum" in schema}
    assert swift_models().keys() == words | dict(objects()).keys()


def test_swift_has_every_field_and_is_optional_where_it_must_be():
    for name, schema in objects():
        fields = swift_fields(name)
        assert fields.keys() == set(map(squeezed, schema["properties"])), name
        for field, kind in schema["properties"].items():
            nullable = "anyOf" in kind or "null" in kind.get("type", ())
            optional = nullable or field not in schema.get("required", ())
            assert fields[squeezed(field)].endswith("?") == optional, f"{name}.{field}"


def test_swift_names_only_types_that_it_has():
    for name, _ in objects():
        inner = re.findall(r"public enum (\w+)", swift_models()[name])
        named = set(re.findall(r"\w+", " ".join(swift_fields(name).values())))
        assert named <= {*SWIFTS_OWN, *swift_models(), *inner}, name


def test_swift_has_a_case_of_its_own_for_every_value():
    for name, schema in SCHEMAS.items():
        if "enum" in schema:
            cases = dict(re.findall(r'case (\S+) = "(.*)"', swift_models()[name]))
            assert list(cases.values()) == schema["enum"], name


def test_swift_takes_new_events_and_words_and_posts_an_action_as_it_came():
    assert swift_fields("Event")["type"] == swift_fields("Notice")["type"] == "String"
    assert swift_fields("Problem")["code"] == "String"
    assert swift_fields("View")["endreason"] == "String?"
    assert swift_fields("View")["legalactions"] == "[Action]"
    assert "func act(gameId: String, action: Action," in (SWIFT / "APIs/GamesAPI.swift").read_text()


def test_the_swift_example_calls_what_is_there():
    [example] = re.findall(r"```swift\n(.*?)```", (ROOT / "docs/mobile.md").read_text(), re.S)
    calls = re.findall(r"(\w+API)\.(\w+)\((.*)\)", example)
    assert len(calls) >= 3
    for api, function, arguments in calls:
        code = (SWIFT / f"APIs/{api}.swift").read_text()
        [declared] = re.findall(rf"func {function}\((.*)\) async", code)
        given = re.findall(r"(\w+):", re.sub(r"\(.*?\)", "", arguments))
        assert given == [label for label in re.findall(r"(\w+):", declared) if label in given]


@pytest.mark.parametrize(("language", "program"), [("kotlin", "Play.kt"), ("dart", "play.dart")])
def test_the_examples_in_the_docs_are_parts_of_the_programs(language, program):
    page = (ROOT / "docs/mobile.md").read_text()
    examples = re.findall(rf"```{language}\n(.*?)```", page, re.S)
    code = " ".join((ROOT / "openapi/examples" / program).read_text().split())
    assert examples and all(" ".join(example.split()) in code for example in examples)
