"""`manille replay`: print a game in the terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import get_args

import click

from manille.domain.cards import Card
from manille.domain.evolve import replay as replay_events
from manille.domain.notation import seat_names
from manille.domain.notation.header import write_rules
from manille.domain.notation.words import SUIT_SIGNS
from manille.domain.notation.write import hyphenated, write_call, write_pair, write_result
from manille.domain.review import DealLog, deal_logs
from manille.domain.scoresheet import Spreadsheet, score_sheet, score_sheet_csv
from manille.domain.seats import SEATS, Seat
from manille.domain.tricks import Trick
from manille.service.cli.files import read_game, write_out

_COLUMN = 7


@click.command()
@click.argument("file")
@click.option("--deal", type=click.IntRange(min=1), metavar="N", help="Show only this deal.")
@click.option("--csv", "as_csv", is_flag=True, help="Write the score sheet as CSV instead.")
@click.option(
    "--spreadsheet",
    type=click.Choice(get_args(Spreadsheet)),
    help="Write the CSV for a spreadsheet on Windows, with this between its cells.",
)
def replay(file: str, deal: int | None, as_csv: bool, spreadsheet: Spreadsheet | None) -> None:
    """Print a record or a typed-in game, trick by trick, with all hands open.

    Exits 1 for a game that breaks the rules or was altered, and 2 if the file is
    unreadable. FILE may be - for standard input.
    """
    as_csv = as_csv or bool(spreadsheet)
    if deal and as_csv:
        raise click.UsageError("--csv writes the whole score sheet: leave out --deal")
    read = read_game(file)
    events = read.events()
    game = replay_events(events)
    names = seat_names(game, read.names)
    if as_csv:
        write_out(score_sheet_csv(score_sheet(events, None), names, spreadsheet))
        return
    logs = list(deal_logs(events))
    if deal and deal > len(logs):
        raise click.UsageError(f"There is no deal {deal}: this game has {len(logs)}")
    typed_in = game.created.origin == "typed_in"
    lines = ["A typed-in game: refereed, but not proved" if typed_in else f"Game {read.id}"]
    lines += [f"  {seat:<6} {name}" for seat, name in names.items()]
    lines.append(f"  {'rules':<6} {write_rules(game.rules)}")
    for log in logs[deal - 1 : deal] if deal else logs:
        lines += ["", *_deal_lines(log, typed_in)]
    assert game.ended
    result = f"Result: {write_result(game.ended)} at {write_pair(game.score)}"
    lines += ["", click.style(result, bold=True) + " (north-south first)"]
    click.echo(_for_this_terminal("\n".join(lines)))


def _deal_lines(log: DealLog, typed_in: bool) -> Iterator[str]:
    prepared = " (prepared)" if log.prepared and not typed_in else ""
    yield click.style(f"Deal {log.dealt.deal}, dealer {log.dealt.dealer}{prepared}", bold=True)
    for seat in SEATS:
        yield f"  {seat:<6} {_cards(log.hands[seat])}"
    if turned := log.dealt.turned_card:
        yield f"  turned {_cards([turned])}"
    if log.calls:
        calls = [write_call(call) + "*" * call.auto for call in log.calls]
        yield f"  {'calls':<6} {', '.join(calls)}"
    if log.tricks or log.unfinished_trick:
        yield f"  trick  {''.join(f'{seat:<{_COLUMN}}' for seat in SEATS)}won by  points  (> led)"
    for trick in log.tricks:
        row = _trick_row(trick.number, trick.cards, trick.auto)
        yield f"{row}{trick.winner:<8}{trick.points:>6}"
    if log.unfinished_trick:
        yield _trick_row(len(log.tricks) + 1, log.unfinished_trick, log.unfinished_auto).rstrip()
    if log.unfinished_auto or any(c.auto for c in log.calls) or any(t.auto for t in log.tricks):
        yield "  * by the clock or a stand-in"
    if result := log.result:
        factors = ", ".join(f"{hyphenated(each.reason)} x{each.factor}" for each in result.factors)
        yield (
            f"  count {write_pair(result.points)}, x{result.multiplier}"
            + (f" ({factors})" if factors else "")
            + (f", {result.turned_points} for the turned card" if result.turned_points else "")
            + f", awarded {write_pair(result.awarded)}, score {write_pair(result.score)}"
        )
    else:
        yield "  not played out"


def _trick_row(number: int, trick: Trick, auto: tuple[Seat, ...]) -> str:
    cells = dict.fromkeys(SEATS, " " * _COLUMN)
    for play in trick:
        mark = ">" if play is trick[0] else " "
        cells[play.seat] = (
            mark + _cards([play.card]) + ("*" * (play.seat in auto)).ljust(_COLUMN - 3)
        )
    return f"  {number:<6}{''.join(cells.values())} "


def _cards(cards: Iterable[Card]) -> str:
    return " ".join(
        click.style(card[0] + SUIT_SIGNS[card[1]], fg="red" if card[1] in "DH" else None)
        for card in cards
    )


def _for_this_terminal(text: str) -> str:
    encoding = sys.stdout.encoding or "ascii"
    for letter, sign in SUIT_SIGNS.items():
        if not sign.encode(encoding, "ignore"):
            text = text.replace(sign, letter)
    return text.encode(encoding, "replace").decode(encoding)
