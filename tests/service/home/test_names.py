"""Renaming and erasure reach the screens that they concern."""

from tests.harness import ok
from tests.service.backends import App
from tests.service.home.listening import screen


def test_a_new_name_shows_on_the_screens_of_table_mates(start_local):
    api = start_local(heartbeat_seconds=0.02).api
    table = api.table()
    for name in ("Bea", "Cas"):  # the second time, on a screen that was closed and opened again
        with screen(api, table.players["north"]) as home:
            ok(api.request("PATCH", "/v1/players/me", table.players["east"], json={"name": name}))
            home.games(lambda games, name=name: games[0]["seats"]["east"]["name"] == name)


def test_an_apps_stream_of_a_player_ends_with_their_erasure(store, start_local):
    app = App.on(start_local(**store.settings, heartbeat_seconds=3600).api, store)
    ann, headers = app.player(), {"Authorization": f"Bearer {app.key}"}
    with app.api.http.stream("GET", f"/v1/players/{ann.id}/stream", headers=headers) as answer:
        lines = answer.iter_lines()
        assert "event: ticket" in lines
        ok(app.api.delete("/v1/players/me", ann), 204)
        assert not [line for line in lines if line.startswith("event:")]
