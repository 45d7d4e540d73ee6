"""The solver against the same search in plain Python: `python -m bench.solver`."""

import statistics
from random import Random
from time import process_time

import click

from bench import solver_plain
from manille.bots import solver
from manille.bots.bits import bits, options_of, trump_bits
from manille.bots.calls import usual_trumps
from manille.bots.solver.table import own_table
from manille.domain import PRESETS, SEATS
from manille.domain.cards import DECK, TRUMPS
from manille.domain.events import Hands
from manille.domain.rules import Preset

TARGET = 100


def _deal(chance: Random) -> Hands:
    deck = chance.sample(DECK, len(DECK))
    return {seat: tuple(deck[place :: len(SEATS)]) for place, seat in enumerate(SEATS)}


@click.command()
@click.option("--deals", type=click.IntRange(min=1), default=31, show_default=True)
@click.option("--preset", type=click.Choice(list(PRESETS)), default="flemish", show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(deals: int, preset: Preset, seed: int) -> None:
    """Solve whole deals both ways, each from an empty table. Exits 1 below the target."""
    chance, rules = Random(seed), PRESETS[preset]
    solver.solve(rules, "hearts", _deal(chance), "north")  # Numba's first call is slow
    compiled, plain = [], []
    for _ in range(deals):
        hands = _deal(chance)
        trumps = usual_trumps(bits(hands["west"]), rules.no_trump)
        trump = next(trump for trump in TRUMPS if trump_bits(trump) == trumps)
        own_table()[:] = 0
        start = process_time()
        value = solver.solve(rules, trump, hands, "north").north_south
        between = process_time()
        expected = solver_plain.solve(tuple(map(bits, hands.values())), trumps, options_of(rules))
        plain.append(process_time() - between)
        compiled.append(between - start)
        if value != expected:
            raise click.ClickException(f"The searches disagree, {value} to {expected}: {hands}")
    for name, times in (("plain Python", plain), ("solver", compiled)):
        median, slowest = 1000 * statistics.median(times), 1000 * max(times)
        click.echo(f"{name:<13} median {median:8.2f} ms   slowest {slowest:9.2f} ms")
    ratio = statistics.median(plain) / statistics.median(compiled)
    click.echo(f"{ratio:.0f} times faster on {deals} {preset} deals, with the same values")
    if ratio < TARGET:
        raise click.ClickException(f"The target is {TARGET} times")


if __name__ == "__main__":
    main()
