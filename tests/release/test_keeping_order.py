"""Keeping order while a node of the release still runs."""

from tests.harness import ok, refusal
from tests.service.backends import App
from tests.service.deals import CONCEDE
from tests.service.moderation.conduct import ids, statistics, suspend


def test_the_release_refuses_a_read_only_key_and_can_revoke_it(pair):
    key = pair.new.run("keys", "create", "Support", "--read-only").stdout.strip()
    ok(pair.new.api.get("/v1/players", key))
    assert refusal(pair.release.api.get("/v1/players", key)) == (401, "unauthenticated")
    assert pair.release.run("keys", "revoke", "Support").returncode == 0
    assert refusal(pair.new.api.get("/v1/players", key)) == (401, "unauthenticated")


def test_a_game_of_the_release_is_listed_and_can_be_voided(pair, _store):
    old, new = pair.release.api, pair.new.api
    app = App.on(old, _store)
    table = app.table()
    ok(table.act("north", CONCEDE))
    assert ids(new.get("/v1/games", app.key)) == [table.id]
    assert statistics(old, table.creator)[0] == 1
    ok(new.post(f"{table.path}/void", app.key))
    assert statistics(old, table.creator)[0] == 0
    assert ids(old.get("/v1/players/me/games?status=abandoned", table.creator)) == [table.id]


def test_erasure_and_a_sign_up_through_the_release_do_not_lift_a_suspension(pair, _store):
    app = App.on(pair.release.api, _store)
    first = app.player(external_id="user-1")
    suspend(app, first, pair.new.api)
    ok(app.api.delete("/v1/players/me", first), 204)
    again = app.player(external_id="user-1")
    assert refusal(pair.new.api.post("/v1/games", again)) == (403, "suspended")
