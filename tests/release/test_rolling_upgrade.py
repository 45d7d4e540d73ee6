"""What a client got from one side of an upgrade works on the other."""

import pytest

from tests.release.compare import assert_none, differences
from tests.release.scene import ROUTES, new_key, route
from tests.release.wire import send

KEYED = [name for name, (method, _) in ROUTES.items() if method in ("POST", "PUT", "PATCH")]
LISTS = {
    "list_players": "players",
    "list_games": "games",
    "list_lobby": "games",
    "list_deliveries": "deliveries",
    "read_feed": "items",
}


@pytest.fixture(params=["release first", "new first"])
def sides(request, pair):
    both = (pair.release, pair.new)
    return both if request.param == "release first" else both[::-1]


def assert_repeated(pair, sides, request, repeat=None):
    first, second = sides
    answers = {first: send(first, request), second: send(second, repeat or request)}
    assert answers[first].succeeded, answers[first].body
    assert_none(differences(request, answers[pair.release], answers[pair.new]))


@pytest.mark.parametrize("operation", KEYED)
def test_a_retry_on_the_other_side_gets_the_first_answer(pair, sides, scene, operation):
    request = scene.request(operation).with_header("idempotency-key", new_key())
    assert_repeated(pair, sides, request)

    # Some writes answer alike with no key at all, so show that the other side knows this one.
    reused = route("create_game", body={"first_dealer": "west"}).but(headers=request.headers)
    assert send(sides[1], reused).json()["code"] == "idempotency_key_reused"


@pytest.mark.parametrize(
    ("operation", "body", "again"),
    [
        ("create_game", b"", b'\xef\xbb\xbf{"visibility": "unlisted"}'),
        ("create_game", b'{"rules": {"target": 61.0}}', b'{ "rules": {"target": 61} }'),
        (
            "create_game",
            b'{"turn_seconds": 600, "rules": {"deal_limit": null, "preset": "flemish"}}',
            b'{"rules": {"preset": "flemish", "deal_limit": null}, "turn_seconds": 600}',
        ),
        ("create_player", '{"name": "Zoë"}'.encode(), b'{"name":"Zo\\u00eb","external_id":null}'),
        ("take_seat", b'{"bot": "easy"}', b'{"bot":"easy"}\n'),
        (
            "act",
            b'{"type":"choose_trump","trump":"clubs","blind":true}',
            b'{"blind":true,"trump":"clubs","type":"choose_trump"}',
        ),
        ("cancel_game", b"", b"{}"),
        ("create_token", b"{}", None),
    ],
)
def test_a_retry_may_spell_its_json_otherwise(pair, sides, scene, operation, body, again):
    request = scene.request(operation).with_header("idempotency-key", new_key())
    assert_repeated(pair, sides, request.but(body=body), request.but(body=again))


def test_a_sign_up_without_credentials_gets_its_token_again(pair, sides, scene):
    request = scene.request("create_player").with_header("authorization")
    assert_repeated(pair, sides, request.with_header("idempotency-key", new_key()))


def test_a_key_of_an_app_that_acts_for_a_player_is_honoured(pair, sides, scene):
    request = scene.request("create_game").by(scene.busy).with_header("idempotency-key", new_key())
    assert_repeated(pair, sides, request.with_header("manille-player", scene.member(scene.busy).id))


@pytest.mark.parametrize("operation", LISTS)
def test_a_list_can_be_paged_on_each_side_in_turn(sides, scene, operation):
    request, field = scene.request(operation), LISTS[operation]
    query = "limit=1"
    for page in range(2):
        answers = [send(node, request.but(query=query)).json() for node in sides]
        assert answers[0]["next"] == answers[1]["next"]
        whole = send(sides[page], request.but(query="limit=2")).json()[field]
        assert answers[page][field] == [whole[page]]
        query = f"limit=1&cursor={answers[page]['next']}"
