"""A released node plays the games that it understands, and cannot harm the others."""

import asyncio
from itertools import cycle

import pytest
from msgspec.structs import replace

from manille.domain.chain import catch_up, extend, new_stream
from manille.domain.events import BotTookOver
from manille.infra.db.connect import open_database
from manille.infra.stores.events import append_of, key_of, read_entries
from manille.service.games.projections import read_summary, write_summary
from tests.conftest import PATIENT, STORES, new_store
from tests.harness import Node, ok, wait_until
from tests.harness.local import SIGNING_KEY, LocalNode
from tests.harness.release import release_program

NEW_RULES = {"en_face": True, "deal_limit": 1}
CHECK_FAILED = {"sqlite": "IntegrityError", "postgres": "CheckViolationError"}


@pytest.fixture(scope="module", params=STORES)
def shared(request):
    with new_store(request, request.param) as store:
        yield store


@pytest.fixture(scope="module")
def release(shared):
    settings = PATIENT | shared.settings | {"signing_key": SIGNING_KEY}
    with Node(program=release_program(), **settings) as node:
        yield node


@pytest.fixture
def new(shared, release):
    """Some tests stop it, so that only the release could act."""
    with LocalNode(**PATIENT | shared.settings) as node:
        yield node


def head(store, table):
    [row] = store.query(
        "SELECT version, wake_at, fenced_wake_at FROM games WHERE id = $1", table.id
    )
    return row


def let_the_release_attend(store, release):
    """Wait until it has played a clock that was due after any other."""
    table = release.api.table(turn_seconds=1)
    version = table.view()["version"]
    wait_until(lambda: table.view()["version"] > version, "the release's clock")
    ok(table.act("north", {"type": "concede"}))


def test_the_moves_of_a_game_go_to_each_in_turn(shared, release, new):
    table = new.api.table(rules={"deal_limit": 1})
    for node in cycle((release, new)):
        if table.on(node.api).play()["status"] != "playing":
            break
    records = [table.on(node.api).get("/record").content for node in (release, new)]
    assert records[0] == records[1]
    (release.folder / "game.json").write_bytes(records[0])
    assert release.run("verify", "game.json").returncode == 0


def test_a_game_that_the_release_ends_reaches_the_log(shared, release, new):
    table = new.api.table().on(release.api)
    ok(table.act("north", {"type": "concede"}))
    logged = shared.query("SELECT count(*) FROM ended_games WHERE game_key = $1", key_of(table.id))
    assert logged == [(1,)]


def test_it_neither_shows_nor_moves_a_game_with_new_rules(shared, release, new):
    table = new.api.table(rules=NEW_RULES)
    seat, action = table.next_move()
    before, there = head(shared, table), table.on(release.api)
    for answer in (there.get(), there.get("/events"), there.act(seat, action)):
        assert answer.status_code == 500
    assert head(shared, table) == before

    assert table.play_out()["status"] == "finished"
    assert release.api.post(f"{table.path}/rematch", table.creator).status_code == 500
    listed = ok(release.api.get("/v1/players/me/games", table.creator))["games"]
    assert [game["id"] for game in listed] == [table.id]
    assert ok(table.get("/record"))["format_version"] == 2


@pytest.mark.parametrize("mover", ["clock", "bot"])
def test_it_leaves_the_timers_of_such_a_game_to_a_new_node(shared, release, new, mover):
    new.settings["bot_pace"] = 60
    new.restart()
    table = new.api.empty_table(rules=NEW_RULES, turn_seconds=60, first_dealer="north")
    ok(table.seat_bot("north") if mover == "bot" else table.sit("north"))
    for seat in ("east", "south", "west"):
        ok(table.sit(seat))
    new.stop()
    shared.query("UPDATE games SET fenced_wake_at = 1 WHERE id = $1", table.id)
    before = head(shared, table)
    let_the_release_attend(shared, release)
    assert head(shared, table) == before == (6, None, 1)

    new.settings["bot_pace"] = 0
    new.clock.advance(61)
    new.start()
    wait_until(lambda: head(shared, table)[0] > 6, f"the {mover}'s move")
    ok(table.act("east", {"type": "concede"}))


@pytest.mark.parametrize("mover", ["request", "clock", "bot"])
def test_it_loses_its_own_game_once_a_seat_is_away(shared, release, new, mover):
    """North is to move: by a request, when the clock runs out, or as a stand-in."""
    new.settings["bot_pace"] = 60
    new.restart()
    there = release.api.table(turn_seconds=60, first_dealer="north")
    table, gone = there.on(new.api), "north" if mover == "bot" else "east"
    ok(new.api.put(f"{table.path}/seats/{gone}/away", table.players[gone]))
    new.stop()
    if mover == "request":
        assert there.act("north", {"type": "look"}).status_code == 500
    else:
        shared.query("UPDATE games SET fenced_wake_at = 1 WHERE id = $1", table.id)
        let_the_release_attend(shared, release)
    assert head(shared, table)[:2] == (7, None)

    new.settings["bot_pace"] = 0
    new.clock.advance(0 if mover == "request" else 61)
    new.start()
    if mover == "request":
        ok(table.act("north", {"type": "look"}))
    wait_until(lambda: head(shared, table)[0] > 7, f"the {mover}'s move")
    assert table.entries()[7]["event"].get("auto", False) == (mover != "request")
    ok(table.act("south", {"type": "concede"}))


async def raise_format(store, table, event):
    """Append an event as one of a later format. The release can still read this one."""
    database = await open_database(store.database_url)
    before = catch_up(new_stream(table.id), await read_entries(database, table.id))
    after, entries = extend(before, [event], before.at)
    after = replace(after, game=replace(after.game, format_version=2))
    assert await database.append([append_of(key_of(table.id), before, after, entries, {}, None)])
    await database.close()


def test_the_database_refuses_it_a_game_that_changed_format_halfway(shared, release, new):
    new.stop()
    table, other = release.api.table(first_dealer="north"), release.api.table()
    asyncio.run(raise_format(shared, table, BotTookOver("east", "easy")))
    before = head(shared, table)
    assert table.act(*table.next_move()).status_code == 500
    wait_until(lambda: CHECK_FAILED[shared.kind] in release.log, "the refusal in its log")
    assert head(shared, table) == before
    other.play()


def test_its_lobby_leaves_out_a_table_with_new_rules(release, new):
    old, fenced = (new.api.empty_table(visibility="public", rules=r) for r in ({}, NEW_RULES))

    def lobby(node):
        return {game["id"] for game in ok(node.api.get("/v1/lobby", old.creator))["games"]}

    assert lobby(new) - lobby(release) == {fenced.id}
    assert old.id in lobby(release)


def test_it_matches_around_a_ticket_for_new_rules(shared, release, new):
    ann, bert = new.api.sign_up(), new.api.sign_up()
    assert new.api.post("/v1/quick-match", ann, json={"rules": NEW_RULES}).is_success
    new.stop()
    shared.query("UPDATE tickets SET bots_at = 0 WHERE player_id = $1", ann.id)

    def ticket(node, player):
        return ok(node.api.get("/v1/quick-match", player))

    assert release.api.post("/v1/quick-match", bert, json={"bots_after": 0}).is_success
    wait_until(lambda: ticket(release, bert)["status"] == "matched", "the release's match")
    assert ticket(release, ann)["status"] == "waiting"

    new.start()
    wait_until(lambda: ticket(new, ann)["status"] == "matched", "the new node's match")
    assert ok(new.api.get(f"/v1/games/{ticket(new, ann)['game']}", ann))["rules"]["en_face"]


def test_its_commands_leave_such_a_game_as_it_is(shared, release, new):
    table = new.api.table(rules=NEW_RULES)
    ok(table.act("north", {"type": "concede"}))
    listing = "SELECT * FROM listings WHERE game_key = $1", key_of(table.id)
    before = shared.query(*listing)
    assert release.run("rebuild").returncode == 1
    assert shared.query(*listing) == before
    export = release.run("export")
    assert export.returncode == 1
    assert table.id not in export.stdout


def test_a_new_node_finishes_its_erasure_of_a_player_in_such_a_game(release, new):
    table = new.api.table(rules=NEW_RULES, first_dealer="north")
    assert release.api.delete("/v1/players/me", table.players["east"]).status_code == 500
    new.clock.advance(600)
    new.restart()
    wait_until(lambda: table.view()["seats"]["east"].get("bot"), "a bot to take the seat")


def test_its_lists_survive_an_end_reason_that_it_lacks(shared, release, new):
    table = new.api.table()
    ok(table.act("north", {"type": "concede"}))
    [(stored,)] = shared.query("SELECT summary FROM listings WHERE game_key = $1", key_of(table.id))
    later = write_summary(replace(read_summary(stored), end_reason="unheard_of"), format=2)
    shared.query("UPDATE listings SET summary = $1 WHERE game_key = $2", later, key_of(table.id))
    [game] = ok(release.api.get("/v1/players/me/games", table.creator))["games"]
    assert (game["status"], game["end_reason"]) == ("finished", None)
