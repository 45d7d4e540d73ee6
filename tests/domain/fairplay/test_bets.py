"""The bets are fair: checked over every split of the hidden cards, not by sampling."""

from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from bench.fairplay import ROWS, p_values
from manille.domain.cards import DECK
from manille.domain.events import (
    BotTookOver,
    CardPlayed,
    GameEnded,
    Looked,
    Passed,
    SeatAway,
    Tapped,
    TrumpChosen,
)
from manille.domain.fairplay.bets import Bet, bets_on
from manille.domain.fairplay.cases import add_deal
from manille.domain.fairplay.ledger import Ledger, accounts_after, is_flagged
from manille.domain.fairplay.odds import Hunch, odds
from manille.domain.openings import Opening
from manille.domain.rules import house_rules
from manille.domain.seats import SEATS

# North deals, so east leads.
DEALERS, DEFENDERS = ("north", "south"), ("east", "west")
HANDS = {
    "north": ("7H", "9H", "QH", "KH", "8C", "AD", "9S", "JS"),
    "east": ("8H", "7C", "KC", "7D", "QD", "7S", "8S", "KS"),
    "south": ("JH", "9C", "JC", "TC", "8D", "9D", "JD", "QS"),
    "west": ("AH", "TH", "QC", "AC", "KD", "TD", "AS", "TS"),
}
HEARTS, LEAD = TrumpChosen("north", "hearts", False), CardPlayed("east", "7D")
QUIET = [Looked("north"), HEARTS, Passed("east"), Passed("west")]


def opening(*events, hands=HANDS, turned=None, **rules):
    players = {seat: seat for seat in SEATS}
    rules = house_rules("full", **rules)
    return Opening(1, "north", rules, hands, turned, players, frozenset(), list(events))


def odds_of(deal, seats):
    return {bet.decision: bet.odds for bet in bets_on(deal, seats)}


def splits():
    pool = HANDS["south"] + HANDS["west"]
    for west in combinations(pool, 8):
        yield HANDS | {"west": west, "south": tuple(card for card in pool if card not in west)}


@pytest.mark.parametrize("size", [0, 1, 4, 11])
def test_any_hunch_pays_one_on_average(size):
    chance = Random(size)
    pool = chance.sample(DECK[:24], 11)  # one suit has no card left
    hunch = Hunch({card: chance.gauss(0, 2) for card in DECK}, {"C": 1.5, "D": -1, "S": 2})
    assert fmean(odds(hunch, hand, pool) for hand in combinations(pool, size)) == pytest.approx(1)


def test_a_tap_and_a_lead_that_ignore_the_partners_hand_pay_one_on_average():
    calls = (HEARTS, Tapped("east", False), Passed("north"), Passed("south"), LEAD)
    paid = [odds_of(opening(*calls, hands=hands), DEFENDERS) for hands in splits()]
    assert fmean(each["tap"] for each in paid) == pytest.approx(1)
    assert fmean(each["lead"] for each in paid) == pytest.approx(1)


def test_a_lead_to_a_manille_that_was_signalled_gains_nothing():
    """West passes only with the manille of diamonds, so every lead after a pass finds it."""
    paid = []
    for hands in list(splits())[::7]:
        call = Passed("west") if "TD" in hands["west"] else Tapped("west", False)
        deal = opening(HEARTS, Passed("east"), call, LEAD, hands=hands)
        paid.append(odds_of(deal, DEFENDERS)["lead"])
    assert fmean(paid) < 1
    assert fmean(filter(None, paid)) > 1.5, "had the other deals been left out, it would"


def test_the_turned_card_is_known_to_be_the_dealers():
    def lead(**hands):
        deal = opening(CardPlayed("east", "7C"), hands=HANDS | hands, turned="7H", tapping=False)
        return odds_of(deal, DEFENDERS)["lead"]

    # The dealer has shown nothing else, so what they hold of the rest makes no difference.
    north, south = list(HANDS["north"]), list(HANDS["south"])
    north[4], south[3] = south[3], north[4]
    assert lead(north=tuple(north), south=tuple(south)) == pytest.approx(lead())
    assert odds_of(opening(Passed("east"), Passed("west"), LEAD, turned="7H"), DEALERS) == {}


@pytest.mark.parametrize(
    ("events", "seats", "tested", "lost"),
    [
        ([*QUIET, LEAD], DEALERS, {"trump"}, set()),
        ([*QUIET, LEAD], DEFENDERS, {"lead"}, set()),
        ([*QUIET, replace(LEAD, auto=True)], DEFENDERS, set(), set()),
        ([replace(HEARTS, auto=True), Passed("east")], DEALERS, set(), set()),
        ([replace(HEARTS, blind=True), Tapped("east", False)], DEALERS, set(), set()),
        ([replace(HEARTS, blind=True), Tapped("east", False)], DEFENDERS, set(), set()),
        ([BotTookOver("north", "club"), HEARTS], DEALERS, set(), set()),
        (
            [HEARTS, Tapped("east", False), Tapped("north", True)],
            DEALERS,
            {"trump", "double_tap"},
            set(),
        ),
        (
            [HEARTS, Passed("east"), Tapped("west", False), Tapped("north", True)],
            DEALERS,
            {"trump"},
            set(),
        ),
        ([HEARTS, Passed("east"), Tapped("west", False)], DEFENDERS, {"second_tap"}, {"lead"}),
        ([HEARTS, Passed("east"), Passed("west", auto=True), LEAD], DEFENDERS, set(), {"lead"}),
        ([SeatAway("south"), HEARTS], DEALERS, set(), {"trump", "double_tap"}),
        ([GameEnded("east_west", "conceded", "south")], DEALERS, set(), {"trump", "double_tap"}),
        ([GameEnded("east_west", "conceded", "north")], DEALERS, set(), set()),
        (
            [Passed("north"), replace(HEARTS, seat="south"), Tapped("east", False)],
            DEALERS,
            {"trump"},
            set(),
        ),
        (
            [Passed("north"), replace(HEARTS, seat="south"), Tapped("east", False)],
            DEFENDERS,
            set(),
            set(),
        ),
    ],
)
def test_which_choices_are_tested_and_which_bets_are_lost(events, seats, tested, lost):
    paid = odds_of(opening(*events, en_face=True), seats)
    assert {decision for decision, odds in paid.items() if odds} == tested
    assert {decision for decision, odds in paid.items() if not odds} == lost


def test_only_two_people_who_are_both_there_are_a_pair():
    deal, cases = opening(*QUIET, LEAD), {}
    add_deal(cases, "game", replace(deal, away=frozenset({"south"})))
    assert list(cases) == [DEFENDERS]
    add_deal(cases, "game", replace(deal, players={"north": "a", "east": "b"}))
    assert list(cases) == [DEFENDERS] and cases[DEFENDERS].deals == 1
    [told] = cases[DEFENDERS].evidence
    assert (told.player, told.card, set(told.partner_hand)) == ("east", "7D", set(HANDS["west"]))


def test_evidence_is_not_washed_out_by_honest_games_that_follow():
    crooked = Ledger().after(accounts_after({}, [Bet("trump", "north", 5)] * 10))
    assert crooked.p_value < 1e-5 and Ledger().p_value == 1
    assert crooked.after(accounts_after({}, [Bet("trump", "north", 0)] * 99)).peak == crooked.peak
    assert Ledger().after({"trump": [1e6] * 4}).p_value > 0
    assert is_flagged(1e-4, 100) and not is_flagged(1e-4, 101)


def test_simulated_cheats_are_found_and_signallers_are_not():
    def suspected(row, pairs):
        return sum(p < 0.01 for p in p_values(ROWS[row]._replace(pairs=pairs), 100, "test"))

    assert suspected("cheat", 10) == 10
    assert suspected("pass-signal", 30) == 0
