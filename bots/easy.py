"""`easy`: a beginner, who sees the trick on the table and remembers nothing."""

from random import Random

from manille.domain.actions import Action, ChooseTrump, Look, Pass, PlayCard, Tap
from manille.domain.cards import POINTS, STRENGTH, TRUMP_SUIT, TRUMPS, Card
from manille.domain.seats import PARTNER
from manille.domain.tricks import beats, holder
from manille.domain.view import View

SLIPS = 0.2  # the share of cards played without a thought


def choose(view: View, seed: int) -> Action:
    if view.phase == "calling":
        return Look()
    assert view.hand
    chance, suits = Random(seed), [card[1] for card in view.hand]
    if view.trump is None:
        longest = max(
            TRUMPS, key=lambda trump: (suits.count(TRUMP_SUIT[trump] or ""), chance.random())
        )
        return ChooseTrump(longest)
    if view.phase == "playing":
        return PlayCard(_card(view, chance))
    manilles = sum(card[0] == "T" for card in view.hand)
    return Tap() if manilles >= 3 else Pass()


def _card(view: View, chance: Random) -> Card:
    assert view.you and view.trump
    cards = [action.card for action in view.legal_actions if isinstance(action, PlayCard)]
    chance.shuffle(cards)
    if chance.random() < SLIPS:
        return cards[0]
    cards.sort(key=STRENGTH.__getitem__)
    if not view.trick:
        return cards[-1] if cards[-1][0] == "T" else cards[0]
    best = holder(view.trick, view.trump)
    if best.seat == PARTNER[view.you]:
        return max(cards, key=POINTS.__getitem__)
    taking = [card for card in cards if beats(card, best.card, view.trump)]
    return taking[-1] if taking else cards[0]
