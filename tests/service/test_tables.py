from tests.harness.api import ok, refusal
from tests.service.deals import CONCEDE


def test_a_rematch_that_was_cancelled_can_be_asked_for_again(api):
    old = api.table()
    ok(old.act("north", CONCEDE))

    def ask(seat):
        return ok(api.post(f"{old.path}/rematch", old.players[seat]), 201)

    first = ask("north")
    ok(api.post(f"/v1/games/{first['id']}/cancel", old.players["north"]))
    second = ask("east")
    assert (second["status"], second["id"] == first["id"]) == ("waiting", False)
    assert ask("west")["id"] == second["id"]


def test_an_apps_player_is_invited_only_from_within_that_app(api, node):
    ours, theirs = (node.run("keys", "create", name).stdout.strip() for name in ("ours", "theirs"))
    guest = ok(api.post("/v1/players", ours, json={"name": "Bea"}), 201)["id"]
    game = {"visibility": "private", "invited": [guest]}
    for outsider in (theirs, api.sign_up()):
        assert refusal(api.post("/v1/games", outsider, json=game)) == (400, "invalid_request")
    ok(api.post("/v1/games", ours, json=game), 201)
