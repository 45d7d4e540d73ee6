"""`manille analyse`: which cards cost points, against perfect play."""

import sys
import textwrap
from collections.abc import Iterator, Sequence

import click
import msgspec

from manille import bots
from manille.bots import analysis
from manille.bots.analysis import HINDSIGHT, AnalysedCard, Analysis
from manille.domain.events import DealScored, Dealt, Event
from manille.domain.evolve import replay
from manille.domain.notation import seat_names
from manille.domain.notation.write import hyphenated, write_pair
from manille.domain.seats import SEATS
from manille.service.cli.files import read_game

_COLUMN = 10


class SolverMissing(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("file")
@click.option("--deal", type=click.IntRange(min=1), metavar="N", help="Analyse only this deal.")
@click.option("--json", "as_json", is_flag=True, help="Write a line of JSON for each deal instead.")
def analyse(file: str, deal: int | None, as_json: bool) -> None:
    """Mark the costly cards of a record or a typed-in game: hindsight with open cards.

    Exits 1 for a game that breaks the rules or was altered, and 2 if the file is
    unreadable or the solver is missing. FILE may be - for standard input.
    """
    if not bots.solver_installed():
        raise SolverMissing(bots.INSTALL_HINT)
    read = read_game(file)
    events = read.events()
    game, deals = replay(events), list(_scored_deals(events))
    if deal and deal > len(deals):
        raise click.UsageError(f"Deal {deal} was not scored: this game has {len(deals)} scored")
    if not deals:
        click.echo("No deal was played out, so there is nothing to analyse.", err=True)
        return
    if sys.stderr.isatty():
        click.echo("Loading the solver. The first time, it is compiled.", err=True)
    found = (
        analysis.analyse(game.rules, each) for each in (deals[deal - 1 : deal] if deal else deals)
    )
    if as_json:
        for each in found:
            click.echo(msgspec.json.encode(each).decode())
        return
    click.echo(textwrap.fill(HINDSIGHT, 80))
    click.echo('">" marks the lead, and "?3" a card that cost its team 3 points.\n')
    encoding = sys.stdout.encoding or "ascii"
    for seat, name in seat_names(game, read.names).items():
        click.echo(f"  {seat:<6} {name}".encode(encoding, "replace").decode(encoding))
    for each in found:
        click.echo("\n".join(["", *_lines(each)]))


def _scored_deals(events: Sequence[Event]) -> Iterator[Sequence[Event]]:
    start = 0
    for place, event in enumerate(events):
        if isinstance(event, Dealt):
            start = place
        elif isinstance(event, DealScored):
            yield events[start : place + 1]


def _lines(deal: Analysis) -> Iterator[str]:
    called = f"{deal.dealer} named {hyphenated(deal.trump)}"
    if deal.turned_card:
        called = f"{deal.dealer} turned {deal.turned_card}"
    elif deal.named_by != deal.dealer:
        called = f"{deal.dealer} passed, {deal.named_by} named {hyphenated(deal.trump)}"
    title = f"Deal {deal.deal}: {called}"
    yield click.style(f"{title}, count {write_pair(deal.points)} (north-south first)", bold=True)
    trumps = ", ".join(f"{hyphenated(each.trump)} {each.value}" for each in deal.trumps)
    yield f"  worth to the dealer: {trumps}"
    yield f"  trick  {''.join(f'{seat:<{_COLUMN}}' for seat in SEATS)}".rstrip()
    costly = []
    for number, start in enumerate(range(0, len(deal.cards), len(SEATS)), 1):
        trick = deal.cards[start : start + len(SEATS)]
        cells = {played.seat: _cell(played, led=played is trick[0]) for played in trick}
        yield f"  {number:<6}{''.join(cells[seat] for seat in SEATS)}".rstrip()
        costly += [(number, played) for played in trick if played.value < played.best_value]
    for number, played in costly:
        yield (
            f"  trick {number}: {played.seat}'s {played.card} cost "
            f"{played.best_value - played.value}; {' or '.join(played.best_cards)} "
            f"would have counted {played.best_value}, not {played.value}"
        )
    if not costly:
        yield "  no card cost a point"


def _cell(played: AnalysedCard, *, led: bool) -> str:
    cost = played.best_value - played.value
    text = (">" if led else " ") + played.card + (f" ?{cost}" if cost else "")
    padding = " " * (_COLUMN - len(text))
    return (click.style(text, fg="yellow", bold=True) if cost else text) + padding
