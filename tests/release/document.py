"""Holding the new OpenAPI document against the release's."""

from copy import deepcopy
from fnmatch import fnmatchcase

from tests.release import changes
from tests.release.shapes import PROSE, shape_of

_SCHEMAS = ("schema", "itemSchema")


def document_differences(old, new):
    """A line for each that is not listed in changes.py."""
    found = {
        f"{place}: {what}"
        for place, what in _differences(old, new)
        if not _matches(place, changes.MENDED_IN_DOCUMENT)
        and not (what == "added" and _matches(place, changes.ADDED_TO_DOCUMENT))
    }
    return sorted(found)


def _matches(place, patterns):
    return any(fnmatchcase(place, pattern) for pattern in patterns)


def _spelt_out(document):
    """An answer says the same whether it is shared among operations or written in place."""
    document = deepcopy(document)
    shared = document["components"]["responses"]
    for operations in document["paths"].values():
        for answers in (operation["responses"] for operation in operations.values()):
            for status, answer in answers.items():
                if "$ref" in answer:
                    answers[status] = deepcopy(shared[answer["$ref"].rpartition("/")[2]])
    return document


def _differences(old, new):
    was, now = dict(_facts(_spelt_out(old))), dict(_facts(_spelt_out(new)))
    known = {place[:end] for place in was for end in range(len(place) + 1)}
    for place, value in was.items():
        if place[:2] == ("components", "schemas"):
            if place in now:  # one that has gone is still compared wherever it was used
                named = [{"$ref": place[2]}]
                yield from _schema_differences(place[2], old, named, new, named)
        elif place[-1] in _SCHEMAS and place in now:
            is_request = "requestBody" in place and place[0] == "paths"
            yield from _schema_differences(
                " ".join(place), old, [value], new, [now[place]], is_request
            )
        elif place != ("info", "version") and now.get(place, "<missing>") != value:
            yield " ".join(place), f"{value!r:.80} became {now.get(place, '<missing>')!r}"
    for place in now.keys() - known:
        first = next(place[:end] for end in range(1, len(place) + 1) if place[:end] not in known)
        if not _may_be_added(first):
            yield " ".join(first), "added"


def _facts(value, place=()):
    """Each as (place, value), with a schema as one value. No list's order means anything."""
    if place[:-1] == ("components", "schemas") or (place and place[-1] in _SCHEMAS):
        yield place, value
    elif isinstance(value, dict) and value:
        for key, inner in value.items():
            if key not in PROSE:
                yield from _facts(inner, (*place, key))
    elif isinstance(value, list) and value:
        for item in value:
            yield from _facts(item, (*place, _label(item)))
    else:
        yield place, value


def _label(item):
    if not isinstance(item, dict):
        return str(item)
    return str(item.get("name") or item.get("$ref") or item.get("type") or sorted(item))


def _may_be_added(place):
    match place:
        case ("paths", _) | ("paths", _, _) | ("webhooks", _) | ("tags", _) | ("components", _, _):
            return True
        case (*_, "headers" | "parameters", name):
            return name.rpartition("/")[2].lower() in changes.ADDED_HEADERS
    return False


def _schema_differences(place, old, old_schemas, new, new_schemas, is_request=False):
    was, now = shape_of(old, old_schemas), shape_of(new, new_schemas)
    if was.fields and was.names:  # so that a schema's difference reads the same at every use
        place = was.names[0]
    yield from ((f"{place} {fact}", "gone") for fact in was.facts - now.facts)
    yield from ((f"{place} {fact}", "added") for fact in now.facts - was.facts)

    listed = {field for name in was.names for field in changes.ADDED_FIELDS.get(name, ())}
    for name in now.fields.keys() - was.fields.keys() - listed:
        yield f"{place}.{name}", "added"
    for name in was.required - now.required:
        yield f"{place}.{name}", "no longer required"
    for name in now.required - was.required:
        if is_request or name in was.fields:
            yield f"{place}.{name}", "now required"

    for before, after in ((was.fields, now.fields), (was.inner, now.inner)):
        for name, schemas in before.items():
            if name in after:
                yield from _schema_differences(
                    f"{place}.{name}", old, schemas, new, after[name], is_request
                )
            else:
                yield f"{place}.{name}", "gone"
