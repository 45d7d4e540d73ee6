"""Whether the search for the bots' cards gets in the way of people."""

import time

from bench.contenders import manille
from bench.load.client import BenchError
from bench.load.drive import drive
from bench.measures.latency import typical
from bench.plan import Plan
from bench.report import Report, ms
from manille.domain import SEATS
from tests.harness import Api, Table, ok, wait_until

EXPERT_TABLES = 10
HUMAN_RATE = 200  # moves a second: a node that is otherwise close to idle
SECONDS = 15  # most of a deal, at the default pace


def experts(plan: Plan, report: Report) -> None:
    """The p99 of people's moves while ten tables of four experts play."""
    idle, beside, bot_events, busy = [], [], 0, 0.0
    with manille(plan) as ours:
        _wait_for(_seat_experts(ours.server.api))  # starts the workers, and compiles the solver
        ours.flat_out(1)
        fallbacks = -_fallbacks(ours.server.api)
        for _ in range(plan.rounds):
            idle.append(drive(ours.clients, SECONDS, rate=HUMAN_RATE).latencies)
            tables = _seat_experts(ours.server.api)
            bot_events -= _events(tables)
            busy -= ours.cpu()["server"]
            beside.append(drive(ours.clients, SECONDS, rate=HUMAN_RATE).latencies)
            busy += ours.cpu()["server"]
            bot_events += _events(tables)
            _wait_for(tables)
        fallbacks += _fallbacks(ours.server.api)
    if not bot_events:
        raise BenchError("The experts did not play")
    p99, idle_p99, seconds = typical(beside, 99), typical(idle, 99), SECONDS * len(beside)
    report.add(
        f"{HUMAN_RATE} moves a second beside {EXPERT_TABLES} expert tables",
        f"p99 {ms(p99)}, without them {ms(idle_p99)}: {p99 / idle_p99:.2f} times; "
        f"{bot_events / seconds:.0f} bot events a second, {fallbacks} left to club; "
        f"node and workers use {busy / seconds:.2f} cores",
        "p99 at most 2 times",
        p99 <= 2 * idle_p99,
    )
    report.latencies["A move beside expert tables"] = [each for run in beside for each in run]


def _seat_experts(api: Api) -> list[Table]:
    tables = [api.empty_table(rules={"deal_limit": 1}) for _ in range(EXPERT_TABLES)]
    for table in tables:
        for seat in SEATS:
            ok(table.seat_bot(seat, "expert"))
        time.sleep(0.05)  # real tables do not move in step
    return tables


def _fallbacks(api: Api) -> int:
    line = api.get("/metrics").text.partition("\nmanille_bot_fallbacks_total ")[2]
    return int(float(line.split()[0]))


def _events(tables: list[Table]) -> int:
    return sum(table.view()["version"] for table in tables)


def _wait_for(tables: list[Table]) -> None:
    wait_until(lambda: all(t.view()["status"] != "playing" for t in tables), "the experts", 300)
