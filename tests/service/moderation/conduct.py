"""What the tests of keeping order have in common."""

from itertools import count

from tests.harness import ok, wait_until

_targets = count(200)


def block(api, one, other):
    ok(api.put(f"/v1/players/me/blocks/{other.id}", one), 204)


def suspend(app, player, api=None):
    ok((api or app.api).put(f"/v1/players/{player.id}/suspension", app.key), 204)


def ids(answer):
    return [game["id"] for game in ok(answer)["games"]]


def own_queue():
    """A request for a match that no other test makes."""
    return {"rules": {"target": next(_targets)}}


def matched(api, player):
    return wait_until(lambda: ok(api.get("/v1/quick-match", player))["game"], "a match")


def statistics(api, player):
    counted = ok(api.get("/v1/players/me/statistics", player))
    return counted["games"]["played"], counted["deals"]["deals"]
