"""What a node and Redis hold on to."""

import time
from statistics import median

from bench.contenders import Manille, manille, resident
from bench.load.drive import drive
from bench.load.stream import Stream
from bench.measures.throughput import interleave
from bench.plan import Plan
from bench.report import Report, mb, say
from manille.domain import SEATS
from tests.harness import Redis

SAMPLES = 60


def idle_streams(plan: Plan, report: Report) -> None:
    """Memory for each of 10,000 idle streams, and moves on their node against a node with none."""
    with manille(plan, "No streams") as bare, manille(plan, "Idle streams") as laden:
        laden.flat_out(plan.seconds)
        # Four players to a game, as in life: more games to watch than one crowd would make.
        tables = laden.tables(plan.idle_streams // len(SEATS))
        before = resident(laden.server)
        streams: list[Stream] = []
        for start in range(0, len(tables), 16):
            opened = [Stream(t.port, t, seat) for t in tables[start : start + 16] for seat in SEATS]
            for stream in opened:
                stream.wait_until_open()
            streams += opened
        time.sleep(plan.seconds)
        each = (resident(laden.server) - before) / len(streams)
        without, beside = interleave(plan, [bare, laden])
        for stream in streams:
            stream.check_open()
            stream.socket.close()
    ratio = beside.rate / without.rate
    name = f"{len(streams):,} idle streams"
    report.add(f"{name}: memory", f"{each / 1000:.1f} KB each", "under 40 KB", each < 40_000)
    report.add(
        f"{name}: moves",
        f"{beside.rate:,.0f} a second, {without.rate:,.0f} without: {ratio - 1:+.0%}",
        "within 15%",
        ratio >= 0.85,
    )


def memory(plan: Plan, report: Report) -> None:
    """Memory over ever new games: two deals each, with new players, as fast as they go."""
    samples: dict[str, list[tuple[float, int]]] = {"The server": [], "Redis": []}
    with manille(plan) as ours:
        tables = ours.tables(plan.tables, rules={"deal_limit": 2}, new_players=True)
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < plan.memory_seconds:
            samples["The server"].append((elapsed, resident(ours.server)))
            samples["Redis"].append((elapsed, _used_by_redis(ours)))
            if len(samples["Redis"]) % 10 == 0:
                say(", ".join(f"{name} {mb(taken[-1][1])}" for name, taken in samples.items()))
            drive(tables, plan.memory_seconds / SAMPLES)
        games = sum(len(table.ledgers) for table in tables)
    for name, taken in samples.items():
        sizes = [size for _, size in taken]
        quarter = max(len(sizes) // 4, 1)
        # The first quarter is for caches to fill.
        early, late = median(sizes[quarter : 2 * quarter]), median(sizes[-quarter:])
        report.add(
            f"{name}: memory over {plan.memory_seconds:g} s, {games:,} games",
            f"{mb(early)} in the second quarter, {mb(late)} in the last: {late / early - 1:+.1%}",
            "flat: grows under 5%, or 1 MB",
            late - early < max(0.05 * early, 1e6),
        )
    report.memory = samples


def _used_by_redis(ours: Manille) -> int:
    redis = ours.stores["redis"]
    assert isinstance(redis, Redis)
    with redis.client() as client:
        return int(client.info("memory")["used_memory"])
