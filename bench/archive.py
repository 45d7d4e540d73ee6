"""Peak memory of `manille export` and `manille audit` as a database grows: `make bench-archive`."""

import asyncio
import os
import subprocess
import sys
from random import Random

import click

from bench.report import Report, mb, say
from manille.domain import SEATS, create_game, decide, house_rules, legal_actions, replay, take_seat
from manille.domain.chain import extend, new_stream
from manille.domain.events import Event
from manille.domain.record import signed_message
from manille.infra.db.appends import SIGNATURES
from manille.infra.db.connect import open_database
from manille.infra.db.rows import SignatureRow
from manille.infra.signing import load_signer, new_key
from manille.infra.stores.events import append_of, insert_head, key_of
from manille.service.archive.projected import project_all
from manille.service.runtime.clock import now_ms
from tests.harness import Postgres, Store
from tests.harness.node import MANILLE, environment

MAX_BYTES = 200e6
MAX_GROWTH = 1.05
_DIFFERENT_GAMES = 50
_GAMES_AT_ONCE = 20

# A child's peak starts from its parent's, so each command gets a small parent of its own.
_LAUNCHER = """
import os, sys
nowhere = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
                                          file_actions=nowhere), 0)
print(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024), used.ru_utime + used.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))"""


def random_game(seed: int, deal_limit: int | None) -> list[Event]:
    random = Random(seed)
    secret, salt = random.randbytes(32).hex(), random.randbytes(32).hex()
    events: list[Event] = [
        create_game(house_rules(deal_limit=deal_limit), secret=secret, salt=salt)
    ]
    for seat in SEATS:
        events += take_seat(replay(events), seat, player=f"{seat}-{seed}")
    game = replay(events)
    while seat_on_turn := game.turn:
        more = decide(game, seat_on_turn, random.choice(legal_actions(game, seat_on_turn)))
        game = replay(more, game)
        events += more
    return events


async def add_games(url: str, games: list[list[Event]], numbers: range) -> None:
    """Each has its own id, and so its own chain and signature."""
    database, signer = await open_database(url), load_signer(new_key())
    for first in numbers[::_GAMES_AT_ONCE]:
        async with database.transaction() as tx:
            for number in range(first, min(first + _GAMES_AT_ONCE, numbers.stop)):
                start, key = new_stream(f"game-{number}"), key_of(f"game-{number}")
                end, entries = extend(start, games[number % len(games)], now_ms())
                _, rows = project_all(start.id, entries)
                signature = signer.sign(signed_message(end.id, end.version, end.hash))
                rows[SIGNATURES] = [SignatureRow(key, signature.public_key, signature.value)]
                await insert_head(tx, start.id)
                await tx.append([append_of(key, start, end, entries, rows, None)])
    await database.close()


def peak(command: str, store: Store) -> tuple[float, float]:
    """Peak resident bytes, and seconds of processor time."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, os.fspath(MANILLE), command]
    env = environment(store.settings)
    size, seconds = subprocess.check_output(launch, env=env).split()
    return float(size), float(seconds)


def measure(report: Report, store: Store, games: list[list[Event]], most: int) -> None:
    fewest, found = most // 10, {}
    sizes = (fewest, most)
    for have, want in zip((0, *sizes), sizes, strict=False):
        say(f"{store.kind}: {want:,} games")
        asyncio.run(add_games(store.database_url, games, range(have, want)))
        for command in ("export", "audit"):
            found[command, want] = peak(command, store)
    for command in ("export", "audit"):
        (few, _), (many, seconds) = (found[command, size] for size in sizes)
        report.add(
            f"{command} on {store.kind}, {fewest:,} and {most:,} games",
            f"{mb(few)} and {mb(many)} ({many / few:.2f}x); {seconds / most * 1000:.1f} ms a game",
            f"at most {MAX_GROWTH}x, under {mb(MAX_BYTES)}",
            many <= few * MAX_GROWTH and many < MAX_BYTES,
        )


@click.command()
@click.option("--games", default=10_000, show_default=True, type=click.IntRange(min=10))
@click.option("--deal-limit", type=click.IntRange(1, 200), help="Shorter games, for a quick run.")
@click.option("--store", type=click.Choice(["sqlite", "postgres"]), help="Only this one.")
def main(games: int, deal_limit: int | None, store: str | None) -> None:
    """Export and audit a database, then one ten times its size."""
    report, played = Report(), [random_game(seed, deal_limit) for seed in range(_DIFFERENT_GAMES)]
    report.add("events in a game", f"{sum(map(len, played)) / len(played):.0f} on average")
    if store != "postgres":
        measure(report, Store.on_sqlite(), played, games)
    if store != "sqlite":
        with Postgres() as server:
            measure(report, Store.on_postgres(server), played, games)
    report.show()
    sys.exit(any(row.met is False for row in report.rows))


if __name__ == "__main__":
    main()
