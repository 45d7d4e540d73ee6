"""Holding the new code's answer against the release's."""

import json
import re
from dataclasses import dataclass

import pytest

from tests.harness import Node, frames
from tests.harness.release import release_document
from tests.release import changes
from tests.release.shapes import shape_of
from tests.release.wire import send

_RELEASED = json.loads(release_document())
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
_RANDOM = {
    "<time>": _TIME,
    "<hash>": re.compile(r"\b[0-9a-f]{64}\b"),
    "<secret>": re.compile(r"\b(whsec|mnl)_[\w+/=-]{32,}"),
    "<id>": re.compile(r"\b[a-z2-7]{24}\b"),
}
_FORMS = {
    "date": re.compile(r"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT"),
    "manille-time": _TIME,
    "x-request-id": re.compile(r"[0-9a-f]{16}"),
}
# How a body travels. Each is checked by reading the body as these describe it.
_FRAMING = ("content-length", "content-encoding", "transfer-encoding")


@dataclass
class Pair:
    release: Node
    new: Node

    def differences(self, request):
        """For a request that changes nothing."""
        return differences(request, send(self.release, request), send(self.new, request))


def differences(request, old, new, *, twins=False):
    """A line for each. `twins` are answers about two like things, whose ids and times differ."""
    changes.mend(request, old)
    if old.status != new.status:
        return [f"status: {old.status} {old.body[:200]} became {new.status} {new.body[:200]}"]
    same_body = old.body == new.body and request.method != "HEAD" and new.status != 304
    was, now = (_parts(answer, twins, same_body) for answer in (old, new))
    now["headers"] = _without_added_headers(was["headers"], now["headers"])
    return list(_walk("", was, now))


def assert_none(found):
    if found:
        pytest.fail("\n".join(["Not listed in tests/release/changes.py:", *found]), pytrace=False)


def _parts(answer, twins, same_body):
    headers = {name: value for name, value in answer.headers.items() if name not in _FRAMING}
    for name, form in _FORMS.items():
        if form.fullmatch(headers.get(name, "")):
            headers[name] = "<well formed>"
    for name in headers:
        if name in ("vary", "allow") or name.startswith("access-control-"):
            headers[name] = answer.listed(name)
    if "etag" in headers and not same_body:  # after the version comes a checksum of the body
        headers["etag"] = re.sub(r'-[0-9a-f]{8}"$', '-<checksum>"', headers["etag"])
    text, kind = answer.body.decode(), headers.get("content-type", "")
    for stand_in, form in _RANDOM.items() if twins else ():
        text = form.sub(stand_in, text)
    return {"headers": headers, "body": _read(text, kind)}


def _read(text, kind):
    if text and "json" in kind:
        return json.loads(text)
    if "event-stream" in kind:
        found = frames(re.split("\r?\n", text))
        return [vars(frame) for frame in found if frame.event not in changes.ADDED_FRAMES]
    if "version=0.0.4" in kind:  # each node has figures of its own
        found = re.findall(r"^# TYPE (\S+) (\S+)", text, re.MULTILINE)
        return {name: kind for name, kind in found if name not in changes.ADDED_METRICS}
    return text


def _without_added_headers(old, new):
    kept = {}
    for name, value in new.items():
        if isinstance(value, set):
            added = changes.ADDED_TO_VARY if name == "vary" else changes.ADDED_HEADERS
            value -= added - old.get(name, set())
        if name in old or (value != set() and name not in changes.ADDED_HEADERS):
            kept[name] = value
    return kept


def _is_added(name, old):
    """Whether the field is listed for a schema that the release's object fits."""
    listed = [schema for schema, names in changes.ADDED_FIELDS.items() if name in names]
    shapes = (shape_of(_RELEASED, [{"$ref": schema}]) for schema in listed)
    return any(shape.required <= old.keys() <= shape.fields.keys() for shape in shapes)


def _walk(place, old, new):
    if place == "body.presets":
        new = [preset for preset in new if preset["name"] not in changes.ADDED_PRESETS]
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            if name in old or not _is_added(name, old):
                was, now = (side.get(name, "<missing>") for side in (old, new))
                yield from _walk(f"{place}.{name}".lstrip("."), was, now)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (was, now) in enumerate(zip(old, new, strict=True)):
            yield from _walk(f"{place}[{index}]", was, now)
    elif old != new or type(old) is not type(new):
        yield f"{place}: {old!r:.200} became {new!r:.200}"
