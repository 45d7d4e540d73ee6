"""Decisions about the table rather than the cards: laying it, sitting down, breaking up."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from manille.domain.canonical import seal_of
from manille.domain.dealing import check_hands, next_deal
from manille.domain.events import (
    Absence,
    BotTookOver,
    Event,
    GameCreated,
    GameEnded,
    Hands,
    Origin,
    SealedGame,
    SeatLeft,
    SeatTaken,
    TimeUp,
    TournamentGame,
    Visibility,
)
from manille.domain.evolve import evolve
from manille.domain.game import Game
from manille.domain.refusal import Refusal
from manille.domain.rules import RULES_VERSION, Rules, check_together
from manille.domain.seats import SEATS, BotLevel, Seat
from manille.domain.sentences import say


def create_game(
    rules: Rules,
    *,
    secret: str,
    salt: str,
    first_dealer: Seat = "north",
    deals: Sequence[Hands] = (),
    visibility: Visibility = "unlisted",
    origin: Origin = "played",
    creator: str | None = None,
    app: str | None = None,
    turn_seconds: int | None = None,
    invited: Sequence[str] = (),
    reserved: Mapping[Seat, str] | None = None,
    rematch_of: str | None = None,
    absence: Absence = "wait",
    held: bool = False,
    tournament: TournamentGame | None = None,
) -> GameCreated:
    """A game's first event. `secret` and `salt` are 32 random bytes each, in hex."""
    check_together(rules)
    for place, hands in enumerate(deals):
        check_hands(hands, f"deals[{place}]")
    if deals and visibility == "public":
        raise Refusal(
            "invalid_request",
            say("deals.not_public", "A game with prepared deals cannot have public visibility"),
        )
    prepared = tuple({seat: tuple(hands[seat]) for seat in SEATS} for hands in deals)
    sealed = SealedGame(salt, secret, prepared)
    return GameCreated(
        rules=rules,
        rules_version=RULES_VERSION,
        first_dealer=first_dealer,
        prepared=len(deals),
        visibility=visibility,
        origin=origin,
        seal=seal_of(sealed),
        creator=creator,
        app=app,
        turn_seconds=turn_seconds,
        invited=tuple(dict.fromkeys(invited)),
        reserved=dict(reserved) if reserved else None,
        rematch_of=rematch_of,
        sealed=sealed,
        absence=absence,
        held=held,
        tournament=tournament,
    )


def take_seat(
    game: Game,
    seat: Seat,
    *,
    player: str | None = None,
    bot: BotLevel | None = None,
    cut: str | None = None,
) -> list[Event]:
    """Sit a player or a bot down. The last free seat starts the game."""
    check_not_over(game)
    if bot and (player or cut):
        raise Refusal("invalid_request", say("seat.bot_alone", "A bot sits alone and does not cut"))
    if own := game.seat_of(player):
        raise Refusal(
            "already_seated",
            say("seat.already_yours", "You already sit {seat} at this table", seat=own),
        )
    if player and game.invitations.get(player) == "sent_away":
        raise Refusal(
            "forbidden",
            say("seat.sent_away", "You were sent away from this table, and need an invitation"),
        )
    if seat in game.seats:
        raise Refusal("seat_taken", say("seat.taken", "The {seat} seat is taken", seat=seat))
    reserved = game.reserved
    if player and reserved.get(seat, player) != player:
        raise Refusal(
            "seat_taken", say("seat.kept", "The {seat} seat is kept for another player", seat=seat)
        )
    if player in reserved.values() and seat not in reserved:
        raise Refusal(
            "seat_taken",
            say("seat.not_kept_for_you", "The {seat} seat is not the one kept for you", seat=seat),
        )
    taken = SeatTaken(seat, player, bot, cut)
    game = evolve(game, taken)
    return [taken, next_deal(game)] if len(game.seats) == len(SEATS) else [taken]


def leave_seat(game: Game, seat: Seat) -> list[Event]:
    check_not_started(game)
    if seat not in game.seats:
        raise Refusal("not_seated", say("seat.empty", "Nobody sits {seat}", seat=seat))
    return [SeatLeft(seat)]


def hand_over(game: Game, seat: Seat, bot: BotLevel) -> list[Event]:
    """Give a bot the seat of a player who will not return."""
    check_in_play(game)
    check_player_sits(game, seat)
    return [BotTookOver(seat, bot)]


def call_time(game: Game) -> list[Event]:
    """End a tournament's game at the next even number of deals, unless it ends by then anyway."""
    last = max(game.deals_dealt + game.deals_dealt % 2, 2)
    sooner = game.rules.deal_limit is None or last < game.rules.deal_limit
    return [TimeUp(last)] if game.created.tournament and not game.ended and sooner else []


def cancel(game: Game) -> list[Event]:
    check_not_started(game)
    return [GameEnded(None, "cancelled")]


def abandon(game: Game) -> list[Event]:
    check_not_over(game)
    return [GameEnded(None, "abandoned")]


def void(game: Game) -> list[Event]:
    """End a game so that it counts for nobody. For one that has ended, see `as_voided`."""
    check_not_over(game)
    return [GameEnded(None, "voided")]


def as_voided(game: Game) -> Game:
    """How to show and count a game that was voided after its end.

    Its record is signed and may be in anyone's hands, so that ruling is no event: it is kept beside
    the chain, and the record goes on saying what was played.
    """
    return replace(game, ended=GameEnded(None, "voided"), stalled_by=None)


def check_player_sits(game: Game, seat: Seat) -> None:
    if game.seats[seat].player is None:
        raise Refusal("not_seated", say("seat.no_player", "No player sits {seat}", seat=seat))


def check_not_over(game: Game) -> None:
    if game.ended:
        raise Refusal("game_over", say("game.over", "This game is over"))


def check_in_play(game: Game) -> None:
    check_not_over(game)
    if not game.deals_dealt:
        raise Refusal(
            "game_not_started", say("game.not_started", "The game starts when every seat is taken")
        )


def check_not_started(game: Game) -> None:
    check_not_over(game)
    if game.deals_dealt:
        raise Refusal(
            "wrong_phase", say("game.started", "The cards are dealt: play on, or concede")
        )
