"""Faults in the release's HTTP, as real clients met them."""

import json
import socket
import sqlite3
import tomllib
from http import HTTPStatus

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import sync_playwright

from manille.domain.refusal import Refusal
from manille.infra.db.connect import open_database
from manille.service.api.problems import problem_body
from tests.harness import frames, ok, refusal
from tests.harness.process import PATIENCE, program
from tests.harness.release import ROOT
from tests.release.scene import new_key, route
from tests.release.wire import ORIGIN, Request, connect, send

PRIVATE_TO_61 = {"visibility": "private", "rules": {"target": 61}}

# It counts the frames until the browser gives up by itself, or has come back twice.
FOLLOW = """path => new Promise(resolve => {
    const source = new EventSource(path), got = {entry: 0, view: 0, open: 0};
    for (const kind in got) source.addEventListener(kind, () => got[kind]++);
    source.onerror = () => {
        const stopped = source.readyState === EventSource.CLOSED;
        if (stopped || got.open > 1) resolve({...got, stopped});
    };
})"""


def test_an_event_source_stops_when_the_game_has_ended(pair, scene):
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(
            executable_path=program("chromium"), args=flags
        ).new_page()
        page.goto(f"{pair.new.url}/healthz", timeout=PATIENCE * 1000)
        got = page.evaluate(FOLLOW, f"{scene.ended.path}/stream")
    assert got == {"entry": scene.ended.view()["version"], "view": 1, "open": 1, "stopped": True}


def test_a_client_that_comes_back_with_the_last_version_gets_its_last_view(pair, scene):
    request, version = scene.request("stream_game"), scene.ended.view()["version"]
    for again in (
        request.with_header("last-event-id", str(version)),
        request.but(query=f"after={version}"),
    ):
        [frame] = frames(send(pair.new, again).body.decode().splitlines())
        assert (frame.event, frame.data["status"]) == ("view", "finished")
        assert int(frame.id) == version
    done = send(pair.new, request.with_header("last-event-id", frame.id))
    assert (done.status, done.body) == (204, b"")


def test_the_id_of_a_last_view_does_not_stop_a_game_that_goes_on(pair, scene):
    table = scene.running.on(pair.new.api)
    version = table.view()["version"]
    with table.stream(headers={"Last-Event-ID": f"0{version}"}) as stream:
        view = next(frame for frame in stream if frame.event == "view")
    assert (view.id, view.data["version"]) == (None, version)


def test_the_id_of_a_last_view_tells_nothing_of_a_private_game(pair, scene):
    invited = [player.id for player in scene.regulars]
    table = pair.new.api.table(scene.regulars, visibility="private", invited=invited)
    last = {"Last-Event-ID": f"0{ok(table.act('north', {'type': 'concede'}))['version']}"}
    assert refusal(table.get("/stream", headers=last)) == (404, "not_found")
    assert table.get("/stream", "north", headers=last).status_code == 204


@pytest.mark.parametrize("operation", ["take_seat", "leave_seat", "cancel_game"])
def test_if_match_holds_for_seats_and_cancelling(pair, scene, operation):
    request, api = scene.request(operation), pair.new.api
    game = "/".join(request.path.split("/")[:4])
    seen = api.get(game).headers["etag"]
    moved_on = api.put(f"{game}/seats/west", scene.stranger, json={})

    stale = send(pair.new, request.with_header("if-match", seen))
    assert (stale.status, stale.json()["code"]) == (412, "stale_version")
    assert ok(api.get(game))["version"] == ok(moved_on)["version"]

    fresh = request.with_header("if-match", moved_on.headers["etag"])
    fresh = fresh.with_header("idempotency-key", new_key())
    done = send(pair.new, fresh)
    assert done.status == 200
    if request.method != "DELETE":  # a retry's If-Match is stale, through its own doing
        assert send(pair.new, fresh).body == done.body


@pytest.mark.parametrize(
    ("accepted", "encoding"),
    [
        ("gzip", "gzip"),
        ("br, GZIP;q=0.5", "gzip"),
        ("gzip;q=0", None),
        ("identity, gzip; q=0.0", None),
        ("identity", None),
    ],
)
@pytest.mark.parametrize("what", ["events", "document"])
def test_long_answers_are_compressed_as_asked(guarded_pair, scene, what, accepted, encoding):
    path = f"{scene.ended.path}/events" if what == "events" else "/openapi.json"
    request = Request("GET", path).with_header("origin", ORIGIN)
    answer = send(guarded_pair.new, request.with_header("accept-encoding", accepted))
    assert answer.headers.get("content-encoding") == encoding
    assert answer.body == send(guarded_pair.new, request).body
    varies = {"origin", "accept-encoding"}
    if what == "events":
        varies |= {"authorization", "manille-player"}
    assert answer.listed("vary") >= varies


def test_a_stream_is_never_compressed(pair, scene):
    answer = send(pair.new, scene.request("stream_game").with_header("accept-encoding", "gzip"))
    assert answer.status == 200
    assert "content-encoding" not in answer.headers


@pytest.mark.parametrize("name", ["since", "until"])
def test_a_plus_in_a_time_need_not_be_escaped(pair, scene, name):
    request = scene.request("list_games")
    created = send(pair.new, request).json()["games"][0]["created_at"].removesuffix("Z")
    found = {}
    for offset in ("+01:00", "%2B01:00", "-01:00"):
        found[offset] = send(pair.new, request.but(query=f"{name}={created}{offset}")).json()
    assert found["+01:00"] == found["%2B01:00"] != found["-01:00"]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_offer_to_upgrade_does_not_cost_the_body(pair, scene, chunked):
    """As `curl --http2` and Java's HttpClient send it."""
    request = route("create_game", scene.stranger, PRIVATE_TO_61).but(chunked=chunked)
    request = request.with_header("connection", "Upgrade, HTTP2-Settings")
    request = request.with_header("upgrade", "h2c").with_header("http2-settings", "AAMAAABk")
    view = send(pair.new, request).json()
    assert (view["visibility"], view["rules"]["target"]) == ("private", 61)


@pytest.mark.parametrize("arrived", [b"", b"{}"])
def test_a_body_that_did_not_arrive_is_not_taken_for_an_empty_one(pair, arrived):
    api, key = pair.new.api, new_key()
    player = api.sign_up()
    request = route("create_game", player, PRIVATE_TO_61).with_header("idempotency-key", key)
    with connect(pair.new) as connection:
        connection.sendall(request.encode().removesuffix(request.body) + arrived)
        connection.shutdown(socket.SHUT_WR)
        assert not connection.recv(65536).startswith(b"HTTP/1.1 2")
    # Had the first been carried out, this would be a reuse of its key.
    view = send(pair.new, request).json()
    assert view["visibility"] == "private"
    assert [game["id"] for game in ok(api.get("/v1/players/me/tables", player))["games"]] == [
        view["id"]
    ]


def test_a_problems_title_is_the_same_on_every_python(monkeypatch):
    """Python 3.13 renamed these, and the titles are in the OpenAPI document too."""
    for status, renamed in ((413, "Content Too Large"), (422, "Unprocessable Content")):
        monkeypatch.setattr(HTTPStatus(status), "phrase", renamed)
    titles = [
        json.loads(problem_body(Refusal(code, "")))["title"] for code in ("too_large", "must_cut")
    ]
    assert titles == ["Request Entity Too Large", "Unprocessable Entity"]


async def test_sqlite_gets_its_options_by_name(monkeypatch, tmp_path):
    """Python 3.15 takes only the path by position."""
    connect, paths = sqlite3.connect, []

    def as_in_3_15(path, /, **options):
        paths.append(path)
        return connect(path, **options)

    monkeypatch.setattr(sqlite3, "connect", as_in_3_15)
    database = await open_database(f"sqlite:///{tmp_path}/manille.db")
    await database.close()
    assert paths


@pytest.mark.parametrize(("platform", "needed"), [("win32", False), ("linux", True)])
def test_uvloop_is_required_only_where_it_builds(platform, needed):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [uvloop] = [each for each in map(Requirement, listed) if each.name == "uvloop"]
    assert uvloop.marker.evaluate({"sys_platform": platform}) is needed
