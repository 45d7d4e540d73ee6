"""The move that `club` would make, and the rule of thumb behind it."""

from collections.abc import Sequence
from typing import Literal

from manille.bots import club
from manille.bots.bits import bit, count, partner_holds, points, suit_of, takers
from manille.bots.cardplay import cuts, masters_of, stands
from manille.bots.memory import Outlook, outlook
from manille.domain.actions import Action, ChooseTrump, Look, PlayCard, Tap
from manille.domain.events import Event
from manille.domain.view import View

Motive = Literal[
    "look",
    "blind",
    "best_suit",
    "no_trump",
    "pass_the_choice",
    "tap",
    "too_weak",
    "only_card",
    "only_trumps",
    "draw_trumps",
    "may_be_cut",
    "master",
    "partner_cuts",
    "shorten",
    "lead_low",
    "feed_partner",
    "leave_to_partner",
    "cut",
    "take",
    "give_least",
]


def advise(view: View, events: Sequence[Event]) -> tuple[Action, Motive]:
    """Like any bot, it gets the seat's view and the public events, and so knows no hidden card."""
    action = club.choose(view, events)
    if not isinstance(action, PlayCard):
        return action, _for_call(view, action)
    if len(view.legal_actions) == 1:
        return action, "only_card"
    seen, card = outlook(view, events), bit(action.card)
    return action, _for_following(seen, card) if seen.trick.size else _for_leading(seen, card)


def _for_call(view: View, action: Action) -> Motive:
    match action:
        case Look():
            return "look"
        case ChooseTrump(blind=True):
            return "blind"
        case ChooseTrump(trump):
            return "no_trump" if trump == "no_trump" else "best_suit"
        case Tap():
            return "tap"
    return "too_weak" if view.trump else "pass_the_choice"


def _for_leading(seen: Outlook, card: int) -> Motive:
    suit = suit_of(card)
    if card & seen.trumps:
        return "draw_trumps" if seen.hand & ~seen.trumps else "only_trumps"
    if cuts(seen.left, suit, seen.trumps) or cuts(seen.right, suit, seen.trumps):
        return "may_be_cut"
    if card & masters_of(seen):
        return "master"
    if cuts(seen.partner, suit, seen.trumps):
        return "partner_cuts"
    return "shorten" if count(seen.hand & suit) == 1 and seen.hand & seen.trumps else "lead_low"


def _for_following(seen: Outlook, card: int) -> Motive:
    trick = seen.trick
    takes = card & takers(trick.best, seen.trumps)
    if partner_holds(trick) and stands(seen, trick.best) and not takes:
        return "feed_partner" if points(card) else "leave_to_partner"
    if takes and stands(seen, card):
        return "take" if card & trick.led else "cut"
    if trick.size == 1 and points(card) and cuts(seen.partner, trick.led, seen.trumps):
        return "partner_cuts"
    return "give_least"
