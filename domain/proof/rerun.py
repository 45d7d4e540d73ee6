"""Deciding again: the events that the rules give for what a recorded event says was done."""

from collections.abc import Iterable

from msgspec.structs import replace

from manille.domain.absence import come_back, step_away
from manille.domain.actions import Action, ChooseTrump, Concede, Look, Pass, PlayCard, Tap
from manille.domain.canonical import canonical
from manille.domain.decide import decide
from manille.domain.events import (
    BotTookOver,
    CardPlayed,
    Dealt,
    Event,
    GameCreated,
    GameEnded,
    Invited,
    Looked,
    Move,
    Passed,
    SeatAway,
    SeatBack,
    SeatLeft,
    SeatTaken,
    Tapped,
    TimeUp,
    TrumpChosen,
    Uninvited,
)
from manille.domain.game import Game
from manille.domain.invitations import invite, uninvite
from manille.domain.proof.form import HEX_32_BYTES, ID
from manille.domain.refusal import Refusal
from manille.domain.rulebooks import RULEBOOKS
from manille.domain.seats import SEATS
from manille.domain.table import (
    abandon,
    call_time,
    cancel,
    create_game,
    hand_over,
    leave_seat,
    take_seat,
    void,
)

_MOVES = (CardPlayed, Looked, TrumpChosen, Tapped, Passed)
_SAID: dict[type, Action] = {Looked: Look(), Tapped: Tap(), Passed: Pass()}


def decided_again(game: Game, event: Event) -> list[Event]:
    """What should stand in the stream from `event` on, or a Refusal."""
    if isinstance(event, _MOVES):
        if event.auto and game.created.turn_seconds is None and event.seat not in game.away:
            raise _wrong("a clock made the move, yet this game has no clock")
        return decide(game, event.seat, _action_of(event), auto=event.auto)
    if isinstance(event, GameCreated) != (game.version == 0):
        raise _wrong("a game has one GameCreated, as its first event")
    match event:
        case GameCreated():
            return [_created_again(event)]
        case Invited(player) if invited := invite(game, player):
            _check_ids([player])
            return invited
        case Uninvited(player, how) if uninvited := uninvite(game, player, how):
            _check_ids([player])
            return uninvited
        case SeatTaken(seat, player, bot, cut):
            _check_sitter(game, event)
            return take_seat(game, seat, player=player, bot=bot, cut=cut)
        case SeatLeft(seat):
            return leave_seat(game, seat)
        case BotTookOver(seat, bot):
            return hand_over(game, seat, bot)
        case SeatAway(seat) if gone := step_away(game, seat):
            return gone
        case SeatBack(seat) if back := come_back(game, seat):
            return back
        case GameEnded(reason="voided"):
            return void(game)
        case TimeUp() if called := call_time(game):
            return called
        case GameEnded(reason="conceded", seat=seat) if seat:
            return decide(game, seat, Concede())
        case GameEnded(reason="cancelled"):
            return cancel(game)
        case GameEnded(reason="abandoned"):
            return abandon(game)
    raise _wrong(f"nothing in the game leads to this {type(event).__name__}")


def _action_of(move: Move) -> Action:
    if isinstance(move, CardPlayed):
        return PlayCard(move.card)
    if isinstance(move, TrumpChosen):
        return ChooseTrump(move.trump, move.blind)
    return _SAID[type(move)]


def difference(game: Game, found: Event, due: Event) -> str | None:
    """How the event `found` departs from the one that is `due`, if it does."""
    kind = type(due).__name__
    if type(found) is not type(due):
        return f"the rules give {kind} here, not {type(found).__name__}"
    if isinstance(found, Dealt) and isinstance(due, Dealt):
        assert found.sealed and due.sealed
        # A salt is the server's own choice; the seal has been checked against it.
        hands, due = due.sealed.hands, replace(due, seal=found.seal, sealed=found.sealed)
        if found == due and found.sealed.hands != hands:
            seat = next(seat for seat in SEATS if found.sealed.hands.get(seat) != hands[seat])
            source = "prepared" if due.deal <= game.created.prepared else "that the shuffle gives"
            return f"{seat}'s hand in deal {due.deal} is not the one {source}"
    for field in due.__struct_fields__:
        if (theirs := getattr(found, field)) != (ours := getattr(due, field)):
            said, right = canonical(theirs).decode(), canonical(ours).decode()
            return f"{kind} has {field} {said}, but the rules give {right}"
    return None


def _created_again(event: GameCreated) -> GameCreated:
    sealed = event.sealed
    assert sealed
    if event.rules_version not in RULEBOOKS:  # a higher one was found to be newer on reading
        raise _wrong(f"there is no rules_version {event.rules_version}")
    if not HEX_32_BYTES.fullmatch(sealed.secret):
        raise _wrong("the secret is not 32 bytes in lower-case hex")
    if event.turn_seconds is not None and not 1 <= event.turn_seconds < 2**53:
        raise _wrong("turn_seconds must be 1 or more, and below 2^53")
    reserved = (event.reserved or {}).values()
    _check_ids([event.creator, event.app, event.rematch_of, *event.invited, *reserved])
    if place := event.tournament:
        _check_ids([place.id])
    again = create_game(
        event.rules,
        secret=sealed.secret,
        salt=sealed.salt,
        deals=sealed.deals,
        visibility=event.visibility,
    )
    # The rest was the creator's to choose.
    return replace(event, prepared=again.prepared)


def _check_sitter(game: Game, event: SeatTaken) -> None:
    _check_ids([event.player])
    if event.cut is not None and not HEX_32_BYTES.fullmatch(event.cut):
        raise _wrong("the cut is not 32 bytes in lower-case hex")
    if game.created.origin == "played" and not (event.player or event.bot):
        raise _wrong("the seat is taken by neither a player nor a bot")
    if game.created.origin == "typed_in" and (event.player or event.bot or event.cut):
        raise _wrong("a seat of a typed-in game has no player, bot or cut")


def _check_ids(ids: Iterable[str | None]) -> None:
    if not all(each is None or ID.fullmatch(each) for each in ids):
        raise _wrong("an id must be 1 to 128 printable ASCII characters")


def _wrong(detail: str) -> Refusal:
    return Refusal("invalid_request", detail)
