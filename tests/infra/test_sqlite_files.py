"""What is in SQLite's files, and when."""

import asyncio
import random
import sqlite3
from contextlib import closing

import pytest

from manille.infra.db.connect import open_database
from manille.infra.db.sqlite.wal import CHECKPOINT_BYTES
from manille.infra.db.writability import WRITE_PROBE
from manille.infra.stores import players
from tests.harness import ok


def bytes_in(folder):
    return b"".join(file.read_bytes() for file in folder.glob("manille.db*"))


@pytest.fixture
def connections(monkeypatch):
    """Those that are made, in a SQLite that was built to leave deleted data where it is."""
    made, connect = [], sqlite3.connect

    def noting(*arguments, **options):
        made.append(connect(*arguments, **options))
        made[-1].execute("PRAGMA secure_delete = OFF")
        return made[-1]

    monkeypatch.setattr(sqlite3, "connect", noting)
    return made


async def test_checkpoints_are_made_under_the_write_lock_and_keep_the_log_short(
    tmp_path, connections
):
    database = await open_database(f"sqlite:///{tmp_path}/manille.db")
    writer, locked = connections[0], []
    for connection in connections:
        connection.set_trace_callback(
            lambda sql: "wal_checkpoint" in sql and locked.append(writer.in_transaction)
        )
    assert writer.execute("PRAGMA wal_autocheckpoint").fetchall() == [(0,)]
    assert writer.execute("PRAGMA fullfsync").fetchall() == [(1,)]
    for step in range(14):
        await database.write(WRITE_PROBE, step, bytes([step]) * (CHECKPOINT_BYTES // 4))
        assert (tmp_path / "manille.db-wal").stat().st_size < 2 * CHECKPOINT_BYTES
    assert len(locked) > 1
    assert all(locked)
    await database.close()


async def test_erased_names_are_in_no_file(tmp_path, connections):
    database, dice = await open_database(f"sqlite:///{tmp_path}/manille.db"), random.Random(1)
    names = {dice.randbytes(12).hex(): f"Name{n}-" + "x" * dice.randrange(30) for n in range(1600)}
    async with database.transaction() as tx:
        for id, name in names.items():
            await tx.write(
                "INSERT INTO players (id, name, external_id, created_at) VALUES ($1, $2, $2, 0)",
                id,
                name,
            )
    erased = dice.sample(list(names), 800)
    async with database.transaction() as tx:
        for id in erased:
            await players.erase(tx, id, 1)
    await database.scrub()
    stored = bytes_in(tmp_path)
    assert {id for id, name in names.items() if name.encode() not in stored} == set(erased)
    await database.close()


async def test_a_reader_that_holds_the_log_only_puts_the_scrub_off(tmp_path):
    database = await open_database(f"sqlite:///{tmp_path}/manille.db")
    await database.write(WRITE_PROBE, 1, b"Rumpelstiltskin")
    with closing(sqlite3.connect(tmp_path / "manille.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM write_probe").fetchall()
        await database.write(WRITE_PROBE, 2, None)
        await asyncio.wait_for(database.scrub(), 60)
        assert b"Rumpelstiltskin" in bytes_in(tmp_path)
    await database.watch()
    assert b"Rumpelstiltskin" not in bytes_in(tmp_path)
    await database.close()


def test_a_name_is_gone_when_the_erasure_answers(start_local):
    node = start_local()
    player = node.api.sign_up("Rumpelstiltskin")
    assert b"Rumpelstiltskin" in bytes_in(node.folder)
    ok(node.api.delete("/v1/players/me", player), 204)
    assert b"Rumpelstiltskin" not in bytes_in(node.folder)
