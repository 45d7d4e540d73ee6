"""A node leaves the games of the next release alone, and serves its own beside them."""

import pytest

from manille.domain.formats import LATEST_FORMAT
from tests.harness import ok, refusal, wait_until

NEXT = LATEST_FORMAT + 1


@pytest.fixture
def node(store, start_local, clock):
    clock.stop()
    return start_local(**store.settings)


def outgrow(store, table):
    """Leave the rows as a node of the next release would, after an event that is new."""
    store.query(
        """UPDATE games SET format = $1, fenced_version = version, fenced_wake_at = wake_at,
                            wake_at = NULL WHERE id = $2""",
        NEXT,
        table.id,
    )
    store.query(
        """UPDATE listings SET summary = $1, in_fenced_lobby = in_lobby, in_lobby = false
           WHERE game_key = (SELECT key FROM games WHERE id = $2)""",
        f'{{"format":{NEXT},"status":"unheard of"}}',
        table.id,
    )


def head(store, table):
    return store.query("SELECT version, fenced_wake_at FROM games WHERE id = $1", table.id)


def test_a_request_is_refused_even_with_the_game_in_the_cache(store, node):
    table = node.api.table()
    seat, action = table.next_move()
    outgrow(store, table)
    before = head(store, table)
    answers = [table.act(seat, action), *map(table.get, ("", "/events", "/stream", "/record"))]
    for answer in answers:
        assert refusal(answer) == (503, "unavailable")
        assert "made by a newer version" in answer.json()["detail"]
        assert answer.headers["retry-after"]
    assert head(store, table) == before
    assert '"error"' not in node.log


def test_its_clock_is_neither_played_nor_claimed(store, node, clock):
    newer, ours = (node.api.table(turn_seconds=30) for _ in range(2))
    outgrow(store, newer)
    before, version = head(store, newer), ours.view()["version"]
    clock.advance(31)
    wait_until(lambda: ours.view()["version"] > version, "the clock's move")
    assert head(store, newer) == before


def test_lists_leave_it_out(store, node):
    ann = node.api.sign_up()
    newer, ours = (node.api.empty_table(ann, visibility="public") for _ in range(2))
    outgrow(store, newer)
    for path in ("/v1/lobby", "/v1/players/me/tables"):
        assert [game["id"] for game in ok(node.api.get(path, ann))["games"]] == [ours.id]


def test_erasure_frees_the_other_seats(store, node):
    ann = node.api.sign_up()
    newer, ours = (node.api.empty_table() for _ in range(2))
    for table in (newer, ours):
        ok(table.sit("north", ann))
    outgrow(store, newer)
    ok(node.api.delete("/v1/players/me", ann), 204)
    assert ours.view()["seats"]["north"] is None


def test_commands_say_so_and_do_the_rest(store, node):
    newer, ours = (node.api.empty_table() for _ in range(2))
    for table in (newer, ours):
        ok(node.api.post(f"{table.path}/cancel", table.creator))
    outgrow(store, newer)
    listed = store.query("SELECT summary FROM listings ORDER BY game_key")
    for command, code in (("audit", 2), ("rebuild", 1), ("export", 1)):
        ran = node.run(command)
        said = ran.stdout + ran.stderr
        assert ran.returncode == code, said
        assert f"game {newer.id}: made by a newer version" in said
        assert "nsound" not in said
    assert ours.id in ran.stdout
    assert newer.id not in ran.stdout
    assert store.query("SELECT summary FROM listings ORDER BY game_key") == listed
