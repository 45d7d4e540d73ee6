"""Who is expected at a table, until the cards are dealt."""

from manille.domain.events import Event, Invited, SeatLeft, Uninvited, UninvitedHow
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.seats import Seat
from manille.domain.sentences import say
from manille.domain.table import check_not_started, leave_seat


def invite(game: Game, player: str) -> list[Event]:
    """Nothing, if they are expected already."""
    check_not_started(game)
    return [] if game.expects(player) else [Invited(player)]


def uninvite(game: Game, player: str, how: UninvitedHow) -> list[Event]:
    """End an invitation, and free any seat that is kept. Nothing, if there is none to end."""
    if how != "sent_away" and not game.expects(player):
        return []
    if seat := game.seat_of(player):
        raise Refusal(
            "already_seated",
            say("invitation.taken_up", "This player has already sat down {seat}", seat=seat),
        )
    check_not_started(game)
    return [Uninvited(player, how)]


def send_away(game: Game, seat: Seat) -> list[Event]:
    """Free a person's seat. They cannot sit down again unless they are invited."""
    leave_seat(game, seat)
    player = game.seats[seat].player
    assert player, "a bot is sent away by leave_seat"
    return [SeatLeft(seat), Uninvited(player, "sent_away")]
