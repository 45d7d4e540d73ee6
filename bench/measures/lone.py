"""One request at a time on an idle server. The two sides of each comparison take turns."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median

from bench.contenders import manille, plain_way
from bench.load.client import BenchError, Client, Script, get
from bench.load.drive import drive
from bench.load.table import Table
from bench.plan import Plan
from bench.report import Report, ms
from tests.harness import Redis

PAUSE = 0.005  # for the server to finish what it does after answering
MOVES_IN_A_DEAL = 36
COLD_EVENTS = 500


def lone(plan: Plan, report: Report) -> None:
    """A lone move, beside the plain way."""
    with manille(plan) as ours, plain_way(plan) as plain:
        for contender in (ours, plain):
            contender.flat_out(1)
        with _connected(ours.clients[0], plain.clients[0]) as pair:
            taken = [[_lone(client) for client in pair] for _ in range(plan.lone_moves)]
    move, plain_move = map(median, zip(*taken, strict=True))
    report.add(
        "A lone move on an idle server",
        f"median {ms(move)}, the plain way {ms(plain_move)}: {move / plain_move:.2f} times",
        "no slower than the plain way",
        move <= plain_move,
    )


def long_game(plan: Plan, report: Report) -> None:
    """The last deal's moves of a 1,000-point game, against the first deal's."""
    last, first, lengths = [], [], []
    with manille(plan) as ours:
        tables = ours.tables(plan.long_games, rules={"target": 1000})
        # No deal here scores over 60, so no game ends before the clock starts.
        drive(tables, until=lambda table: _lead(table) >= 940)
        (new,) = ours.tables(1, rules={"target": 1000, "deal_limit": 1})
        for old in tables:
            taken = []
            with _connected(old, new):
                while old.is_move:
                    taken.append((_lone(old), _lone(new)))
            last += [late for late, _ in taken[-MOVES_IN_A_DEAL:]]
            first += [early for _, early in taken[-MOVES_IN_A_DEAL:]]
            lengths.append(old.ledgers[0].version)
    ratio = median(last) / median(first)
    report.add(
        f"Last moves of a 1,000-point game ({median(lengths):,.0f} events)",
        f"median {ms(median(last))}, first moves {ms(median(first))}: {ratio - 1:+.0%}",
        "within 10%",
        ratio <= 1.1,
    )


def cold(plan: Plan, report: Report) -> None:
    """A game of 500 events that is in no cache, from Postgres to a player's view."""
    with manille(plan) as ours:
        tables = ours.tables(plan.cold_games, rules={"target": 1000})
        drive(tables, until=lambda table: table.seen.version >= COLD_EVENTS)
        ours.server.stop()
        redis = ours.stores["redis"]
        assert isinstance(redis, Redis)
        redis.flush()
        ours.server.start()
        ours.flat_out(1)  # warms the process and its connections, on other games
        loads, moves = [], []
        with _connected(ours.clients[0]) as (mover,):
            for table in tables:
                with _connected(Client(table.port, _read(table))) as (reader,):
                    loads.append(_lone(reader))
                moves += [_lone(mover) for _ in range(10)]
    ratio = median(loads) / median(moves)
    report.add(
        f"A cold game of {COLD_EVENTS} events",
        f"median {ms(median(loads))}, a lone move {ms(median(moves))}: {ratio:.1f} moves",
        "no longer than 10 lone moves",
        ratio <= 10,
    )


def _read(table: Table) -> Script:
    """The token and the players' names are as cold as the game."""
    view = yield get(f"/v1/games/{table.seen.id}", table.tokens["north"]), True
    if table.seen.hash.encode() not in view:
        raise BenchError(f"Game {table.seen.id} came back different")
    yield b"", True


def _lead(table: Table) -> int:
    return max(table.seen.score.north_south, table.seen.score.east_west)


def _lone(client: Client) -> float:
    time.sleep(PAUSE)
    return client.lone_move()


@contextmanager
def _connected(*clients: Client) -> Iterator[Sequence[Client]]:
    for client in clients:
        client.connect()
    try:
        yield clients
    finally:
        for client in clients:
            client.socket.close()
