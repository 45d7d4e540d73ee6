"""Writing an ended game in the notation."""

from collections.abc import Iterable, Iterator

from manille.domain.events import Event, GameEnded, Looked, Passed, Tapped, TrumpChosen
from manille.domain.evolve import replay
from manille.domain.game import Game
from manille.domain.notation.header import write_name, write_rules
from manille.domain.refusal import Refusal
from manille.domain.review import Call, DealLog, deal_logs
from manille.domain.seats import SEATS, ByTeam, Seat
from manille.domain.text import MAX_NAME_LENGTH, one_line
from manille.domain.times import format_time
from manille.domain.tricks import Trick
from manille.domain.view import Names


def write_notation(
    events: Iterable[Event], names: Names, *, game_id: str | None = None, at: int | None = None
) -> str:
    """`events` is the whole stream with its secrets, and `at` the time when the game began."""
    events = list(events)
    game = replay(events)
    if game.ended is None:
        raise Refusal(
            "not_revealed", "The notation shows every hand, so it waits for the game's end"
        )
    lines = ["Manille, typed in" if game.created.origin == "typed_in" else "Manille"]
    if game_id:
        lines.append(f"Game: {one_line(game_id)}")
    if at is not None:
        lines.append(f"Date: {format_time(at)[:10]}")
    for seat, name in seat_names(game, names).items():
        lines.append(f"{seat.title()}: {write_name(name)}")
    lines.append(f"Rules: {write_rules(game.rules)}")
    for log in deal_logs(events):
        lines += ["", *_deal_lines(log)]
    return "\n".join([*lines, "", f"Result: {write_result(game.ended)}", ""])


def seat_names(game: Game, names: Names) -> dict[Seat, str]:
    """What to call each seat, in text that is safe to show."""
    shown = {}
    for seat in SEATS:
        bot = game.seats[seat].bot if seat in game.seats else None
        name = one_line((names.get(seat) or "")[:MAX_NAME_LENGTH])
        shown[seat] = name or (f"{bot} bot" if bot else seat.title())
    return shown


def write_call(call: Call) -> str:
    match call:
        case Looked():
            return f"{call.seat} looks"
        case TrumpChosen():
            return f"{call.seat} calls {hyphenated(call.trump)}" + " blind" * call.blind
        case Tapped():
            return f"{call.seat} {'double-taps' if call.double else 'taps'}"
        case Passed():
            return f"{call.seat} passes"


def write_pair(numbers: ByTeam) -> str:
    return f"{numbers.north_south}-{numbers.east_west}"


def write_result(ended: GameEnded) -> str:
    if ended.reason == "conceded":
        return f"{ended.seat} concedes"
    if ended.reason in ("abandoned", "cancelled"):
        return ended.reason
    return f"{hyphenated(ended.winner)} win" if ended.winner else "draw"


def hyphenated(word: str) -> str:
    return word.replace("_", "-")


def _deal_lines(log: DealLog) -> Iterator[str]:
    yield f"Deal {log.dealt.deal}, dealer {log.dealt.dealer}"
    for seat in SEATS:
        yield f"{seat.title() + ':':<6} {' '.join(log.hands[seat])}"
    if log.calls:
        yield f"Calls: {', '.join(map(write_call, log.calls))}"
    for trick in log.tricks:
        yield f"{_trick_line(trick.number, trick.cards)}, won by {trick.winner}"
    if log.unfinished_trick:
        yield _trick_line(len(log.tricks) + 1, log.unfinished_trick)
    if result := log.result:
        yield (
            f"Score: {write_pair(result.score)} (count {write_pair(result.points)}, "
            f"x{result.multiplier}, awarded {write_pair(result.awarded)})"
        )


def _trick_line(number: int, cards: Trick) -> str:
    return f"Trick {number}: {cards[0].seat:<5} {' '.join(play.card for play in cards)}"
