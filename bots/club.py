"""`club`: the rules of thumb of a café player, with no search."""

from collections.abc import Sequence

from manille.bots.bits import bits, cards_of, trump_bits
from manille.bots.calls import urge_to_name, urge_to_tap, usual_trumps
from manille.bots.cardplay import usual_card
from manille.bots.memory import ME, PARTNER, namer, outlook
from manille.domain.actions import Action, ChooseTrump, Look, Pass, PlayCard, Tap
from manille.domain.cards import POINTS, TRUMPS, Card
from manille.domain.events import Event
from manille.domain.seats import OTHER_TEAM, TEAM, clockwise_from
from manille.domain.view import View

_A_GOOD_DEAL = 20  # points over half
_NAMED = {trump_bits(trump): trump for trump in TRUMPS}


def choose(view: View, events: Sequence[Event]) -> Action:
    if view.phase == "calling":
        return _blind_or_look(view)
    assert view.hand and view.you and view.dealer
    hand, no_trump = bits(view.hand), view.rules.no_trump
    if view.trump is None:
        if Pass() in view.legal_actions and urge_to_name(hand, no_trump) < 0:
            return Pass()
        return ChooseTrump(_NAMED[usual_trumps(hand, no_trump)])
    if view.phase == "playing":
        return PlayCard(cards_of(usual_card(outlook(view, events)))[0])
    named_by = clockwise_from(view.you).index(namer(view))
    urge = urge_to_tap(hand, trump_bits(view.trump), named_by)
    if view.turned_card and named_by != ME:
        urge += _turned_card_adds(view.turned_card, named_by)
    return Tap() if urge >= 0 else Pass()


def _turned_card_adds(card: Card, dealer: int) -> int:
    """The estimate supposes a dealer who chose trump, and only a turned manille is as good."""
    return POINTS[card] - 5 if dealer == PARTNER else 3 - POINTS[card]


def _blind_or_look(view: View) -> Action:
    """A blind call throws the dealer's edge away, so it is for a last deal when far behind."""
    assert view.you
    rules, team = view.rules, TEAM[view.you]
    behind = view.score.of(OTHER_TEAM[team]) - view.score.of(team)
    best = view.multiplier * (2 if rules.no_trump else 1)
    may_double = best < (rules.max_multiplier or best + 1)
    if view.deal == rules.deal_limit and may_double and behind > _A_GOOD_DEAL * best:
        return ChooseTrump("no_trump" if rules.no_trump else "hearts", blind=True)
    return Look()
