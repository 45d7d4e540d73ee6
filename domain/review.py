"""Looking back at a deal, trick by trick, with all four hands open."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta, Struct

from manille.domain.cards import Cards
from manille.domain.events import (
    CardPlayed,
    DealScored,
    Dealt,
    Event,
    Hands,
    Looked,
    Passed,
    Tapped,
    TrumpChosen,
)
from manille.domain.game import NO_GAME, Game, ScoredDeal
from manille.domain.scoresheet import states
from manille.domain.scoring import Calls
from manille.domain.seats import Seat
from manille.domain.tricks import Play, Trick

Call = Looked | TrumpChosen | Tapped | Passed


class OpenHands(Struct, frozen=True):
    """All four hands, each by suit and then from the seven up."""

    north: Cards
    east: Cards
    south: Cards
    west: Cards


class OpenTrick(Struct, frozen=True):
    """One trick: the `hands` as they were before it, the `cards` as played, and who took it."""

    number: int
    version: Annotated[int, Meta(description="The game's version after the trick's last card.")]
    hands: OpenHands
    cards: Trick
    winner: Seat
    points: Annotated[int, Meta(description="What the trick counts for its winner's team.")]
    auto: Annotated[
        tuple[Seat, ...], Meta(description="The seats whose card the clock or a stand-in played.")
    ] = ()


class OpenDeal(Struct, frozen=True):
    """A scored deal with nothing hidden: the hands, the calls, each trick and the result."""

    deal: int
    dealer: Seat
    prepared: Annotated[bool, Meta(description="Whether the hands were given, not shuffled.")]
    hands: OpenHands
    calls: Calls
    tricks: list[OpenTrick]
    result: ScoredDeal


class DealLog(Struct):
    """All that happened in a deal, scored or not. It shows hidden cards while the deal is on."""

    dealt: Dealt
    prepared: bool
    hands: Hands
    calls: list[Call] = []
    tricks: list[OpenTrick] = []
    unfinished_trick: Trick = ()
    result: ScoredDeal | None = None
    unfinished_auto: tuple[Seat, ...] = ()


def open_deal(events: Iterable[Event], deal: int, start: Game = NO_GAME) -> OpenDeal | None:
    """None unless that deal has been scored. `events` follow `start`, and have their secrets."""
    for log in deal_logs(events, start):
        if log.dealt.deal == deal and (result := log.result):
            hands = OpenHands(**log.hands)
            return OpenDeal(
                deal, result.dealer, log.prepared, hands, result.calls, log.tricks, result
            )
    return None


def deal_logs(events: Iterable[Event], start: Game = NO_GAME) -> Iterator[DealLog]:
    log, game = None, start
    held: Hands = {}
    for event, game in states(events, start):
        if isinstance(event, Dealt) and game.deal:
            held = game.deal.hands
            log = DealLog(event, event.deal <= game.created.prepared, held)
        elif log and isinstance(event, Call):
            log.calls.append(event)
        elif log and isinstance(event, CardPlayed) and game.deal:
            log.unfinished_trick += (Play(event.seat, event.card),)
            if event.auto:
                log.unfinished_auto += (event.seat,)
            if winner := event.trick_winner:
                cards, number = log.unfinished_trick, len(log.tricks) + 1
                points = game.rulebook.trick_value(game.rules, cards)
                hands, auto = OpenHands(**held), log.unfinished_auto
                log.tricks.append(
                    OpenTrick(number, game.version, hands, cards, winner, points, auto)
                )
                log.unfinished_trick, log.unfinished_auto, held = (), (), game.deal.hands
        elif log and isinstance(event, DealScored):
            log.result = game.last_deal
            yield log
            log = None
    # Where a typed-in game stops between deals, the rules deal cards that its table never saw.
    if log and (log.prepared or game.created.origin != "typed_in"):
        yield log
