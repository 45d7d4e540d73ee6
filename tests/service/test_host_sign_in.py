"""A host that says who the caller is."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from litestar.exceptions import NotAuthorizedException

from manille.service.plugin import HostUser
from tests.harness import ok, refusal

ME = "/v1/players/me"


def identify(connection):
    if (member := connection.headers.get("Member")) == "expelled":
        raise NotAuthorizedException("No longer a member")
    return HostUser(member, connection.headers.get("Name", "Ann")) if member else None


async def identify_later(connection):
    return identify(connection)


def member(id, **headers):
    return {"Member": id} | headers


@pytest.fixture
def club(store, start_local):
    return start_local(**store.settings, plugin={"identify": identify, "app_name": "Club"})


@pytest.mark.parametrize("function", [identify, identify_later])
def test_a_user_stays_one_player_across_restarts(start_local, function):
    node = start_local(plugin={"identify": function})
    ann = ok(node.api.get(ME, headers=member("1")))
    assert ann["name"] == "Ann"
    assert ok(node.api.get(ME, headers=member("2")))["id"] != ann["id"]
    assert ok(node.restart().api.get(ME, headers=member("1", Name="Anna"))) == ann


def test_first_requests_at_once_make_one_player(club, store):
    with ThreadPoolExecutor(8) as threads:
        ids = threads.map(lambda _: ok(club.api.get(ME, headers=member("1")))["id"], range(8))
        assert len(set(ids)) == 1
    assert store.query("SELECT count(*) FROM players") == [(1,)]


def test_a_user_sees_their_own_hand_and_no_other(club):
    table = club.api.empty_table()
    for seat in ("north", "east", "south", "west"):
        ok(club.api.put(f"{table.path}/seats/{seat}", json={}, headers=member(seat)))
    while not all(ok(table.get(headers=member(seat)))["hand"] for seat in ("north", "east")):
        turn = member(table.view()["turn"])
        action = ok(table.get(headers=turn))["legal_actions"][0]
        ok(club.api.post(f"{table.path}/actions", json=action, headers=turn))
    north = table.get(headers=member("north"))
    assert len(ok(north)["hand"]) == 8
    # One browser, after another user has signed in: its copy must not be taken for theirs.
    east = table.get(headers=member("east") | {"If-None-Match": north.headers["etag"]})
    assert not set(ok(east)["hand"]) & set(ok(north)["hand"])
    assert not ok(table.get(headers=member("stranger")))["hand"]


def test_whom_the_host_does_not_know_may_use_a_token_or_the_apps_key(club):
    bob = club.api.sign_up("Bob")
    assert ok(club.api.get(ME, bob))["id"] == bob.id
    assert refusal(club.api.get(ME)) == (401, "unauthenticated")

    ann = ok(club.api.get(ME, headers=member("1")))
    key = club.run("keys", "create", "Club").stdout.strip()
    assert ok(club.api.get(f"/v1/players/{ann['id']}", key))["external_id"] == "1"


def test_an_erased_user_comes_back_as_a_new_player(club):
    ann = ok(club.api.get(ME, headers=member("1")))
    assert club.api.delete(f"/v1/players/{ann['id']}", headers=member("1")).status_code == 204
    assert ok(club.api.get(ME, headers=member("1")))["id"] != ann["id"]


def test_a_user_who_cannot_be_a_player_is_refused(start_local):
    api = start_local(plugin={"identify": identify}).api
    assert refusal(api.get(ME, headers=member("1", Name="A" * 65))) == (403, "forbidden")
    assert refusal(api.get(ME, headers=member("1" * 256))) == (403, "forbidden")
    assert refusal(api.get(ME, headers=member("expelled"))) == (401, "unauthenticated")
