"""Stepping away from a running game, and coming back to it."""

from manille.domain.events import Event, GameEnded, SeatAway, SeatBack
from manille.domain.game import Game
from manille.domain.seats import Seat
from manille.domain.table import check_in_play, check_player_sits


def step_away(game: Game, seat: Seat) -> list[Event]:
    """Nothing, if the seat is away already."""
    check_in_play(game)
    check_player_sits(game, seat)
    return [] if seat in game.away else [SeatAway(seat)]


def come_back(game: Game, seat: Seat) -> list[Event]:
    """Nothing, if the seat is not away."""
    check_in_play(game)
    check_player_sits(game, seat)
    return [SeatBack(seat)] if seat in game.away else []


def with_attendance(game: Game, seat: Seat, auto: bool, events: list[Event]) -> list[Event]:
    """A move's `events`, and what the move says of its player.

    One who moves is back. One whose clock has run out for the second time in a row is away.
    """
    if seat in game.away:
        return events if auto else [SeatBack(seat), *events]
    again = auto and seat in game.timed_out and game.seats[seat].player
    return [*events, SeatAway(seat)] if again and type(events[-1]) is not GameEnded else events
