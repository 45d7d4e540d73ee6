"""`easy`: a beginner, who sees the trick on the table and remembers only a turned card."""

from collections.abc import Sequence
from random import Random

from manille.bots.memory import cards_played
from manille.domain.actions import Action, ChooseTrump, Look, Pass, PlayCard, Tap
from manille.domain.cards import POINTS, STRENGTH, TRUMP_SUIT, TRUMPS, Card
from manille.domain.events import Event
from manille.domain.seats import PARTNER
from manille.domain.tricks import Play, Trick, beats, holder
from manille.domain.view import View

SLIPS = 0.2  # the share of cards played without a thought


def choose(view: View, events: Sequence[Event], seed: int) -> Action:
    if view.phase == "calling":
        return Look()
    assert view.hand
    chance, suits = Random(seed), [card[1] for card in view.hand]
    if view.trump is None:
        longest = max(
            TRUMPS, key=lambda trump: (suits.count(TRUMP_SUIT[trump] or ""), chance.random())
        )
        held = [card[0] for card in view.hand if card[1] == TRUMP_SUIT[longest]]
        is_poor = len(held) < 4 and "T" not in held
        return Pass() if is_poor and Pass() in view.legal_actions else ChooseTrump(longest)
    if view.phase == "playing":
        return PlayCard(_card(view, events, chance))
    manilles = sum(card[0] == "T" for card in view.hand)
    return Tap() if manilles >= 3 else Pass()


def _card(view: View, events: Sequence[Event], chance: Random) -> Card:
    assert view.you and view.trump
    cards = [action.card for action in view.legal_actions if isinstance(action, PlayCard)]
    chance.shuffle(cards)
    if chance.random() < SLIPS:
        return cards[0]
    cards.sort(key=STRENGTH.__getitem__)
    if not view.trick:
        return cards[-1] if cards[-1][0] == "T" else cards[0]
    best = holder(_with_turned_card(view, events), view.trump)
    if best.seat == PARTNER[view.you]:
        return max(cards, key=POINTS.__getitem__)
    taking = [card for card in cards if beats(card, best.card, view.trump)]
    return taking[-1] if taking else cards[0]


def _with_turned_card(view: View, events: Sequence[Event]) -> Trick:
    """When trump is led, a turned card that is still to come is as good as on the table."""
    turned, dealer, trick = view.turned_card, view.dealer, view.trick
    if not turned or not dealer or trick[0].card[1] != turned[1]:
        return trick
    if dealer in (view.you, *[play.seat for play in trick]):
        return trick
    gone = any(played.card == turned for played in cards_played(events))
    return trick if gone else (*trick, Play(dealer, turned))
