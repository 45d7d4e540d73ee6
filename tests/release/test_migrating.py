"""A database that the release has filled is upgraded whole, under its feet."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from tests.harness import ok, wait_until
from tests.harness.local import SIGNING_KEY
from tests.harness.release import release_program

LOG = "SELECT id FROM ended_games JOIN games ON key = game_key ORDER BY epoch, txid, key"


def concede(table):
    ok(table.act("north", {"type": "concede"}))
    return table.id


def test_all_that_the_release_stored_opens_and_it_plays_on(store, start_node, start_local):
    settings = store.settings | {"signing_key": SIGNING_KEY}
    release = start_node(program=release_program(), **settings)
    api = release.api
    finished, running = (api.table(rules={"deal_limit": 1}) for _ in range(2))
    finished.play_out()
    running.play(5)
    waiting = api.empty_table(visibility="public")
    queued = api.sign_up()
    assert api.post("/v1/quick-match", queued, json={}).is_success
    record, entries = finished.get("/record").content, running.entries()
    statistics = ok(api.get("/v1/players/me/statistics", finished.creator))

    migrated, ended = Event(), [finished.id]

    def keep_playing():
        while not migrated.is_set():
            table = api.table()
            table.play(2)
            ended.append(concede(table))

    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(keep_playing)
        try:
            wait_until(lambda: len(ended) > 1 or playing.done(), "the release to play")
            new = start_local(**settings)
        finally:
            migrated.set()
        playing.result()

    assert finished.on(new.api).get("/record").content == record
    assert running.on(new.api).entries() == entries
    now = ok(new.api.get("/v1/players/me/statistics", finished.creator))
    assert statistics["games"].items() <= now["games"].items()
    assert ok(new.api.get("/v1/quick-match", queued))["status"] == "waiting"
    assert [game["id"] for game in ok(new.api.get("/v1/lobby", queued))["games"]] == [waiting.id]

    release.stop()
    release.start()
    running.on(new.api).play(5)
    ended.append(concede(running.on(release.api)))
    assert [game for (game,) in store.query(LOG)] == ended
    for node in (release, new):
        audit = node.run("audit")
        assert audit.returncode == 0, audit.stdout + audit.stderr
