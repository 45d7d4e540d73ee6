"""When the server has to act by itself. All of it follows from a game's events."""

from typing import Literal, NamedTuple

from manille.domain.chain import Snapshot
from manille.domain.game import Game
from manille.domain.seats import BotLevel
from manille.service.runtime.settings import Settings

STAND_IN: BotLevel = "club"
GRACE_MS = 5000  # to read a deal's result, on top of the next deal's first turn
CLOCKED_IDLE_TURNS = 12
CLOCKED_IDLE_MS = 10 * 60_000
# The node that hands a bot its turn also plays it. Any other takes over after this long.
BOT_TAKEOVER_MS = 2000


class Duty(NamedTuple):
    at: int
    kind: Literal["bot_move", "clock_move", "seat_matched", "abandon"]


def bot_on_turn(game: Game) -> BotLevel | None:
    """The bot that is to move now: the seat's own, or the stand-in of a player who is away."""
    if not game.deal or game.deserted:
        return None
    turn = game.deal.phase.turn
    return STAND_IN if turn in game.away else game.seats[turn].bot


def is_matched(game: Game) -> bool:
    """Whether the table starts by itself after a countdown."""
    created = game.created
    return created.reserved is not None and created.rematch_of is None and not created.held


def deadline(snapshot: Snapshot) -> int | None:
    game = snapshot.game
    if not game.created.turn_seconds or not game.deal:
        return None
    if game.away and (game.turn in game.away or game.deserted):
        return None
    grace = GRACE_MS if game.just_dealt and game.last_deal else 0
    return (snapshot.turn_began or snapshot.at) + game.created.turn_seconds * 1000 + grace


def next_duty(snapshot: Snapshot, settings: Settings) -> Duty | None:
    """What the server must do if nobody else moves, and when."""
    game = snapshot.game
    if game.ended:
        return None
    if not game.deal:
        if is_matched(game):
            return Duty(snapshot.created_at + int(settings.cut_seconds * 1000), "seat_matched")
        return Duty(snapshot.attended_at + int(settings.abandon_table_after * 1000), "abandon")
    if bot_on_turn(game):
        return Duty(snapshot.at + int(settings.bot_pace * 1000) + BOT_TAKEOVER_MS, "bot_move")
    idle = int(settings.abandon_game_after * 1000)
    if not game.created.turn_seconds:
        return Duty(snapshot.attended_at + idle, "abandon")
    # With a clock the game plays on by itself, so it is abandoned sooner once everyone has left.
    turns = CLOCKED_IDLE_TURNS * 1000 * game.created.turn_seconds
    given_up = snapshot.attended_at + max(min(idle, CLOCKED_IDLE_MS), turns)
    due = deadline(snapshot)
    if due is None:  # everyone is away
        return Duty(given_up, "abandon")
    # Never before the deadline that the player was shown, also when no node was up for long.
    return Duty(due, "clock_move" if due < given_up else "abandon")
