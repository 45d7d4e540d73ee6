"""The strength of the computer players, on duplicate deals: `python -m bench.strength`."""

import statistics
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from random import Random
from time import process_time
from typing import NamedTuple

import click

from bench.strength_duel import Player, duplicate
from manille import bots
from manille.domain import PRESETS, Action, Event, Pass, View

EASY, CLUB, EXPERT = (partial(bots.choose, level) for level in ("easy", "club", "expert"))


def _at_random(view: View, events: Sequence[Event], seed: int) -> Action:
    return Random(seed).choice(view.legal_actions)


def _never_tapping(view: View, events: Sequence[Event], seed: int) -> Action:
    return Pass() if Pass() in view.legal_actions else CLUB(view, events, seed)


def _mixed(calls: Player, cards: Player) -> Player:
    return lambda view, *rest: (cards if view.phase == "playing" else calls)(view, *rest)


def _expert_taps(view: View, events: Sequence[Event], seed: int) -> Action:
    return (EXPERT if Pass() in view.legal_actions else CLUB)(view, events, seed)


class Match(NamedTuple):
    ours: Player
    theirs: Player
    deals: int
    target: float = 0  # card points


MATCHES = {
    "easy-random": Match(EASY, _at_random, 2000),
    "club-random": Match(CLUB, _at_random, 2000, 33.5),
    "club-random-cards": Match(CLUB, _mixed(CLUB, _at_random), 2000, 33.5),
    "club-easy": Match(CLUB, EASY, 2000),
    "club-taps": Match(CLUB, _never_tapping, 4000),
    "expert-taps": Match(_expert_taps, _never_tapping, 1000),
    "expert-easy": Match(EXPERT, EASY, 200),
    "expert-club": Match(EXPERT, CLUB, 1000, 33.5),
}


@dataclass
class _Timed:
    """Keeps the CPU time of each real choice: forced moves would flatter the mean."""

    player: Player
    seconds: list[float] = field(default_factory=list)

    def __call__(self, view: View, events: Sequence[Event], seed: int) -> Action:
        start = process_time()
        action = self.player(view, events, seed)
        if len(view.legal_actions) > 1:
            self.seconds.append(process_time() - start)
        return action


def _warm_up(match: str) -> None:
    if match.startswith("expert"):
        from manille.bots.expert import warm_up

        warm_up()


def _play(match: str, seed: int) -> tuple[float, float, list[float]]:
    ours = _Timed(MATCHES[match].ours)
    return *duplicate(PRESETS["flemish"], ours, MATCHES[match].theirs, seed), ours.seconds


def _mean(values: Sequence[float]) -> str:
    """With its 95% confidence interval. A deal and its duplicate are one observation."""
    spread = 1.96 * statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.mean(values):6.2f} ± {spread:.2f}"


@click.command()
@click.argument("matches", nargs=-1, type=click.Choice(list(MATCHES)))
@click.option("--deals", type=click.IntRange(min=2), help="Each is played twice.")
@click.option("--seed", default=0, show_default=True, help="Of the first deal.")
def main(matches: Sequence[str], deals: int | None, seed: int) -> None:
    """Play the given matches, or all, under flemish rules. Exits 1 below a target."""
    missed = []
    click.echo(f"{'match':<18}{'deals':>6}{'card points':>14}{'net score':>15}   ms a decision")
    for name in matches or MATCHES:
        match = MATCHES[name]
        seeds = range(seed, seed + (deals or match.deals))
        with ProcessPoolExecutor(initializer=_warm_up, initargs=(name,)) as cores:
            results = list(cores.map(partial(_play, name), seeds, chunksize=5))
        counted, net, timings = zip(*results, strict=True)
        seconds = [each for timing in timings for each in timing]
        mean, slowest = 1000 * statistics.mean(seconds), 1000 * max(seconds)
        click.echo(
            f"{name:<18}{len(seeds):>6} {_mean(counted)}  {_mean(net)}"
            f"   mean {mean:.2f}, slowest {slowest:.1f}"
        )
        if statistics.mean(counted) < match.target:
            missed.append(f"{name} is below {match.target}")
    if missed:
        raise click.ClickException("; ".join(missed))


if __name__ == "__main__":
    main()
