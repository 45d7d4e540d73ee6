"""`club`: the rules of thumb of a café player, with no search."""

from collections.abc import Sequence

from manille.bots.bits import bits, cards_of, trump_bits
from manille.bots.calls import usual_tap, usual_trumps
from manille.bots.cardplay import usual_card
from manille.bots.memory import outlook
from manille.domain.actions import Action, ChooseTrump, Look, Pass, PlayCard, Tap
from manille.domain.cards import TRUMPS
from manille.domain.events import Event
from manille.domain.seats import clockwise_from
from manille.domain.view import View

_NAMED = {trump_bits(trump): trump for trump in TRUMPS}


def choose(view: View, events: Sequence[Event]) -> Action:
    if view.phase == "calling":
        return Look()
    assert view.hand and view.you and view.dealer
    if view.trump is None:
        return ChooseTrump(_NAMED[usual_trumps(bits(view.hand), view.rules.no_trump)])
    if view.phase == "playing":
        return PlayCard(cards_of(usual_card(outlook(view, events)))[0])
    dealer = clockwise_from(view.you).index(view.dealer)
    return Tap() if usual_tap(bits(view.hand), trump_bits(view.trump), dealer) else Pass()
