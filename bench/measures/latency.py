"""How long a move takes when moves arrive at a fixed rate."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from bench.contenders import manille
from bench.load.client import BenchError
from bench.load.drive import Run, drive
from bench.load.stream import Stream
from bench.load.table import Table
from bench.measures.throughput import capacity
from bench.plan import Plan
from bench.report import Report, ms, percentile
from bench.stalls import STALL_SECONDS, watching

WATCHED_TABLES = 8
STALLS_SHOWN = 5


def typical(rounds: Sequence[Sequence[float]], share: float) -> float:
    """The median over the rounds of each round's percentile."""
    return median(percentile(latencies, share) for latencies in rounds)


def latency(plan: Plan, report: Report) -> None:
    """A move's p99 and median at half load, and the cause of each stall."""
    with manille(replace(plan, settings={"log_stalls": "on"} | plan.settings)) as ours:
        rate = capacity(plan, ours) / 2
        with watching(ours.store.database_url) as stalls:
            runs = [
                drive(ours.clients, plan.seconds, rate=rate, on_move=stalls.on_move)
                for _ in range(plan.rounds)
            ]
        stalls.read_log(ours.server.log)
    rounds = [run.latencies for run in runs]
    middle, p99 = typical(rounds, 50), typical(rounds, 99)
    late = typical([run.lateness for run in runs], 99)
    refused = sum(len(run.refusals) for run in runs)
    report.add(
        f"A move at half load, {rate:,.0f} a second",
        f"p99 {ms(p99)}, median {ms(middle)}: {p99 / middle:.1f} times; {refused} refused; "
        f"p99 from due to sent {ms(late)}",
        "p99 at most 5 times the median",
        p99 <= 5 * middle and not refused,
    )
    report.add(f"Stalls of over {ms(STALL_SECONDS)} at half load", str(len(stalls.found)))
    for stall in sorted(stalls.found, key=lambda stall: -stall.longest)[:STALLS_SHOWN]:
        report.add(f"A stall of {ms(stall.longest)}", stalls.cause(stall))
    report.latencies["A move at half load"] = [each for run in runs for each in run.latencies]


def listener(plan: Plan, report: Report) -> None:
    """From a move to a listener on another node, at half load."""
    with manille(plan) as ours, ours.another_node() as other:
        rate = capacity(plan, ours) / 2
        for watched in sorted({min(WATCHED_TABLES, plan.tables), plan.tables}):
            moves, heard = [], []
            for _ in range(plan.rounds):
                # Long games, so that none ends under its listener.
                tables = ours.tables(plan.tables, rules={"target": 1000})
                run, delays = _listen(tables, watched, other.port, rate, plan.seconds)
                moves.append(run.latencies)
                heard.append(delays)
            own, p99 = typical(moves, 99), typical(heard, 99)
            measure = f"To another node's listeners, on {watched} of {plan.tables} tables"
            figure = (
                f"p99 {ms(p99)}, the move's own {ms(own)}: {p99 / own:.2f} times; "
                f"median {ms(typical(heard, 50))}; {rate:,.0f} moves a second"
            )
            report.add(measure, figure, "p99 at most 2 times the move's own", p99 <= 2 * own)
            report.latencies[measure] = [delay for delays in heard for delay in delays]


def _listen(
    tables: list[Table], watched: int, port: int, rate: float, seconds: float
) -> tuple[Run, list[float]]:
    streams = {table: Stream(port, table, "north") for table in tables[:watched]}
    made: list[tuple[Stream, int, float]] = []

    def note(table: Table) -> None:
        if stream := streams.get(table):
            made.append((stream, table.seen.version, table.due))

    def all_heard() -> bool:
        return all(table.seen.version in stream.heard for table, stream in streams.items())

    for stream in streams.values():
        stream.wait_until_open()
    listeners = list(streams.values())
    run = drive(tables, seconds, rate=rate, listeners=listeners, on_move=note, linger=all_heard)
    for stream in listeners:
        stream.socket.close()
    if any(version not in stream.heard for stream, version, _ in made):
        raise BenchError("A listener missed a move")
    return run, [stream.heard[version] - due for stream, version, due in made]
