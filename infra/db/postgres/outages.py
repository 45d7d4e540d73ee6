"""Telling an outage of Postgres, which passes and gets 503, from a fault in one request."""

from typing import Any

import asyncpg

from manille.infra.db.postgres.primary import NoPrimary
from manille.infra.db.writability import FULL, READ_ONLY

SILENT = "does not answer"
SLOW = "is slow"
NO_STANDBY = "waits for a synchronous standby"

# The first that fits.
_CAUSES = {
    asyncpg.DiskFullError: FULL,
    asyncpg.ReadOnlySQLTransactionError: READ_ONLY,
    asyncpg.InsufficientResourcesError: "is short of resources",
    asyncpg.LockNotAvailableError: SLOW,
    asyncpg.IdleInTransactionSessionTimeoutError: SLOW,
    asyncpg.PostgresConnectionError: SILENT,
    asyncpg.OperatorInterventionError: SILENT,
    asyncpg.PostgresSystemError: FULL,
    asyncpg.InternalClientError: SILENT,  # the server said goodbye on an idle connection
    OSError: SILENT,
}


def cause_of(error: Exception, connection: Any) -> str | None:
    """What the log says of Postgres. None for a fault, such as a deadlock or a bad argument."""
    if isinstance(error, NoPrimary):
        return READ_ONLY if error.read_only else SILENT
    for kind, cause in _CAUSES.items():
        if isinstance(error, kind):
            return cause
    from_driver = isinstance(error, asyncpg.InterfaceError | asyncpg.PostgresError)
    return SILENT if from_driver and (connection is None or connection.is_closed()) else None


def detail_of(error: Exception) -> str:
    """A server's own text can quote a row, so only its kind is given."""
    return str(error) if isinstance(error, NoPrimary) else type(error).__name__
