"""One game's past, over HTTP."""

import csv
import io
from random import Random

import pytest

from tests.domain.samples import NOTATION, SAVED_AS
from tests.harness import SEATS, Table, ok, refusal
from tests.service.archive.installation import manille
from tests.service.deals import CONCEDE

READERS = (*SEATS, None)
NAMES = ["=1+1", "Céline", '@x,"y";-2', "Dirk"]


def as_read_by(table, player, **query):
    return ok(table.api.get(table.path, player, params=query))


@pytest.fixture(scope="module")
def watched(api):
    """A game of two deals with a clock, and by version and player what each reader was shown."""
    players, random, seen = [api.sign_up(name) for name in NAMES], Random(2), {}
    table = api.empty_table(players[0], rules={"deal_limit": 2, "target": 1000}, turn_seconds=9999)

    def look():
        views = {player: as_read_by(table, player) for player in [*players, None]}
        seen[views[None]["version"]] = views
        return views

    look()
    ok(table.sit("west", players[1]))
    look()
    ok(api.delete(f"{table.path}/seats/west", players[1]))
    for seat, player in zip(SEATS, players, strict=True):
        look()
        ok(table.sit(seat, player, cut=random.randbytes(32).hex()))
    while turn := (views := look())[None]["turn"]:
        ok(table.act(turn, random.choice(views[table.players[turn]]["legal_actions"])))
    return table, seen


def test_each_reader_gets_the_view_that_they_had_at_every_version(watched):
    table, seen = watched
    entries = table.entries()
    for version, views in seen.items():
        for player, view in views.items():
            assert as_read_by(table, player, at=version) == view
    # Nobody ever saw the versions inside an append: a fourth seat, a last card, a count.
    unseen = [entry for entry in entries if entry["version"] not in seen]
    assert [entry["event"]["type"] for entry in unseen] == [
        "SeatTaken",
        *["CardPlayed", "DealScored"] * 2,
    ]
    for entry in unseen:
        for seat in READERS:
            view = table.view(seat, at=entry["version"])
            assert (view["hash"], view["you"]) == (entry["hash"], seat)
            assert not view["hand"] and not view["legal_actions"]
    for at in (0, len(entries) + 1):
        assert refusal(table.get(params={"at": at})) == (400, "invalid_request")


def test_a_past_view_has_todays_names(api):
    table = api.table()
    ok(api.request("PATCH", "/v1/players/me", table.creator, json={"name": "Renamed"}))
    assert table.view(at=2)["seats"]["north"]["name"] == "Renamed"


def test_an_open_deal_shows_the_hands_that_were_held_before_each_trick(watched):
    table, seen = watched
    for number in (1, 2):
        deal = ok(table.get(f"/deals/{number}"))
        assert [trick["number"] for trick in deal["tricks"]] == list(range(1, 9))
        assert deal["hands"] == deal["tricks"][0]["hands"]
        for trick in deal["tricks"]:
            before = seen[trick["version"] - 4]
            assert trick["hands"] == {s: before[p]["hand"] for s, p in table.players.items()}
            taken = table.view(at=trick["version"])["last_trick"]
            assert (trick["cards"], trick["winner"]) == (taken["cards"], taken["winner"])
        assert sum(trick["points"] for trick in deal["tricks"]) == 60


def test_only_a_scored_deal_is_open_and_only_to_those_who_may_see_the_game(api):
    players = [api.sign_up() for _ in SEATS]
    invited = [player.id for player in players]
    table = api.table(players, rules={"target": 1000}, visibility="private", invited=invited)
    assert refusal(table.get("/deals/1", "north")) == (409, "not_revealed")
    table.play_until(lambda view: view["deal"] == 2)
    assert ok(table.get("/deals/1", "east"))["deal"] == 1
    for tail in ("/deals/2", "/record", "/notation"):
        assert refusal(table.get(tail, "east")) == (409, "not_revealed")
    ok(table.act("east", CONCEDE))
    for tail in ("?at=1", "/deals/1", "/record", "/notation", "/scoresheet.csv"):
        assert table.get(tail, "east").status_code == 200
        assert refusal(table.get(tail)) == (404, "not_found")


def test_the_record_verifies_against_the_published_key_and_a_hash_seen_in_play(
    watched, node, tmp_path
):
    (table, seen), path = watched, tmp_path / "record.json"
    path.write_bytes(table.get("/record").content)
    [key] = ok(node.api.get("/v1/signing-keys"))["keys"]
    result = node.run("verify", path, "--key", key["public_key"], "--hash", seen[20][None]["hash"])
    assert result.returncode == 0 and result.stdout.startswith(f"Sound: game {table.id}")
    assert "West cut last" in result.stdout


def test_after_a_new_key_each_record_keeps_its_signer_and_both_are_published(
    store, start_local, tmp_path
):
    with start_local(**store.settings, signing_key="0a" * 32) as node:
        early, late = node.api.table(), node.api.table()
        ok(early.act("north", CONCEDE))
        record = early.get("/record").content
    api = start_local(**store.settings, signing_key="0b" * 32).api
    ok(late.on(api).act("north", CONCEDE))
    published = ok(api.get("/v1/signing-keys"))["keys"]
    assert [key["current"] for key in published] == [False, True]
    old, new = (key["public_key"] for key in published)
    assert early.on(api).get("/record").content == record
    for table, signer, other in ((early, old, new), (late, new, old)):
        (tmp_path / "record").write_bytes(table.on(api).get("/record").content)
        assert manille(store, "verify", tmp_path / "record", "--key", signer).exit_code == 0
        assert manille(store, "verify", tmp_path / "record", "--key", other).exit_code == 1
    assert manille(store, "audit", "--key", old, "--key", new).exit_code == 0
    assert manille(store, "audit", "--key", new).exit_code == 1


def test_notation_that_is_typed_back_in_gives_the_same_game_marked_as_typed_in(
    watched, api, node_store, tmp_path
):
    table, typist = watched[0], api.sign_up()
    text = table.get("/notation").text
    view = ok(api.post("/v1/notation", typist, content=SAVED_AS["PowerShell"](text)), 201)
    typed = Table(api, view["id"], typist, {})
    assert (view["origin"], view["score"]) == ("typed_in", table.view()["score"])
    assert [seat["name"] for seat in view["seats"].values()] == NAMES
    assert typed.get("/notation").text.split("Deal 1")[1] == text.split("Deal 1")[1]
    assert ok(typed.get("/scoresheet"))["rows"] == ok(table.get("/scoresheet"))["rows"]
    assert ok(typed.get("/deals/2"))["hands"] == ok(table.get("/deals/2"))["hands"]
    (tmp_path / "record").write_bytes(typed.get("/record").content)
    verdict = manille(node_store, "verify", tmp_path / "record").stdout
    assert verdict.startswith("Typed in, so not proved")


def test_a_mistake_in_a_typed_game_is_refused_with_its_line(api):
    text = NOTATION.read_text("utf-8").replace("north QD JD AD TD", "north QD 7C AD TD")
    response = api.post("/v1/notation", api.sign_up(), content=text.encode())
    assert refusal(response) == (400, "invalid_request")
    assert "line 16: east must follow suit" in response.json()["detail"]


def test_the_csv_has_the_score_sheet_and_no_formula(watched):
    table = watched[0]
    response = table.get("/scoresheet.csv", "east")
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    text = response.content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    scores = [row["score"]["east_west"] for row in ok(table.get("/scoresheet"))["rows"]]
    assert [int(row["US_score"]) for row in rows] == scores and len(scores) == 2
    assert [row["dealer_name"] for row in rows] == ["'=1+1", "Céline"]
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
