import asyncio

import pytest

from manille.infra.db.appends import EVENTS, Append
from manille.infra.db.batcher import Batcher
from manille.infra.db.connect import open_database
from manille.infra.stores.events import insert_head, key_of


@pytest.fixture
async def database(store):
    database = await open_database(store.database_url)
    for game in "abc":
        await insert_head(database, game)
    yield database
    await database.close()


def append(game, *, after=0, old_hash=b"", events=1, once=None, body="{}"):
    key, last = key_of(game), after + events
    rows = {EVENTS: [(key, version, 0, b"h", body, None) for version in range(after + 1, last)]}
    return Append(key, after, old_hash, last, 0, b"h", body, None, None, None, once, 0, rows)


async def together(database, *appends):
    batcher = Batcher(database)
    return await asyncio.gather(*map(batcher.append, appends), return_exceptions=True)


async def stored(database):
    rows = await database.fetch(
        "SELECT id, count(*) FROM games JOIN events ON game_key = key GROUP BY id"
    )
    return {game: count for game, count in rows}


async def test_a_losing_append_writes_none_of_its_events_and_fails_no_other_game(database):
    outcomes = await together(database, append("a"), append("a", events=3), append("b"))
    assert outcomes == [True, False, True]
    assert await stored(database) == {"a": 1, "b": 1}


async def test_an_append_from_a_state_that_is_ahead_or_forked_is_a_conflict(database):
    await together(database, append("a"))
    ahead, forked = append("a", after=2, old_hash=b"h"), append("a", after=1, old_hash=b"other")
    assert await together(database, ahead, forked) == [False, False]
    assert await stored(database) == {"a": 1}


async def test_a_key_is_stored_with_its_append_or_not_at_all(database):
    assert await together(database, append("a", after=5, once=7)) == [False]
    assert await together(database, append("b", once=7), append("c", once=7)) == [True, False]
    assert await stored(database) == {"b": 1}


async def test_an_append_that_the_database_rejects_fails_alone(database):
    first, broken, last = await together(database, append("a"), append("b", body=None), append("c"))
    assert (first, isinstance(broken, Exception), last) == (True, True, True)
    assert await stored(database) == {"a": 1, "c": 1}


async def test_a_caller_who_leaves_disturbs_no_other(database):
    batcher = Batcher(database)
    leaving, staying = batcher.append(append("a")), batcher.append(append("b"))
    leaving.cancel()
    assert await staying
