"""The release and the new code, on one database, get the same requests."""

import json
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from queue import Empty, SimpleQueue

import pytest

from tests.release import oddities
from tests.release.changes import ADDED_FIELDS, ADDED_FRAMES, MENDED_STATUSES
from tests.release.compare import assert_none, differences
from tests.release.scene import ROUTES, WRITES, route
from tests.release.wire import Answer, Request, send

AT_ONCE = 24  # a revocation waits half a second before it answers
WRITING = {method for method, _ in ROUTES.values()} - {"GET"}
JSON = {"content-type": "application/json"}


def compare(pair, scene, operation, bends):
    """Gives the differences. A write that succeeds is repeated on a twin of what it changed."""
    unused = SimpleQueue()

    def prepared():
        try:
            return unused.get_nowait()
        except Empty:
            return scene.request(operation)

    def run(name, bend):
        good = prepared()
        request = bend(good)
        old = send(pair.release, request)
        twins = operation in WRITES and old.succeeded and request.method in WRITING
        if twins:
            good = prepared()
            request = bend(good)
        new = send(pair.new, request)
        if not (operation in WRITES and new.succeeded):
            unused.put(good)
        if status := mended_status(operation, name):
            mended = old.status != new.status == status
            found = [] if mended else [f"{old.status} became {new.status}, not {status}"]
        else:
            found = differences(request, old, new, twins=twins)
        return [f"{operation}, {name}: {line}" for line in found]

    with ThreadPoolExecutor(AT_ONCE if operation in WRITES else 2) as threads:
        results = [threads.submit(run, name, bend) for name, bend in bends]
    return [line for result in results for line in result.result()]


def mended_status(operation, oddity):
    for (operations, names), status in MENDED_STATUSES.items():
        if fnmatchcase(operation, operations) and fnmatchcase(oddity, names):
            return status
    return None


def test_every_operation_is_compared():
    assert len(ROUTES) == 42


@pytest.mark.parametrize("operation", ROUTES)
def test_good_and_odd_requests_get_the_same_answers(pair, scene, operation, request):
    if operation == "analyse_deal":
        request.getfixturevalue("analysed")
    assert send(pair.release, scene.request(operation)).succeeded
    bends = [bend for kind in oddities.KINDS for bend in kind(operation, scene)]
    assert_none(compare(pair, scene, operation, bends))


def test_browsers_from_other_origins_get_the_same_answers(guarded_pair, scene):
    found = []
    for operation in ("get_game", "stream_game", "get_record", "act", "leave_seat", "check_health"):
        found += compare(guarded_pair, scene, operation, oddities.cross_origin(operation, scene))
    assert_none(found)


def test_a_closed_sign_up_is_refused_alike(guarded_pair):
    request = route("create_player", body={"name": "Ann"})
    assert not send(guarded_pair.new, request).succeeded
    assert_none(guarded_pair.differences(request))


@pytest.mark.parametrize("method", ["GET", "HEAD", "POST", "OPTIONS"])
def test_what_is_no_route_is_refused_alike(pair, method):
    paths = (
        "/v1",
        "/v2/games",
        "/%FF",
        "/web",
        "/web/x.js",
        "/web/routes.py",
        "/docs/x",
        "/schema",
    )
    found = {path: pair.differences(Request(method, path)) for path in paths}
    assert_none([f"{path}: {line}" for path, lines in found.items() for line in lines])


@pytest.mark.parametrize("method", ["POST", "DELETE", "OPTIONS"])
@pytest.mark.parametrize("path", ["/", "/docs", "/openapi.json", "/web/css/base.css"])
def test_a_page_or_file_takes_the_same_methods(pair, method, path):
    assert_none(pair.differences(Request(method, path)))


@pytest.mark.parametrize("form", ["{}", "W/{}", '"x", {}', '"1"'])
@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_an_unchanged_view_is_not_sent_again(pair, scene, method, form):
    request = scene.request("get_game").but(method=method)
    old, new = (
        send(node, request.with_header("if-none-match", form.format(tag)))
        for node in (pair.release, pair.new)
        for tag in [send(node, request).headers["etag"]]
    )
    assert new.status == (304 if "{}" in form else 200)
    assert_none(differences(request, old, new))


@pytest.mark.parametrize("operation", ["get_game", "get_record", "list_presets", "check_health"])
def test_head_gives_the_length_of_the_body(pair, scene, operation):
    request = scene.request(operation)
    head, whole = send(pair.new, request.but(method="HEAD")), send(pair.new, request)
    assert head.headers["content-length"] == str(len(whole.body))


def test_a_running_game_streams_alike(pair, scene):
    table = pair.release.api.table(scene.regulars)
    on_new = table.on(pair.new.api)
    with table.stream("east", after=2) as old, on_new.stream("east", after=2) as new:
        streams = []
        for play in (lambda: None, on_new.play, table.play):
            play()
            version = table.view()["version"]
            for stream in (old, new):
                streams.append(list(frames_until_view(stream, version)))
            was, now = (Answer(200, JSON, json.dumps(s).encode()) for s in streams[-2:])
            assert_none(differences(Request("GET", table.path), was, now))


def frames_until_view(stream, version):
    for frame in stream:
        if frame.event not in ADDED_FRAMES:
            yield vars(frame)
        if frame.event == "view" and frame.data["version"] == version:
            return


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (lambda answer: answer.headers.pop("etag"), "headers.etag"),
        (lambda answer: answer.headers.update(vary="Origin"), "headers.vary"),
        (lambda answer: answer.headers.update(server="x"), "headers.server"),
        (lambda answer: setattr(answer, "status", 201), "status"),
        (lambda answer: setattr(answer, "body", answer.body[:-1] + b',"x":1}'), "body.x"),
        (lambda answer: setattr(answer, "body", answer.body.replace(b'"north"', b'"x"')), "body."),
    ],
)
def test_the_comparison_notices(pair, scene, change, place):
    request = scene.request("get_game")
    old, new = send(pair.release, request), send(pair.release, request)
    change(new)
    assert differences(request, old, new)[0].startswith(place)


def test_a_listed_field_may_be_added_to_its_own_schema_and_excuses_nothing_else(monkeypatch):
    monkeypatch.setitem(ADDED_FIELDS, "Problem", {"hint", "detail"})
    problem = {"type": "about:blank", "title": "Gone", "status": 410, "code": "x", "detail": "y"}

    def differ(*bodies):
        old, new = (Answer(200, JSON, json.dumps(body).encode()) for body in bodies)
        return differences(Request("GET", "/"), old, new)

    assert not differ(problem, problem | {"hint": {"any": "thing"}})
    assert differ({"name": "Ann"}, {"name": "Ann", "hint": 1})
    assert differ(problem, problem | {"detail": "z"})
    assert differ(problem, {name: problem[name] for name in problem.keys() - {"detail"}})
