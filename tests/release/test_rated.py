"""What a released node matches, ends and erases reaches the ratings."""

from tests.conftest import PATIENT
from tests.harness import Node, ok
from tests.harness.local import SIGNING_KEY
from tests.harness.release import release_program
from tests.service.ratings.league import concede, four, match, results, settled


def test_a_released_nodes_quick_match_is_rated(store, start_local):
    start_local(**store.settings).stop()  # it migrates
    settings = PATIENT | store.settings | {"signing_key": SIGNING_KEY}
    with Node(program=release_program(), **settings) as release:
        ann, bea, *_ = players = four(release.api)
        concede(match(release.api, players, partners={ann: bea.id, bea: ann.id}))
        table = concede(match(release.api, players))
        new = start_local(**store.settings)
        assert len(settled(store)) == 4
        assert results(table.on(new.api))["north"] == ("left", -1)
        ok(release.api.delete("/v1/players/me", ann), 204)
    listed = ok(new.api.get("/v1/leaderboard"))["players"]
    assert {line["player"] for line in listed} == {player.id for player in players[1:]}
    assert new.run("audit").returncode == 0
