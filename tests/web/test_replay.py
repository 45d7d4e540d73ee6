"""Replaying a game, and verifying it from the page."""

import json
import random
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.harness import ok

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def table(site):
    table = site.api.empty_table(rules={"deal_limit": 2, "target": 1000})
    for seat in ("north", "east", "west"):
        ok(table.sit(seat))
    ok(table.sit("south", cut="5c" * 32))
    table.play_out(random.Random(1).choice)
    return table


def test_a_stranger_steps_scrubs_and_jumps_with_the_hands_open(visit, table):
    reader = visit().open(f"game/{table.id}")
    first, second = (ok(table.get(f"/deals/{deal}")) for deal in (1, 2))

    def hands():
        places = {"north": ".top .tile", "east": ".right .tile", "west": ".left .tile"}
        return {seat: set(reader.cards(at)) for seat, at in (places | {"south": ".held"}).items()}

    def held(hands):
        return {seat: set(cards) for seat, cards in hands.items()}

    expect(reader[".prompt"]).to_have_text("North deals.")
    assert hands() == held(first["hands"])
    while not reader[".takes"].count():
        reader.page.keyboard.press("ArrowRight")
    assert reader.cards(".played") == [play["card"] for play in first["tricks"][0]["cards"]]
    assert hands() == held(first["tricks"][1]["hands"])
    reader.button("Step back").click()
    expect(reader[".played"]).to_have_count(3)

    reader.field("Jump to a deal").select_option(label="Deal 2")
    assert hands() == held(second["hands"])
    reader.field("Position in the game").press("End")
    scores = [deal["result"]["score"] for deal in (first, second)]
    expect(reader[".side b"]).to_have_text([str(points) for points in scores[1].values()])
    expect(reader[".result"]).to_contain_text("Deal 2")
    north_south = ", ".join(str(score["north_south"]) for score in scores)
    assert f"North–South: {north_south}." in reader[".plot svg"].get_attribute("aria-label")


def test_costly_cards_are_marked_with_the_better_ones(visit, table):
    cards = table.analysis(1)["cards"]
    costly = [card for card in cards if card["value"] < card["best_value"]]
    reader = visit().open(f"replay/{table.id}")
    expect(reader[".hindsight"]).not_to_contain_text("Analysing")
    expect(reader[".costly"]).to_have_count(len(costly))
    for place, card in enumerate(costly):
        reader[".costly"].nth(place).click()
        cost = reader[f".played[data-key='{card['card']}'] .cost"]
        expect(cost).to_have_text(f"−{card['best_value'] - card['value']}")
        assert set(reader.cards(".seat .marked, .hand .marked")) == set(card["best_cards"])


def test_the_downloaded_record_verifies_and_a_tampered_one_does_not(visit, table, site, tmp_path):
    reader = visit().open(f"replay/{table.id}")
    reader.button("Verify").click()
    expect(reader[".verdict"]).to_have_text("The checks passed")
    expect(reader[".held-up"]).to_contain_text("Each shuffle (2) follows")
    expect(reader[".held-up"]).to_contain_text("signed with a key that this server publishes")
    expect(reader[".left-open"]).to_contain_text("Whether the moves were legal")
    expect(reader[".left-open"]).to_contain_text("South, who cut last")

    file = tmp_path / "record.json"
    with reader.page.expect_download() as download:
        reader.button("Download record").click()
    download.value.save_as(file)
    assert site.run("verify", file).returncode == 0

    record = json.loads(file.read_text())
    scored = next(each for each in record["entries"] if each["event"]["type"] == "DealScored")
    scored["event"]["score"]["east_west"] += 1
    file.write_text(json.dumps(record, indent=2), encoding="utf-16")
    reader.field("Verify a file").set_input_files(file)
    expect(reader[".verdict"]).to_have_text("This record is not sound")
    expect(reader[".report"]).to_contain_text(f"Version {scored['version']}: the hash")

    # The same record, from a server that lies.
    reader.page.route("**/record", lambda route: route.fulfill(json=record))
    reader.page.reload()
    reader.button("Verify").click()
    expect(reader[".verdict"]).to_have_text("This record is not sound")

    reader.field("Verify a file").set_input_files(FIXTURES / "sample-record.json")
    expect(reader[".verdict"]).to_have_text("Consistent, but of unknown origin")


def test_a_game_typed_in_at_a_real_table_replays_but_its_deals_are_not_proved(visit, site):
    text = (FIXTURES / "sample-game.txt").read_bytes()
    view = ok(site.api.post("/v1/notation", site.api.sign_up(), content=text), 201)
    reader = visit().open(f"replay/{view['id']}")
    expect(reader[".controls option"]).to_have_count(view["prepared"])
    reader.button("Verify").click()
    expect(reader[".left-open"]).to_contain_text("someone chose those cards")
    expect(reader[".held-up"]).not_to_contain_text("shuffle")
