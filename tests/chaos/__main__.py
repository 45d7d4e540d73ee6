"""The long fault test: `make chaos`."""

import secrets
import sys

import click

from tests.chaos.run import FAULTS, MORE_FAULTS, cluster, run

_COUNT = click.IntRange(1, 200)


@click.command(context_settings={"show_default": True})
@click.option("--seed", type=int, help="Repeats a schedule. Without it, a new one is drawn.")
@click.option("--games", default=50, type=_COUNT)
@click.option("--deals", default=10, type=click.IntRange(1, 30), help="In each game.")
@click.option("--rounds", default=6, type=_COUNT, help="How often each fault strikes.")
def main(seed, **size):
    """Play games on two nodes while they, Postgres and Redis fail, then check every move."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    click.echo(f"Seed {seed}")
    with cluster() as servers:
        report = run(servers, FAULTS | MORE_FAULTS, seed=seed, say=click.echo, **size)
    click.echo(", ".join(f"{name}: {count}" for name, count in report.counts.items()))
    for kind, place in report.findings:
        click.echo(f"FAILED, {kind}: {place}")
    click.echo("Some guarantees broke." if report.findings else "Every guarantee held.")
    sys.exit(bool(report.findings))


main()
