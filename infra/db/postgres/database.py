"""Postgres, through asyncpg."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import asyncpg

from manille.infra.db.appends import Append
from manille.infra.db.database import Row, Transaction, Unusable
from manille.infra.db.postgres.append import append_statement
from manille.infra.db.postgres.health import Health
from manille.infra.db.postgres.pool import Pool
from manille.infra.db.schema import migrate

log = logging.getLogger("manille")

_MIGRATION_LOCK = 0x6D616E696C6C65
_CONNECT_SECONDS = 5

_OUTAGES = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.PostgresSystemError,
    asyncpg.TransactionRollbackError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.LockNotAvailableError,
)

# Every query here has an index and one good plan. Without these, a plan made while a table was
# tiny is kept as it grows, and a lone append is planned afresh each time.
_PLANNER = "SET enable_seqscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan"

# Transaction ids start anew after a dump and restore, so the feed then starts a new epoch.
# A restore shows in that the row's own transaction id, xmin, is no longer the one stored in it.
# The epoch comes from the clock, or two restores of one dump would get the same.
_CHECK_EPOCH = """
UPDATE installation
SET feed_epoch = greatest(feed_epoch + 1, extract(epoch FROM now() - '2026-01-01Z')::integer),
    feed_xid = pg_current_xact_id()::text::bigint
WHERE feed_xid % 4294967296 <> xmin::text::bigint"""


class _Transaction:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def fetch(self, sql: str, *args: object) -> Sequence[Row]:
        rows: Sequence[Row] = await self._connection.fetch(sql, *args)
        return rows

    write = fetch

    async def write_many(self, sql: str, rows: Sequence[Row]) -> None:
        await self._connection.executemany(sql, rows)

    async def append(self, batch: Sequence[Append]) -> set[int]:
        sql, args = append_statement(batch)
        try:
            return set(await self._connection.fetchval(sql, *args))
        except asyncpg.UniqueViolationError as error:
            # Another node took one of the idempotency keys this instant. Nothing was written.
            if error.as_dict().get("table_name") != "idempotency":
                raise
            return set()


class Postgres:
    lanes = 2
    feed_horizon = """(feed.epoch, feed.txid) < ((SELECT feed_epoch FROM installation),
        (SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint))"""

    def __init__(self, pool: Pool, secret: bytes, timeout: float | None, health: Health) -> None:
        self.secret = secret
        self._pool = pool
        self._timeout = timeout
        self._health = health

    async def fetch(self, sql: str, *args: object) -> Sequence[Row]:
        async with self._connection() as connection:
            return await _Transaction(connection).fetch(sql, *args)

    write = fetch

    async def append(self, batch: Sequence[Append]) -> set[int]:
        async with self._connection() as connection:
            return await _Transaction(connection).append(batch)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        # A node that freezes in a transaction must not keep its locks.
        limit = "; SET LOCAL idle_in_transaction_session_timeout = '10s'" if self._timeout else ""
        async with self._connection() as connection:
            await connection.execute("BEGIN ISOLATION LEVEL READ COMMITTED" + limit)
            try:
                yield _Transaction(connection)
            except _OUTAGES:
                raise
            except Exception:
                await connection.execute("ROLLBACK")
                raise
            await connection.execute("COMMIT")

    async def close(self) -> None:
        self._pool.close()

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Any]:
        connection, health, reusable = None, self._health, True
        probing = health.silent and await health.begin_probe()
        answers = health.answers
        try:
            async with asyncio.timeout(self._timeout):
                try:
                    connection = await self._pool.acquire()
                except asyncpg.PostgresError as error:
                    raise health.failed(error, answers) from error
                yield connection
            health.answered()
        except asyncio.CancelledError:
            reusable = False
            raise
        except _OUTAGES as error:
            reusable = False
            raise health.failed(error, answers) from error
        finally:
            if probing:
                health.end_probe()
            if connection is not None:
                self._pool.release(connection, reusable=reusable)


async def open_postgres(url: str, size: int, prepare: bool, timeout: float | None) -> Postgres:
    options: dict[str, Any] = {
        "timeout": _CONNECT_SECONDS,
        "statement_cache_size": 256 if prepare else 0,
        "max_cached_statement_lifetime": 0,
        "server_settings": {"application_name": "manille"},
    }
    try:
        secret = await _prepare_database(await asyncpg.connect(url, **options))
    except (*_OUTAGES, asyncpg.PostgresError, ValueError, OverflowError) as error:
        raise Unusable(_explain(url, error)) from None
    health = Health(logged=timeout is not None)  # a command says in its own words why it stops
    # Behind a pooler, a session's settings would go to whichever client came next.
    settings = _session_settings(timeout) if prepare else ""
    pool = Pool(size, partial(_connect, url, options, settings, health))
    return Postgres(pool, secret, timeout, health)


async def _prepare_database(connection: Any) -> bytes:
    try:
        [(version, encoding, read_only, fsync, synchronous)] = await connection.fetch(
            """SELECT current_setting('server_version_num')::int,
                      current_setting('server_encoding'), current_setting('transaction_read_only'),
                      current_setting('fsync'), current_setting('synchronous_commit')"""
        )
        if version < 130000:
            raise Unusable("Manille needs Postgres 13 or later")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise Unusable(f"The Postgres database is encoded in {encoding}: Manille needs UTF8")
        if read_only == "on":
            raise Unusable("The Postgres database is read-only: give Manille the primary")
        if "off" in (fsync, synchronous):
            log.warning("Postgres has fsync or synchronous_commit off: a crash can lose moves")
        async with connection.transaction(isolation="read_committed"):
            await connection.execute(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            return await migrate(_Transaction(connection), "postgres", connection.execute)
    finally:
        await connection.close()


def _session_settings(timeout: float | None) -> str:
    # Postgres does not notice that we gave up while it waits for a lock, and would keep the
    # connection until it had none left.
    lock_ms = min(int(timeout * 1000) + 1000, 2**31 - 1) if timeout else 0
    return (
        f"{_PLANNER}; SET lock_timeout = {lock_ms}; "
        "SET default_transaction_isolation = 'read committed'"
    )


async def _connect(url: str, options: dict[str, Any], settings: str, health: Health) -> Any:
    connection = await asyncpg.connect(url, **options)
    try:
        await connection.execute(f"{_CHECK_EPOCH}; {settings}")
        if not settings:
            await _learn_array_types(connection)
    except BaseException:
        connection.terminate()
        raise
    health.connections.add(connection)
    return connection


async def _learn_array_types(connection: Any) -> None:
    """asyncpg turns JIT off to look them up. Through a pooler, that holds only in a transaction.

    With JIT on, the look-up takes seconds, and the first move on each connection could time out.
    """
    await connection.execute("BEGIN")
    kinds = ("bigint", "integer", "boolean", "head_move", "new_event")
    await connection.fetch("SELECT " + ", ".join(f"'{{}}'::{kind}[]" for kind in kinds))
    await connection.execute("ROLLBACK")


def _explain(url: str, error: Exception) -> str:
    """One line. A malformed URL can put part of a password anywhere, so it is never quoted."""
    try:
        parts = urlsplit(url)
        place = f"{parts.hostname or 'the local socket'}:{parts.port or 5432}{parts.path}"
    except ValueError:
        parts = None
    if not parts or isinstance(error, ValueError) or url.count("@") != parts.netloc.count("@"):
        return "The Postgres database URL is malformed: percent-encode any @ : / ? # in a password"
    reason = (str(error) or "no answer in time").splitlines()[0]
    for password in (parts.password, dict(parse_qsl(parts.query)).get("password")):
        if password:
            reason = re.sub(rf"(?<!\w){re.escape(unquote(password))}(?!\w)", "***", reason)
    return f"Cannot use the Postgres database at {place}: {reason}"
