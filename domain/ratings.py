"""Which games are rated, and what each seat takes from one."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from manille.domain.chain import Entry
from manille.domain.events import Dealt, SeatAway, SeatBack
from manille.domain.game import Game
from manille.domain.seats import PARTNER, SEATS, TEAM, Seat

# `left`: conceded, or was away at the end. `spared`: would have lost, but their partner left.
RatedResult = Literal["won", "lost", "drawn", "left", "spared"]


class SeatResult(NamedTuple):
    player: str
    result: RatedResult


def no_shows(entries: Iterable[Entry]) -> set[Seat]:
    """The seats that a tournament's countdown started as away, and whose players never came."""
    seats, started_at = set[Seat](), None
    for entry in entries:
        match entry.public_event():
            case Dealt(deal=1):
                started_at = entry.at
            case SeatAway(seat) if entry.at == started_at:
                seats.add(seat)
            case SeatBack(seat):
                seats.discard(seat)
    return seats


def rated_results(
    game: Game, *, came_alone: bool, taken_over: Collection[Seat] = ()
) -> dict[Seat, SeatResult] | None:
    """None unless four people, whose seats were drawn, played this ended game on a clock.

    `came_alone` says that quick match laid it with no pair, which its events do not show.
    `taken_over` are the seats that a bot got from a player during play.
    """
    created, ended = game.created, game.ended
    drawn = created.tournament.drawn if created.tournament else came_alone
    if not (ended and drawn and created.turn_seconds and game.deals_dealt):
        return None
    reserved = created.reserved or {}
    players = {
        seat: player
        for seat in SEATS
        if (player := reserved.get(seat) if seat in taken_over else game.seats[seat].player)
    }
    left = {*game.away, *taken_over, *([ended.seat] if ended.seat else [])}
    if len(players) < len(SEATS) or ended.reason == "voided":
        return None
    if game.status == "abandoned" and not left:
        return None
    return {seat: SeatResult(player, _result(game, seat, left)) for seat, player in players.items()}


def _result(game: Game, seat: Seat, left: Collection[Seat]) -> RatedResult:
    assert game.ended
    if seat in left:
        return "left"
    if game.ended.winner == TEAM[seat]:
        return "won"
    if PARTNER[seat] in left or game.status == "abandoned":
        return "spared"
    return "lost" if game.ended.winner else "drawn"
