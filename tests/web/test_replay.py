"""Replaying a game."""

import random

import msgspec
import pytest
from playwright.sync_api import expect

from manille.domain.absence import come_back, step_away
from manille.domain.actions import Concede, Pass
from manille.domain.events import DealScored
from manille.domain.evolve import evolve
from manille.domain.game import NO_GAME
from manille.domain.rules import house_rules
from manille.domain.table import hand_over
from tests.domain.games import Table, any_table, record_of
from tests.domain.proof.test_tampering import a_game_of_a_tournament
from tests.harness import ok


@pytest.fixture(scope="module")
def table(site):
    table = site.api.empty_table(rules={"deal_limit": 2, "target": 1000})
    for seat in ("north", "east", "west"):
        ok(table.sit(seat))
    ok(table.sit("south", cut="5c" * 32))
    table.play_out(random.Random(1).choice)
    return table


def choose(reader, record):
    file = {"name": "game.json", "mimeType": "application/json", "buffer": record}
    reader["[type=file]"].set_input_files(file)


def sentences(reader):
    """What the replay says at each of its steps."""
    expect(reader[".replay"]).to_be_visible()
    return reader[".controls input"].evaluate(
        """slider => Array.from({length: Number(slider.max) + 1}, (_, place) => {
            slider.value = place;
            slider.dispatchEvent(new Event('input'));
            return document.querySelector('.prompt').textContent;
        })"""
    )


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


def test_each_card_of_a_whole_trick_shows_its_own_cost(visit, table):
    cards = table.analysis(1)["cards"]
    for place, card in enumerate(cards):
        card["best_value"] = card["value"] + (3, 0, 7, 0)[place % 4]
    reader = visit()
    reader.page.route("**/analysis*", lambda route: route.fulfill(json={"cards": cards}))
    reader.open(f"replay/{table.id}/1/2")
    expect(reader[".played .cost"]).to_have_text(["−3", "−7"])
    assert reader.cards(".played:has(.cost)") == [cards[4]["card"], cards[6]["card"]]


def test_a_trick_is_two_choices_away_and_has_an_address(visit, table):
    trick = [play["card"] for play in ok(table.get("/deals/2"))["tricks"][4]["cards"]]
    reader = visit(permissions=["clipboard-read", "clipboard-write"]).open(f"replay/{table.id}")
    reader.field("Jump to a deal").select_option(label="Deal 2")
    reader.field("Jump to a trick").select_option(label="Trick 5")
    assert reader.cards(".played") == trick
    reader.button("Copy a link to here").click()
    expect(reader["#news"]).to_have_text("Copied")
    link = reader.page.evaluate("navigator.clipboard.readText()")
    assert link == reader.page.url == f"{reader.url}/#/replay/{table.id}/2/5"

    friend = visit()
    friend.page.goto(link)
    expect(friend[".to-trick :checked"]).to_have_text("Trick 5")
    assert friend.cards(".played") == trick
    for tail, deal, part in (("1/count", 1, "Count"), ("2/9", 2, "Calls"), ("9/x", 1, "Calls")):
        friend.open(f"replay/{table.id}/{tail}")
        expect(friend[".controls :checked"]).to_have_text([f"Deal {deal}", part])


@pytest.mark.parametrize("outage", ["lost", 500, 502, 429])
def test_an_analysis_that_failed_can_be_tried_again(visit, table, outage):
    reader = visit()
    reader.expected_errors = ["Failed to load resource"]
    reader.page.route(
        "**/analysis*",
        lambda route: route.abort() if outage == "lost" else route.fulfill(status=outage),
        times=1,
    )
    reader.open(f"replay/{table.id}")
    reader.button("Try again").click()
    expect(reader[".hindsight"]).to_contain_text("Hindsight, with open cards")


def test_the_house_rules_and_a_conceded_deals_multiplier_are_shown(visit, site):
    table = site.api.table(rules={"target": 61}, first_dealer="north")
    ok(table.act("north", {"type": "choose_trump", "trump": "no_trump", "blind": True}))
    ok(table.act("east", {"type": "tap"}))
    assert table.view()["multiplier"] == 8
    ok(table.act("south", {"type": "concede"}))
    reader = visit().open(f"replay/{table.id}")
    reader.field("Position in the game").press("End")
    expect(reader[".prompt"]).to_contain_text("conceded")
    expect(reader[".multiplier"]).to_have_text("×8No trump ×2Blind ×2Tapped ×2")
    reader.button("House rules").click()
    expect(reader[".house-rules"]).to_contain_text("Points to win61")


def a_game_with_absences():
    rules = house_rules("basic", en_face=True)
    table = Table(rules, turn_seconds=30, first_dealer="north").sit()
    table.act(Pass()).move().move(auto=True)
    table.record(step_away(table.game, "south")).move(auto=True)
    table.record(come_back(table.game, "south")).move()
    table.record(step_away(table.game, "north")).record(hand_over(table.game, "north", "club"))
    return table.move().act(Concede(), "east")


def test_a_move_that_was_not_the_players_own_is_marked(visit):
    reader = visit().open()
    choose(reader, record_of(a_game_with_absences().batches))
    said = sentences(reader)
    assert said[1] == "North passes the choice of trump across."
    assert said[3].endswith("The clock made this move.")
    assert said[4] == "South is away, and a stand-in plays."
    assert said[5].endswith("A stand-in made this move.")
    assert said[6] == "South is back."
    assert said[9] == "A bot takes over from North."
    assert said[10].endswith("East conceded. North–South won.")
    assert sum("made this move" in each for each in said) == 2
    expect(reader[".played .remarks"]).to_have_text(["Clock", "Stand-in", "", ""])
    expect(reader[".badge.away"]).to_have_count(0)


def test_the_bell_shortens_the_game_from_when_it_rings(visit):
    reader = visit().open()
    choose(reader, record_of(a_game_of_a_tournament().batches))
    expect(reader[".goal span"]).to_have_text("Deal 1/4")
    reader.button("Step forward").click()
    expect(reader[".prompt"]).to_have_text("Time is up: deal 2 is the last.")
    expect(reader[".goal span"]).to_have_text("Deal 1/2")


TIMELINE = """async text => {
    const {timeline} = await import('/web/js/replay/timeline.js');
    const {viewOf} = await import('/web/js/replay/recorded.js');
    const {entries} = JSON.parse(text);
    return timeline(viewOf(entries), entries).deals;
}"""


def test_a_record_alone_gives_the_score_sheet_of_the_rules(visit):
    page = visit().open().page
    tables = [any_table(seed).play() for seed in range(8)]
    tables.append(Table(house_rules(tie="stack", target=1000, deal_limit=60)).sit().play())
    reasons = set()
    for table in tables:
        game, due = NO_GAME, []
        for event in table.events:
            game = evolve(game, event)
            if isinstance(event, DealScored):
                due.append(msgspec.json.decode(msgspec.json.encode(game.last_deal)))
        found = page.evaluate(TIMELINE, record_of(table.batches).decode())
        for name in ("factors", "multiplier", "tricks_won", "turned_points", "dealer"):
            assert [deal[name] for deal in found] == [deal[name] for deal in due]
        reasons |= {factor["reason"] for deal in due for factor in deal["factors"]}
    assert reasons == {"no_trump", "blind", "tap", "double_tap", "tie"}
