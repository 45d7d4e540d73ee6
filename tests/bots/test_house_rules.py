"""The bots under the rules that change how trump is made."""

import numpy as np
import pytest

from manille.bots.analysis import analyse
from manille.bots.bits import bit, cards_of
from manille.bots.calls import urge_to_name
from manille.bots.memory import PARTNER, outlook
from manille.domain import ChooseTrump, Pass, PlayCard, house_rules
from tests.bots.tables import LEVELS, Table, hands_with, played_at_random
from tests.bots.test_sampling import drawn

EN_FACE = house_rules("flemish", en_face=True)
FRENCH = house_rules("french")
POOR, STRONG = "7H 8H 7C 9C 7D JD 8S 9S", "TH AH KH QH 9H 7C 8D 7S"


@pytest.mark.parametrize("level", LEVELS)
def test_a_poor_hand_passes_the_choice_and_a_strong_one_names(level):
    assert Table(EN_FACE, hands_with(north=POOR)).ask(level) == Pass()
    assert Table(EN_FACE, hands_with(north=STRONG)).ask(level) == ChooseTrump("hearts")


@pytest.mark.parametrize("level", LEVELS)
def test_the_partner_names_trump_however_poor(level):
    assert isinstance(Table(EN_FACE, hands_with(south=POOR)).do(Pass()).ask(level), ChooseTrump)


def test_the_expert_reads_the_dealers_pass_and_the_lack_of_one():
    def dealers_urge(table):
        return np.mean([urge_to_name(deal[3], True) for deal in drawn(table, 8)])

    hands = hands_with(east=POOR)
    passed = Table(EN_FACE, hands).do(Pass(), ChooseTrump("hearts"))
    named = Table(EN_FACE, hands).do(ChooseTrump("hearts"))
    obliged = Table(house_rules("flemish"), hands).do(ChooseTrump("hearts"))
    assert dealers_urge(passed) < 0 < dealers_urge(obliged) < dealers_urge(named)


def test_club_takes_its_partner_for_the_one_with_the_trumps_after_passing():
    table = Table(house_rules("basic", en_face=True), hands_with(north=POOR))
    table.do(Pass(), ChooseTrump("hearts"))
    while table.game.turn != "north":
        table.do(table.view.legal_actions[0])
    assert outlook(table.view, table.events).dealer == PARTNER


def test_easy_counts_on_a_turned_card_that_is_still_to_come():
    def cards(table):
        return [table.ask("easy", seed).card for seed in range(40)]

    hands = {"east": "7H 8H JC QC JD QD 7S 8S", "west": "9H AH KC AC KD AD 9S JS"}
    for north, usual in (("JH 7C 8C 9C 7D 8D 9D TH", "9H"), ("TH 7C 8C 9C 7D 8D 9D JH", "AH")):
        table = Table(house_rules("french", must_beat=False), hands_with(north=north, **hands))
        table.do(PlayCard("7H"), PlayCard("QH"))
        assert cards(table).count(usual) > 25


def test_club_and_the_expert_know_who_holds_the_turned_card():
    table = Table(FRENCH, hands_with(north="7C 8C 9C 7D 8D 9D 8H TH"))
    seen = outlook(table.view, table.events)  # east leads, and the dealer is on the right
    assert [bool(cards & bit("TH")) for cards in (seen.left, seen.partner, seen.right)] == [
        False,
        False,
        True,
    ]
    assert all("TH" in cards_of(deal[3]) for deal in drawn(table, 2))


def test_analysis_says_how_trump_was_made():
    table = played_at_random(FRENCH, 3)
    found, turned = analyse(FRENCH, table.events), table.hands["north"][-1]
    assert (found.turned_card, found.named_by, found.trump[0]) == (turned, None, turned[1].lower())
    table = Table(EN_FACE, hands_with()).do(Pass())
    while not table.scored:
        table.do(table.ask("club"))
    assert analyse(EN_FACE, table.events).named_by == "south"
