from itertools import pairwise

import pytest
from hypothesis import given, settings

from manille.bots.analysis import analyse
from manille.bots.solver import card_values
from manille.domain import Pass, PlayCard
from manille.domain.events import CardPlayed
from manille.domain.seats import TEAM
from tests.bots.tables import FLEMISH, RULES, SEEDS, played_at_random


@settings(max_examples=15)
@given(RULES, SEEDS)
def test_the_values_run_from_the_trumps_worth_to_the_count_as_played(rules, seed):
    table = played_at_random(rules, seed)
    found, whole = analyse(rules, table.events), 60 + 8 * rules.trick_points

    def for_dealer(card, value):
        return value if TEAM[card.seat] == "north_south" else whole - value

    played = [(event.seat, event.card) for event in table.events if isinstance(event, CardPlayed)]
    assert [(card.seat, card.card) for card in found.cards] == played
    trumps = {each.trump: each.value for each in found.trumps}
    assert len(trumps) == 4 + rules.no_trump
    assert trumps[found.trump] == for_dealer(found.cards[0], found.cards[0].best_value)
    for card, following in pairwise(found.cards):
        assert for_dealer(card, card.value) == for_dealer(following, following.best_value)
        assert (card.value == card.best_value) == (card.card in card.best_cards)
    assert for_dealer(found.cards[-1], found.cards[-1].value) == table.events[-1].points.north_south


def test_perfect_play_has_no_costly_card():
    table = played_at_random(FLEMISH, 5, 1).do(Pass(), Pass())
    while not table.scored:
        seen = table.view
        values = card_values(FLEMISH, seen.trump, table.game.deal.hands, seen.you, seen.trick)
        table.do(PlayCard(max(values, key=values.get)))
    assert all(card.value == card.best_value for card in analyse(FLEMISH, table.events).cards)


def test_a_deal_that_is_not_scored_is_refused():
    with pytest.raises(ValueError, match="DealScored"):
        analyse(FLEMISH, played_at_random(FLEMISH, 0, 20).events)
