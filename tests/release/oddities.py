"""Ways to bend a good request. Each is a name, and a function from a request to another."""

import codecs
import json
import re

from tests.release.changes import ADDED_METHODS
from tests.release.scene import NOTATION, ROUTES, new_key
from tests.release.wire import ORIGIN
from tests.service.deals import MIXED

HUGE = b" " * (256 * 1024 + 1)
NOBODY = "a" * 24

_PAGES = "limit=1 limit=0 limit=201 limit=1001 limit=1.0 limit=1.5 limit=1e0 limit=01 limit=+1 "
_PAGES += "limit=x limit= limit limit=null limit=NULL limit=1%0A limit=1&limit=1 limit=true "
_CURSORS = _PAGES + f"cursor= cursor=x cursor=%00 cursor=null cursor={'a' * 201} limit=0&cursor=x "
_AFTER = (
    "after=3 after=-1 after=3.0 after=9999 after=99999999999 after=x after=null after=1&after=2"
)
_QUERIES = {
    "list_players": _CURSORS + "external_id=x external_id= external_id=a+b external_id=%C3%A9%0A",
    "list_lobby": _CURSORS,
    "read_feed": _CURSORS,
    "list_deliveries": _CURSORS + "status=delivered status=pending status=DELIVERED status=",
    "list_games": _CURSORS + f"status=finished status=x partner={NOBODY} partner=%21 opponent= "
    "since=2020-12-01 until=2020-12-01 since=2020-13-01 since=1600000000 since=2020-12-01T10:00 "
    "since=2020-12-01T10:00:00 since=2020-12-01T10:00:00Z since=2020-12-01T10:00:00%2B01:00 "
    "since=2020-12-01T10:00:00+01:00 until=2020-12-01T10:00:00+01:00 since=2020-12-01+10:00:00Z "
    "since=0001-01-01 until=9999-12-31 since= since=null status=x&since=x",
    "get_game": "at=1 at=7 at=0 at=9999 at=2.0 at=null at=1&after=1 wait=1 after=1&wait=0.5 "
    "after=9999&wait=0 after=9999&wait=0.01 after=1&wait=121 after=1&wait=nan after=1 after=x",
    "stream_game": _AFTER,
    "list_events": _PAGES + _AFTER,
    "analyse_deal": "& deal=0 deal=2 deal=1.0 deal=x deal=null deal=1&deal=1",
}
_ANY_QUERY = ["x=1", "x", "%FF=1", "limit=%FF", "&", "=", "&".join(["x=1"] * 21), "game_id=1"]

_ANY_BODY = [b"", b" ", b"{}", b"null", b"[]", b"{", b'{"x": 1}', b"\xff", b"a=1", b"[" * 5000]
_NAMES = [{"name": name} for name in ("", "x" * 65, "a\n", "\0", "\ud800", "🂡", 1, None)]
_BODIES = {
    "create_player": [*_NAMES, {"name": "A", "external_id": None}, {"external_id": ""}],
    "rename_player": _NAMES,
    "create_game": [
        *({"rules": {"target": n}} for n in (61.0, 61.5, "61", True, None, 0, 1e300, 10**30)),
        *({"rules": rules} for rules in (None, {"preset": "x"}, {"x": 1}, {"deal_limit": None})),
        {"turn_seconds": 600.0, "visibility": "private"},
        {"turn_seconds": 600.0, "visibility": "x"},
        {"invited": [NOBODY]},
        {"invited": ["!"]},
        {"deals": [MIXED], "visibility": "public"},
        {"deals": [MIXED | {"north": MIXED["east"]}]},
        {"deals": [{"north": []}]},
        b'{"first_dealer": "east", "first_dealer": "west"}',
        b'{"rules": {"target": NaN}}',
    ],
    "take_seat": [{"bot": "easy"}, {"bot": "x"}, {"bot": "easy", "cut": "a" * 64}, {"cut": "a"}],
    "act": [
        *({"type": kind} for kind in ("concede", "tap", "x", None, 1, "play_card")),
        *({"type": "play_card", "card": card} for card in ("7C", "7c", "1C")),
        {"type": "choose_trump", "trump": "hearts"},
        {"type": "look", "card": "7C"},
    ],
    "join_quick_match": [{"partner": NOBODY}, {"bots_after": 600.0}, {"bots_after": "1"}],
    "create_webhook": [{"url": ""}, {"url": "no url"}, {"url": 1}, {"url": "", "types": []}],
    "type_in_game": [
        NOTATION,
        NOTATION.decode().encode("utf-16"),
        NOTATION.decode().encode("cp1252"),
        NOTATION.replace(b"\n", b"\r\n"),
        NOTATION.replace(b"QD JD AD TD", b"QD 7C AD TD"),
        HUGE[: 128 * 1024 + 1],
    ],
}


def _header(name, *values):
    return lambda request: request.with_header(name.lower(), *values)


def _set(**changes):
    return lambda request: request.but(**changes)


def _together(*bends):
    def bend(request):
        for each in bends:
            request = each(request)
        return request

    return bend


def _segment(place, text):
    def bend(request):
        segments = request.path.split("/")
        segments[place] = text
        return request.but(path="/".join(segments))

    return bend


def credentials(operation, scene):
    def authorization(form):
        def bend(request):
            bearer = (request.header("authorization") or " x").split(" ")[1]
            return request.with_header("authorization", *form.format(bearer).split("|"))

        return bend

    app, for_ann = _header("authorization", f"Bearer {scene.club}"), scene.members[1].id
    yield "no credentials", _header("authorization")
    for form in ("", "Bearer", "Bearer x", "Bearer \xff", "Basic {}", "{}", "bearer   {}"):
        yield f"Authorization: {form}", authorization(form)
    yield "a good, then a bad Authorization", authorization("Bearer {}|Bearer x")
    yield "a bad, then a good Authorization", authorization("Bearer x|Bearer {}")
    yield (
        "Manille-Player alone",
        _together(_header("authorization"), _header("manille-player", "x")),
    )
    for player in ("", NOBODY, "\xff", scene.stranger.id):
        yield f"an app for {player!r}", _together(app, _header("manille-player", player))
    # These callers are shared, so they must not get to change anything.
    if ROUTES[operation][0] == "GET" or ("{" in ROUTES[operation][1] and operation != "take_seat"):
        yield "a stranger", _header("authorization", f"Bearer {scene.stranger.token}")
        yield "an app", app
        yield "an app for a member", _together(app, _header("manille-player", for_ann))


def paths(operation, scene):
    games = {name: getattr(scene, name).id for name in ("running", "waiting", "private")}
    method, template = ROUTES[operation]
    yield "a trailing slash", lambda request: request.but(path=request.path + "/")
    yield "a doubled slash", lambda request: request.but(path="/" + request.path)
    yield "capitals", lambda request: request.but(path=request.path.upper())
    yield "a segment more", lambda request: request.but(path=request.path + "/x/y/z")
    for place, segment in enumerate(template.split("/")):
        odd = [NOBODY, "a" * 65, "%21", "%FF", "%00", "a%0A", "a%2Fb", "%20", "..", ""]
        odd += {"{seat}": ["NORTH", "west"], "{deal}": ["0", "2", "1.0", "01", "-1", "9" * 20]}.get(
            segment, ["me"]
        )
        for text in odd if segment.startswith("{") else ():
            yield f"{segment} is {text!r}", _segment(place, text)
        if segment == "{game_id}" and method == "GET":
            for name, game in games.items():
                as_spectator = _together(_segment(place, game), _header("authorization"))
                if operation != "stream_game":  # which would not end
                    yield f"a {name} game", _segment(place, game)
                if operation != "stream_game" or name == "private":
                    yield f"a {name} game, to a spectator", as_spectator


def methods(operation, scene):
    template = ROUTES[operation][1]
    taken = {method for method, path in ROUTES.values() if path == template}
    taken |= ADDED_METHODS.get(template, set())
    for method in sorted({"HEAD", "OPTIONS", "GET", "POST", "PUT", "PATCH", "DELETE"} - taken):
        yield method, _set(method=method)
        yield f"{method}, badly", _together(_set(method=method), _header("authorization", "x"))


def queries(operation, scene):
    for query in (*_ANY_QUERY, *_QUERIES.get(operation, "").split()):
        yield f"?{query}", _set(query=query)


def bodies(operation, scene):
    if ROUTES[operation][0] in ("GET", "DELETE"):
        yield "a body", _set(body=b"{")
        return
    for body in (*_ANY_BODY, HUGE, *_BODIES.get(operation, ())):
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        if operation != "join_quick_match" or raw not in (b"", b"{}"):  # those would be matched
            yield f"body {raw[:60]} of {len(raw)}", _set(body=raw)
    yield "a byte-order mark", lambda good: good.but(body=codecs.BOM_UTF8 + (good.body or b""))
    yield "chunked", _set(chunked=True)
    yield "huge and chunked", _set(body=HUGE, chunked=True)
    yield "no Content-Type", _header("content-type")
    for kind in ("application/x-www-form-urlencoded", "multipart/form-data", "application/msgpack"):
        yield f"Content-Type: {kind}", _header("content-type", kind)


def headers(operation, scene):
    yield "nothing odd", _set()
    for name, value in [
        ("X-Request-Id", "mine-1"),
        ("X-Request-Id", "not mine"),
        ("Accept", "text/html"),
        ("Accept-Encoding", "gzip"),
        ("Origin", ORIGIN),
        ("If-None-Match", "*"),
        ("If-Match", "*"),
        ("Idempotency-Key", ""),
        ("Idempotency-Key", "k" * 256),
    ]:
        yield f"{name}: {value:.20}", _header(name, value)
    yield "a key", lambda request: request.with_header("idempotency-key", f"\xff{new_key()}")
    yield "If-Match: stale", _header("if-match", '"999"')
    yield "If-Match: stale nonsense", _header("if-match", "x")
    if operation == "act":
        for tag in ("6", '"6"', 'W/"6-ab"', '"1", "6"', "", "6" * 11):
            yield f"If-Match: {tag}", _header("if-match", tag)
    if operation == "stream_game":
        version = str(scene.ended.view()["version"])
        for last in ("", "0", "3", "03", version, "9999", "-1", "x", "9" * 10, "9" * 11, "\xb2"):
            yield f"Last-Event-ID: {last}", _header("last-event-id", last)
        yield "Last-Event-ID: that of the last view", _header("last-event-id", f"0{version}")
        yield "both starts", _together(_header("last-event-id", "9"), _set(query="after=3"))


def several_faults(operation, scene):
    """Each two together, which shows the order of judgement."""
    method, template = ROUTES[operation]
    faults = {
        "bad credentials": _header("authorization", "Bearer x"),
        "no credentials": _header("authorization"),
        "a bad query": _set(query="x=1"),
    }
    if method in ("POST", "PUT", "PATCH"):
        faults["a bad body"], faults["a huge body"] = _set(body=b"{"), _set(body=HUGE)
        faults["a bad key"] = _header("idempotency-key", "")
    if operation == "stream_game":
        faults["a bad Last-Event-ID"] = _header("last-event-id", "x")
    for place, segment in enumerate(template.split("/")):
        if re.fullmatch("{.*}", segment):
            faults[f"a bad {segment}"] = _segment(place, "%21")
            faults[f"an unknown {segment}"] = _segment(place, NOBODY)
    names = list(faults)
    for place, first in enumerate(names):
        for second in names[place + 1 :]:
            yield f"{first} and {second}", _together(faults[first], faults[second])


def cross_origin(operation, scene):
    method = ROUTES[operation][0]
    for origin in (ORIGIN, "https://other.example"):
        sent = _header("origin", origin)
        preflight = _together(
            sent,
            _set(method="OPTIONS", body=None),
            _header("authorization"),
            _header("access-control-request-method", method),
            _header("access-control-request-headers", "authorization, idempotency-key"),
        )
        yield f"from {origin}", sent
        yield f"refused, from {origin}", _together(sent, _header("authorization", "x"))
        yield f"a wrong method, from {origin}", _together(sent, _set(method="TRACE"))
        yield f"a preflight from {origin}", preflight
    yield "from no origin", _set()


KINDS = (credentials, paths, methods, queries, bodies, headers, several_faults)
