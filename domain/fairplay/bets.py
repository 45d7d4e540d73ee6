"""The choices of a deal that can be tested, each as a bet that no honest pair wins on average.

A bet takes the chooser's hand as given, and those of the seats that have shown something. The other
seats are *hidden*, the partner among them, and every split of their cards is as likely. While they
only pass, the choice is the one that the chooser would have made for any split. If one of them does
anything else first, that may have told what they hold, so the bet is lost. To call it off instead
would keep just the deals that an agreed signal selects.
"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from manille.domain.cards import TRUMP_OF_SUIT, TRUMP_SUIT, Trump
from manille.domain.events import BotTookOver, CardPlayed, Event, Passed, Tapped, TrumpChosen
from manille.domain.fairplay import hunches
from manille.domain.fairplay.odds import Hunch, odds
from manille.domain.openings import Opening
from manille.domain.seats import PARTNER, SEATS, Seat, clockwise_from

Decision = Literal["trump", "double_tap", "tap", "second_tap", "lead"]
Choice = TrumpChosen | Passed | Tapped | CardPlayed


class Bet(Struct, frozen=True):
    """`odds` is what a stake of 1 paid back. A bet that was lost to a call has no `choice`."""

    decision: Decision
    seat: Seat
    odds: float
    choice: Choice | None = None


def trump_of(opening: Opening) -> Trump | None:
    if opening.turned_card:
        return TRUMP_OF_SUIT[opening.turned_card[1]]
    return next((each.trump for each in opening.events if isinstance(each, TrumpChosen)), None)


def bets_on(opening: Opening, seats: tuple[Seat, Seat]) -> list[Bet]:
    """The bets on the choices of two partners."""
    found = _of_dealers(opening) if opening.dealer in seats else _of_defenders(opening)
    return [bet for bet in found if bet]


def _of_dealers(opening: Opening) -> Iterator[Bet | None]:
    dealer, left, across, right = clockwise_from(opening.dealer)
    if not opening.turned_card:
        yield _bet(opening, "trump", dealer, {left, across, right})
    if opening.rules.tapping:
        yield _bet(opening, "double_tap", dealer, {across, right})


def _of_defenders(opening: Opening) -> Iterator[Bet | None]:
    dealer, left, across, right = clockwise_from(opening.dealer)
    silent = {across, dealer} if opening.turned_card else {across}
    if opening.rules.tapping:
        yield _bet(opening, "tap", left, {right, *silent})
        yield _bet(opening, "second_tap", right, {left, *silent})
    yield _bet(opening, "lead", left, {right, *silent})


def _bet(opening: Opening, decision: Decision, seat: Seat, hidden: set[Seat]) -> Bet | None:
    """It never looks ahead, so a bet is called off only while the hidden seats have just passed."""
    has_trump = opening.turned_card is not None
    for event in opening.events:
        if getattr(event, "seat", None) in hidden:
            if not isinstance(event, Passed) or event.auto:
                return Bet(decision, seat, 0)
        elif _calls_off(decision, event, has_trump):
            return None
        elif isinstance(event, Choice) and event.seat == seat and _settles(decision, event):
            if event.auto or not (hunch := _hunch(opening, decision, event)):
                return None
            return Bet(decision, seat, _odds(opening, hunch, event, hidden), event)
        has_trump |= isinstance(event, TrumpChosen)
    return None


def _calls_off(decision: Decision, event: Event, has_trump: bool) -> bool:
    if isinstance(event, BotTookOver):
        return True
    if isinstance(event, TrumpChosen):
        return event.blind
    if not isinstance(event, Passed) or decision == "trump":
        return False
    # Once the choice is passed, or the first defender has passed, a hidden seat must speak up
    # before this decision can come.
    return not has_trump or decision == "double_tap"


def _settles(decision: Decision, event: Event) -> bool:
    if decision == "trump":
        return isinstance(event, TrumpChosen | Passed)
    return isinstance(event, CardPlayed if decision == "lead" else Tapped | Passed)


def _hunch(opening: Opening, decision: Decision, choice: Choice) -> Hunch | None:
    hand = opening.hands[choice.seat]
    if isinstance(choice, TrumpChosen):
        return hunches.after_naming(choice.trump, hand, opening.rules.no_trump)
    if isinstance(choice, Passed):
        # Not to tap is never held against a pair: opponents who cheat leave them weak hands.
        return hunches.after_passing_the_choice() if decision == "trump" else None
    trump = trump_of(opening)
    assert trump
    if isinstance(choice, Tapped):
        return hunches.after_tapping(trump, hand)
    return hunches.after_leading(choice.card, trump, hand)


def _odds(opening: Opening, hunch: Hunch, choice: Choice, hidden: set[Seat]) -> float:
    pool = [
        card
        for seat in SEATS
        if seat in hidden
        for card in opening.hands[seat]
        if card != opening.turned_card
    ]
    if isinstance(choice, CardPlayed):
        # The trumps are taken as they lie, since a dealer who cheats has chosen how they do.
        trumps = TRUMP_SUIT[trump_of(opening) or "no_trump"]
        pool = [card for card in pool if card[1] != trumps]
    return odds(hunch, set(opening.hands[PARTNER[choice.seat]]).intersection(pool), pool)
