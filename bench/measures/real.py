"""Real tables: an app's games, with a webhook, a clock and four players who follow on streams."""

from statistics import median
from typing import Any

from bench.contenders import boardgameio, hollow_handler, manille
from bench.load.drive import drive
from bench.measures.throughput import against, capacity, race
from bench.plan import Plan
from bench.report import Report, ms, percentile

# As the guide for an app's backend advises: every notice, but a turn only for who is not looking.
WEBHOOK = {"only_absent": True}


def tables(plan: Plan, report: Report) -> None:
    """Real tables, beside boardgame.io with four sockets a table."""
    servers: list[Any] = [
        manille(plan, "Manille, real tables", webhook=WEBHOOK),
        boardgameio(plan, on_postgres=False, real=True),
        boardgameio(plan, on_postgres=True, real=True),
        hollow_handler(plan, real=True),
    ]
    ours, in_memory, on_postgres, hollow = race(plan, report, servers)
    against(report, ours, in_memory, 1.2)
    against(report, ours, on_postgres, 15)
    against(report, ours, hollow)
    against(report, hollow, in_memory)
    against(report, hollow, on_postgres)


def every_turn(plan: Plan, report: Report) -> None:
    """Real tables whose webhook is called for every turn, against those with `only_absent`."""
    race(
        plan,
        report,
        [
            manille(plan, "Manille, only_absent", webhook=WEBHOOK),
            manille(plan, "Manille, a call for every turn", webhook={}),
        ],
    )


def fourth_listener(plan: Plan, report: Report) -> None:
    """From a move to the last of its four listeners, at half load, with all rounds pooled."""
    with manille(plan, webhook=WEBHOOK) as ours:
        rate = capacity(plan, ours) / 2
        runs = [drive(ours.clients, plan.seconds, rate=rate) for _ in range(plan.rounds)]
    pooled = [latency for run in runs for latency in run.latencies]
    middle, p99 = median(pooled), percentile(pooled, 99)
    each = [percentile(run.latencies, 99) / median(run.latencies) for run in runs]
    measure = f"To the fourth listener at half load, {rate:,.0f} a second"
    report.add(
        measure,
        f"p99 {ms(p99)}, median {ms(middle)}: {p99 / middle:.1f} times "
        f"(round by round, {min(each):.1f} to {max(each):.1f})",
        "p99 at most 5 times the median",
        p99 <= 5 * middle and not any(run.refusals for run in runs),
    )
    report.latencies[measure] = pooled
