"""What a partner probably holds, if a choice was made with their hand in view.

These numbers decide only how soon a cheat is found. No value of them makes the test unfair to an
honest pair, as long as a hunch is never told the partner's cards.
"""

from collections.abc import Sequence
from math import exp

from manille.domain.cards import DECK, POINTS, SUITS, TRUMP_SUIT, TRUMPS, Card, Trump
from manille.domain.fairplay.odds import Hunch

_BOLDNESS = 0.3  # the log of a card's weight, for each point of its worth
_TAP_BOLDNESS = 0.5
_DOUBT = 4.5  # the points of worth by which a partner's hand typically sways the choice of trump
_TAPS_ALONE = 26  # a hand of this worth needs nothing from its partner
_TO_PARTNERS = {"T": 2.5, "A": 0.3}
_TO_BE_CUT = 1.5
_NOT_LED = -0.4  # what speaks for the suit that was led speaks against the others, by this share


def _worth(card: Card, trump: Trump) -> float:
    if trump == "no_trump":
        return {"T": 4.5, "A": 2.5, "K": 1}.get(card[0], 0)
    if card[1] == TRUMP_SUIT[trump]:
        return 3 + POINTS[card] / 2
    return {"T": 3, "A": 1}.get(card[0], 0)


_WORTH = {trump: {card: _worth(card, trump) for card in DECK} for trump in TRUMPS}


def after_naming(trump: Trump, hand: Sequence[Card], no_trump: bool) -> Hunch:
    """Cards that suit this trump better than the others. An obvious choice says next to nothing."""
    appeal = {
        each: exp(sum(_WORTH[each][card] for card in hand) / _DOUBT)
        for each in TRUMPS
        if no_trump or each != "no_trump"
    }
    total = sum(appeal.values())
    gain = _WORTH[trump]
    for other, share in appeal.items():
        worth = _WORTH[other]
        gain = {card: gain[card] - worth[card] * share / total for card in DECK}
    return Hunch({card: _BOLDNESS * each for card, each in gain.items()})


def after_passing_the_choice() -> Hunch:
    return Hunch({card: _BOLDNESS * POINTS[card] / 2 for card in DECK})


def after_tapping(trump: Trump, hand: Sequence[Card]) -> Hunch:
    """Trumps and manilles, and the more so the weaker the hand that tapped."""
    worth = _WORTH[trump]
    need = max(0.1, 1 - sum(worth[card] for card in hand) / _TAPS_ALONE)
    return Hunch({card: _TAP_BOLDNESS * need * worth[card] for card in DECK})


def after_leading(led: Card, trump: Trump, hand: Sequence[Card]) -> Hunch:
    """The top of the suit that was led, or none of it, rather than of the leader's other suits."""
    if led[0] == "T" or led[1] == TRUMP_SUIT[trump]:
        return Hunch({})
    could_lead = {card[1] for card in hand} - {TRUMP_SUIT[trump]}
    share = {suit: 1 if suit == led[1] else _NOT_LED * (suit in could_lead) for suit in SUITS}
    cut = 0 if trump == "no_trump" else _TO_BE_CUT
    return Hunch(
        {card: share[card[1]] * _TO_PARTNERS.get(card[0], 0) for card in DECK},
        {suit: share[suit] * cut for suit in SUITS},
    )
