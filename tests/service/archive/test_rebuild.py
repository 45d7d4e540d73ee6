from concurrent.futures import ThreadPoolExecutor
from random import Random

from manille.infra.db.connect import open_database
from manille.infra.stores.events import key_of
from manille.service.archive.rebuild import rebuild_projections
from tests.harness import ok
from tests.service.archive.installation import contents, manille, tamper
from tests.service.archive.watching import Faults, Interrupted
from tests.service.deals import CONCEDE

PROJECTIONS = ["listings", "participants", "deal_results"]


def wipe(store):
    for table in PROJECTIONS:
        store.query(f"DELETE FROM {table}")
    store.query("UPDATE games SET turn = 'nobody'")


def test_it_gives_exactly_the_rows_that_live_play_gave(played):
    store, _ = played
    live = contents(store, [*PROJECTIONS, "games"])
    assert all(live.values())
    assert manille(store, "rebuild").stdout == "Rebuilt 8 games: 0 had rows to mend.\n"
    wipe(store)
    assert manille(store, "rebuild").stdout == "Rebuilt 8 games: 8 had rows to mend.\n"
    assert contents(store, live) == live


def test_rows_that_no_event_gives_are_changed_or_removed(played):
    store, made = played
    live = contents(store, PROJECTIONS)
    tamper(
        store,
        made["games"]["finished"],
        "UPDATE listings SET summary = '{', in_lobby = true WHERE game_key = {key}",
        "UPDATE deal_results SET deal = deal + 10 WHERE game_key = {key}",
        "INSERT INTO listings (game_key, created_at, in_lobby, summary) VALUES (1, 1, true, '{}')",
    )
    result = manille(store, "rebuild")
    assert "1 had rows to mend" in result.stdout and "the rows of 1 game that" in result.stdout
    assert contents(store, live) == live


def test_a_game_with_damaged_events_keeps_its_rows_and_the_rest_are_rebuilt(played):
    store, made = played
    live, game = contents(store, PROJECTIONS), made["games"]["finished"]
    cut = "DELETE FROM events WHERE game_key = {key} AND version > 20"
    tamper(store, game, cut, "DELETE FROM participants WHERE game_key <> {key}")
    result = manille(store, "rebuild")
    assert result.exit_code == 1 and f"game {game}: version 21: it is missing" in result.stderr
    assert contents(store, live) == live


async def test_a_move_between_the_reading_and_the_writing_is_not_undone(store, start_local):
    api = start_local(**store.settings).api
    table = api.table()
    wipe(store)
    database = await open_database(store.database_url)
    busy = Interrupted(database, key_of(table.id), None, lambda: ok(table.act("east", CONCEDE)))
    assert (await rebuild_projections(busy, Faults())).rewritten == 1
    await database.close()
    [listed] = ok(api.get("/v1/players/me/games", table.creator))["games"]
    assert listed["end_reason"] == "conceded"


def test_games_go_on_while_it_runs_again_and_again(store, start_local):
    api = start_local(**store.settings).api
    tables = [api.table(rules={"deal_limit": 2, "target": 1000}) for _ in range(2)]
    with ThreadPoolExecutor() as threads:
        games = [threads.submit(table.play_out, Random(1).choice) for table in tables]
        while not all(game.done() for game in games):
            wipe(store)
            assert manille(store, "rebuild").exit_code == 0
            audit = manille(store, "audit")
            assert audit.exit_code == 0, audit.output
    for table, game in zip(tables, games, strict=True):
        assert game.result()["status"] == "finished"
        assert ok(api.get("/v1/players/me/statistics", table.creator))["deals"]["deals"] == 2
