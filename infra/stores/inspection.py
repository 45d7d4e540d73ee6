"""Looking at a database before it is opened, since opening one creates it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import asyncpg

from manille.infra.db.connect import SQLITE
from manille.infra.db.database import Unusable
from manille.infra.db.postgres.primary import CONNECT_ERRORS, NoPrimary, Primary
from manille.infra.db.postgres.url import read_url

# What an engine raises over a damaged file or a schema that someone changed.
DAMAGE = (sqlite3.DatabaseError, asyncpg.PostgresError)

_CONNECT_SECONDS = 5


def is_not_text(error: Exception) -> bool:
    """Whether a query met text that is not UTF-8, which only an edited SQLite file can hold."""
    return isinstance(error, DAMAGE) and "decode" in str(error)


def connect_to_file(path: str, timeout: float) -> sqlite3.Connection:
    """Never creates the file."""
    uri = f"{Path(path).absolute().as_uri()}?mode=rw"
    return sqlite3.connect(uri, timeout=timeout, isolation_level=None, uri=True)


async def check_installed(url: str) -> None:
    """Raise Unusable where there is no installation. Other faults show on opening."""
    advice = "check MANILLE_DATABASE_URL"
    if url.startswith(SQLITE):
        path = url.removeprefix(SQLITE)
        if not os.path.exists(path):
            raise Unusable(f"There is no database at {os.path.abspath(path)}: {advice}")
        with suppress(sqlite3.Error), closing(connect_to_file(path, _CONNECT_SECONDS)) as file:
            if not file.execute("PRAGMA table_info(installation)").fetchall():
                raise Unusable(f"{path} is not a Manille database: {advice}")
        return
    with suppress(NoPrimary, *CONNECT_ERRORS):
        connection = await Primary(read_url(url), only_reads=True, statement_cache_size=0).connect()
        try:
            if await connection.fetchval("SELECT to_regclass('installation') IS NULL"):
                raise Unusable(f"This Postgres database holds no Manille installation: {advice}")
        finally:
            await connection.close()


def moved_at(url: str) -> int | None:
    """When this SQLite database was left behind by a move, if it was."""
    if url.startswith(SQLITE):
        path = url.removeprefix(SQLITE)
        with suppress(sqlite3.Error), closing(connect_to_file(path, 1)) as file:
            [(at,)] = file.execute("SELECT max(at) FROM moved")
            return None if at is None else int(at)
    return None
