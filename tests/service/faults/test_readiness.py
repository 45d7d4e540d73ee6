"""A database that answers and cannot store a move: not ready, and one line says why."""

import asyncio
import resource
import sqlite3
from contextlib import closing

import asyncpg
import pytest

from manille.infra.db.connect import open_database
from manille.infra.db.database import Unavailable
from tests.harness import Store, ok, refusal, wait_until
from tests.harness.replicas import alter
from tests.service.deals import LOOK
from tests.service.watching import at_once

DISK_FULL = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE 'could not extend file' USING ERRCODE = 'disk_full'; END $$"""


@pytest.fixture(autouse=True)
def _log_recoveries(caplog):
    caplog.set_level("INFO", "manille")


def warnings(node):
    return [line for line in node.log.splitlines() if '"level":"warning"' in line]


def assert_not_ready(node, table, cause):
    for _ in range(3):
        assert refusal(table.act("north", LOOK, key="look")) == (503, "unavailable")
        assert refusal(node.api.get("/readyz")) == (503, "unavailable")
        table.get()  # a read, which may succeed
    wait_until(lambda: cause in node.log, "the cause")
    assert len([line for line in warnings(node) if cause in line]) == 1
    assert "is back" not in node.log


def assert_recovers(node, table):
    wait_until(lambda: "is back" in node.log, "the node to notice by itself")
    ok(node.api.get("/readyz"))
    assert ok(table.act("north", LOOK, key="look"))["version"] == 7


def test_postgres_has_no_room_for_a_file_to_grow(postgres_store, start_local):
    """Rows that fit in their page can still be written, and so the plain probe can."""
    node = start_local(**postgres_store.settings)
    table = node.api.table()
    postgres_store.query(DISK_FULL)
    for where in ("events", "write_probe FOR EACH ROW WHEN (length(NEW.filler) > 8192)"):
        postgres_store.query(
            f"CREATE TRIGGER no_room BEFORE INSERT ON {where} EXECUTE FUNCTION no_room()"
        )
    assert_not_ready(node, table, "Postgres has a full or failing disk")
    postgres_store.query("DROP FUNCTION no_room CASCADE")
    assert_recovers(node, table)


def test_postgres_turns_read_only_under_open_connections(own_postgres, start_local):
    node = start_local(database_url=own_postgres.create_database())
    table = node.api.table()
    alter(own_postgres, "default_transaction_read_only", "on")
    assert_not_ready(node, table, "Postgres is read-only")
    assert len(warnings(node)) == 1
    alter(own_postgres, "default_transaction_read_only", "off")
    assert_recovers(node, table)


def test_sqlite_is_locked(start_local):
    store = Store.on_sqlite()
    node = start_local(**store.settings, database_timeout=0.2)
    table = node.api.table()
    with closing(
        sqlite3.connect(store.database_url.removeprefix("sqlite:///"), timeout=60)
    ) as other:
        other.execute("BEGIN IMMEDIATE")
        assert_not_ready(node, table, "SQLite is locked by another program")
    assert_recovers(node, table)


def test_sqlite_has_no_room(start_node):
    node = start_node(access_log="off")
    table = node.api.table()
    soft, hard = resource.prlimit(node.pid, resource.RLIMIT_FSIZE)
    room = (node.folder / "manille.db-wal").stat().st_size + 5000  # for one page, not for a move
    resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (room, hard))
    assert_not_ready(node, table, "SQLite has a full or failing disk")
    resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (soft, hard))
    assert_recovers(node, table)


async def test_a_deadlock_or_a_bad_argument_is_a_fault_of_one_call(postgres_store, caplog):
    database = await open_database(postgres_store.database_url, timeout=60)
    both_hold_one = asyncio.Barrier(2)

    async def lock(first, second):
        async with database.transaction() as tx:
            await tx.write("SELECT pg_advisory_xact_lock($1)", first)
            await both_hold_one.wait()
            await tx.write("SELECT pg_advisory_xact_lock($1)", second)

    ends = await asyncio.gather(lock(1, 2), lock(2, 1), return_exceptions=True)
    assert {type(end) for end in ends} == {type(None), asyncpg.DeadlockDetectedError}
    for arguments in ([], ["text"]):
        with pytest.raises((asyncpg.InterfaceError, asyncpg.DataError)):
            await database.fetch("SELECT $1::integer", *arguments)
    assert caplog.text == ""
    with pytest.raises(Unavailable):
        await database.fetch("SELECT pg_terminate_backend(pg_backend_pid())")
    await database.close()


def test_a_deadlock_in_a_move_is_logged_and_fails_no_other(postgres_store, start_local):
    node = start_local(**postgres_store.settings)
    doomed, *others = tables = [node.api.table() for _ in range(6)]
    postgres_store.query(DISK_FULL.replace("disk_full", "deadlock_detected"))
    postgres_store.query(
        f"""CREATE TRIGGER doomed BEFORE UPDATE OF version ON games
            FOR EACH ROW WHEN (NEW.id = '{doomed.id}') EXECUTE FUNCTION no_room()"""
    )
    answers = at_once(*[lambda t=table: t.act("north", LOOK) for table in tables])
    assert [answer.status_code for answer in answers] == [500] + [200] * len(others)
    assert "DeadlockDetectedError" in node.log
    assert warnings(node) == []
