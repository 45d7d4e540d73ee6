"""A node of the release, beside tournaments that it knows nothing of."""

from tests.harness import Store, ok, refusal
from tests.release.conftest import side_by_side
from tests.service.tournaments.evenings import Evening


def test_the_release_takes_no_tournament_for_a_game_and_its_erasure_reaches_them():
    store = Store.on_sqlite()
    with side_by_side(store, cut_seconds=600) as pair:
        old, new = pair.release, pair.new
        evening = Evening(new.api, 4, rounds=1).play()
        assert refusal(old.api.get(f"/v1/games/{evening.id}")) == (404, "not_found")
        assert old.run("audit").stdout.startswith("Sound: 0 games")
        assert old.run("export").stdout == ""

        ok(old.api.delete("/v1/players/me", evening.organiser), 204)
        assert [row["name"] for row in evening.get("/standings", None)["standings"]] == [None] * 4

        # It cannot tell whether a duplicate round has ended, so it must show none of its games.
        cup, ann = Evening(new.api, play="online", duplicate=True), new.api.sign_up()
        cup.enter(ann)
        game = cup.draw()["games"][0]["game"]
        for tail in ("", "/events", "/deals/1", "/record"):
            assert not old.api.get(f"/v1/games/{game}{tail}", ann).is_success
