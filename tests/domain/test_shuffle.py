from collections import Counter
from functools import cache
from hashlib import sha256

import pytest

from manille.domain.cards import DECK
from manille.domain.shuffle import deal_out, deal_salt, shuffled

SECRET, NO_CUTS = "ab" * 32, ["", "", "", ""]
SHUFFLES = 16_000


@cache
def decks(varying):
    def draw(number):
        drawn = sha256(b"%d" % number).hexdigest()
        if varying == "secret":
            return shuffled(drawn, NO_CUTS, 1)
        return shuffled(SECRET, ["", drawn, "", ""], 1) if varying == "cut" else next_deal(number)

    def next_deal(number):
        return shuffled(SECRET, NO_CUTS, number + 1)

    return [draw(number) for number in range(SHUFFLES)]


def is_even(decks):
    """Chi-squared over card and place, within four standard deviations either way."""
    seen = Counter(pair for deck in decks for pair in enumerate(deck))
    due = len(decks) / 32
    total = sum((seen[place, card] - due) ** 2 / due for place in range(32) for card in DECK)
    # Each deck fills every row and column once, which leaves 31 * 31 degrees of freedom.
    statistic, freedom = total * 31 / 32, 31 * 31
    return abs(statistic - freedom) < 4 * (2 * freedom) ** 0.5


@pytest.mark.parametrize("varying", ["secret", "cut", "deal"])
def test_every_card_is_as_likely_in_every_place(varying):
    assert is_even(decks(varying))


def test_the_same_measure_catches_a_shuffle_that_keeps_every_byte():
    def careless(number):
        deck, stream = list(DECK), sha256(b"%d" % number).digest()
        for place in range(31, 0, -1):
            other = stream[place] % (place + 1)
            deck[place], deck[other] = deck[other], deck[place]
        return deck

    assert not is_even([careless(number) for number in range(SHUFFLES)])


def test_a_cut_counts_by_its_seat():
    cuts = [["cd" * 32 if seat == cutter else "" for seat in range(4)] for cutter in range(5)]
    assert len({tuple(shuffled(SECRET, each, 1)) for each in cuts}) == 5


def test_packets_of_three_two_three_go_clockwise_from_the_dealers_left():
    hands = deal_out(range(32), dealer="east")
    assert hands["south"] == (0, 1, 2, 12, 13, 20, 21, 22)
    assert hands["west"] == (3, 4, 5, 14, 15, 23, 24, 25)
    assert hands["east"] == (9, 10, 11, 18, 19, 29, 30, 31)


def test_no_two_deals_share_a_salt():
    assert len({deal_salt(secret, deal) for secret in (SECRET, "cd" * 32) for deal in (1, 2)}) == 4
