from itertools import combinations
from math import comb

import pytest

from manille.domain import tails
from manille.domain.cards import DECK
from manille.domain.luck import (
    HANDS_WITH,
    UNUSUAL,
    Holdings,
    compare,
    compare_all,
    holdings_of,
    in_words,
    verdict,
)

HANDS = comb(32, 8)


def test_the_counts_of_hands_are_those_of_combinatorics():
    assert [sum(counts) for counts in HANDS_WITH.values()] == [HANDS] * 3
    assert HANDS_WITH["manilles"] == [comb(4, n) * comb(28, 8 - n) for n in range(5)]
    points = HANDS_WITH["card_points"]
    assert (points[0], points[1], points[36]) == (comb(12, 8), 4 * comb(12, 7), 1)
    # Suits of five or more cannot come twice in a hand, and two suits of four fill it.
    of_one_suit = sum(comb(8, n) * comb(24, 8 - n) for n in range(4, 9))
    assert HANDS_WITH["long_suits"][1] == 4 * of_one_suit - comb(4, 2) * comb(8, 4) ** 2
    found = compare_all(Holdings(7, 100, 5, 3))
    assert (found["card_points"].expected, found["manilles"].expected) == (105, 7)


def test_a_hand_is_counted():
    assert holdings_of(["TC", "AC", "KC", "7C", "TD", "QH", "JS", "9S"]) == Holdings(1, 20, 2, 1)
    assert holdings_of(["7C", "8C", "9C", "7D", "8D", "9D", "7H", "JH"]) == Holdings(1, 1, 0, 0)
    assert all(holdings_of(hand).long_suits for hand in combinations(DECK[:10], 8))


@pytest.mark.parametrize("measure", HANDS_WITH)
@pytest.mark.parametrize("deals", [1, 4, 5, 12, 30])
def test_every_chance_is_within_a_few_percent_of_the_exact_one(measure, deals):
    exact = tails.summed(tuple(count / HANDS for count in HANDS_WITH[measure]), deals)
    for total in range(0, len(exact), 1 + len(exact) // 60):
        found = compare(Holdings(deals, **{measure: total}), measure)
        tail = sum(exact[total:] if total >= found.expected else exact[: total + 1])
        assert found.chance == pytest.approx(tail, rel=0.05, abs=1e-9), total
        assert found.unusual == (not found.usual_from <= total <= found.usual_to)
    assert sum(exact[found.usual_from : found.usual_to + 1]) + 0.001 >= 1 - 2 * UNUSUAL


@pytest.mark.parametrize("deals", [0, 10**3, 10**8])
def test_the_extremes_of_any_past_have_an_answer(deals):
    for held in (Holdings(deals), Holdings(deals, 36 * deals, 4 * deals, deals)):
        assert all(each.chance < 1e-9 or not deals for each in compare_all(held).values())
    near = compare(Holdings(deals, 15 * deals + bool(deals)), "card_points")
    assert near.chance == pytest.approx(0.5 if deals else 1, abs=0.01)


def test_it_is_said_plainly():
    def said(manilles):
        return in_words(compare(Holdings(4, manilles=manilles), "manilles"))

    assert said(4) == "Exactly what chance gives on average"
    assert said(0) == "Unusually low: about 1 player in 130 gets so few by chance"
    assert said(2).startswith("Below average, but not unusual: 18 players in 100")
    assert said(16).key == "luck.extremely_high"
    keys = [
        verdict(100, list(compare_all(Holdings(100, points, 100, 40)).values())).key
        for points in (1350, 1420, 1650)
    ]
    assert keys == ["luck.bad", "luck.ordinary", "luck.good"]
