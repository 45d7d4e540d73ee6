"""What an event takes on disk, and whether a full database slows a move."""

import math

from bench.contenders import Manille, manille
from bench.load.drive import drive
from bench.measures.real import WEBHOOK
from bench.measures.throughput import Rounds
from bench.plan import Plan
from bench.report import Report, say
from tests.harness import Store

FEW_EVENTS = 10_000
SIZES = "SELECT relname::text, pg_total_relation_size(relid) FROM pg_stat_user_tables"
WAL = "SELECT (pg_current_wal_lsn() - '0/0')::bigint"
COLUMNS = """
SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position)
FROM information_schema.columns WHERE table_schema = 'public' GROUP BY table_name
"""


def storage(plan: Plan, report: Report) -> None:
    """Bytes for an event: every table and index, as play leaves them, with no vacuum."""
    with manille(plan) as ours:
        total, figure = _growth(ours, plan.storage_events)
    report.add("Storage for an event", figure, "under 300 bytes", total < 300)


def of_an_app(plan: Plan, report: Report) -> None:
    """The same for real tables, with their feed and their webhook's deliveries."""
    for kind, webhook in (("only_absent", WEBHOOK), ("a call for every turn", {})):
        with manille(plan, webhook=webhook) as ours:
            _, figure = _growth(ours, plan.storage_events // 4)
        report.add(f"Storage for an app's event, with {kind}", figure)


def _growth(ours: Manille, more_events: int) -> tuple[float, str]:
    store = ours.store
    events, sizes, wal = _events(store), dict(store.query(SIZES)), store.query(WAL)[0][0]
    moves = _play_to(ours, events + more_events)
    events, wal = _events(store) - events, store.query(WAL)[0][0] - wal
    grown = {table: (size - sizes[table]) / events for table, size in store.query(SIZES)}
    largest = sorted(grown.items(), key=lambda item: -item[1])[:5]
    total = sum(grown.values())
    return total, (
        f"{total:.0f} bytes ({', '.join(f'{table} {size:.0f}' for table, size in largest)}), over "
        f"{events:,}; {events / moves:.2f} events and {wal / moves:,.0f} bytes of WAL a move"
    )


def full_database(plan: Plan, report: Report) -> None:
    """Moves a second with millions of events stored, against 10 thousand."""
    few, many = Rounds("few"), Rounds("many")
    with manille(plan, "The full database") as full:
        _play_to(full, 4 * FEW_EVENTS)
        _copy_games(full.store, plan.stored_events)
        stored = _events(full.store)
        full.flat_out(plan.seconds)
        for _ in range(plan.rounds):
            # A new one for each round, since a round itself stores more than 10 thousand.
            with manille(plan, "The small database") as small:
                _play_to(small, FEW_EVENTS)
                few.run(small, plan.seconds)
                many.run(full, plan.seconds)
    report.add(f"With {FEW_EVENTS:,} events stored", str(few))
    report.add(f"With {stored:,} events stored", str(many))
    ratio = many.rate / few.rate
    report.add(
        "The full database against the small", f"{ratio - 1:+.0%}", "within 15%", ratio >= 0.85
    )


def _events(store: Store) -> int:
    return int(store.query("SELECT count(*) FROM events")[0][0])


def _play_to(ours: Manille, events: int) -> int:
    """Gives the number of moves that it took."""
    moves = 0
    while sum(ledger.version for table in ours.clients for ledger in table.ledgers) < events:
        moves += drive(ours.clients, 0.5).moves
    return moves


def _copy_games(store: Store, events: int) -> None:
    """Fill the tables and indexes with copies of the games so far, under other random keys.

    Playing ten million events would take the better part of an hour. No copy is ever read.
    """
    copies = math.ceil(events / _events(store)) - 1
    say(f"Copying every game {copies} times")
    for table, columns in store.query(COLUMNS):
        key = "key" if table in ("games", "idempotency") else "game_key"
        if key not in columns or table == "ended_games":  # a trigger copies that one
            continue
        changed = {key: f"hashtextextended({key}::text, copy)", "wake_at": "NULL"}
        values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
        store.query(
            f"INSERT INTO {table} SELECT {values} FROM {table}, generate_series(1, {copies}) copy"
        )
    store.query("VACUUM ANALYZE")
    store.query("CHECKPOINT")
