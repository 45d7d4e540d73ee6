"""Finding the host that takes writes.

asyncpg tries a URL's hosts in turn under one time limit, so a silent one hides all that follow.
"""

import asyncio
from typing import Any

import asyncpg

from manille.infra.db.postgres.url import Host, PostgresUrl

_HEAD_START_SECONDS = 0.25  # that a host gets before the next is tried beside it
CONNECT_ERRORS = (
    OSError,
    ValueError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)


class NoPrimary(Exception):
    """The message is one line, with no password."""

    def __init__(self, reason: str, *, read_only: bool) -> None:
        super().__init__(reason)
        self.read_only = read_only  # a host answered, but would only read


class _ReadOnly(Exception):
    pass


class Primary:
    """With `only_reads`, a standby will do if there is no primary. `options` go to asyncpg."""

    def __init__(self, url: PostgresUrl, *, only_reads: bool = False, **options: Any) -> None:
        self._url = url
        self._hosts = list(url.hosts)  # the last one that served comes first
        self._only_reads = only_reads
        self._options = url.options | options
        self._unwanted: set[asyncio.Task[Any]] = set()

    async def connect(self) -> Any:
        try:
            return await self._first_to_answer(must_write=True)
        except NoPrimary as error:
            if not (self._only_reads and error.read_only):
                raise
        return await self._first_to_answer(must_write=False)

    async def _first_to_answer(self, *, must_write: bool) -> Any:
        untried, failures = list(self._hosts), dict[Host, BaseException]()
        attempts: dict[asyncio.Task[Any], Host] = {}
        try:
            while untried or attempts:
                if untried:
                    host = untried.pop(0)
                    attempts[asyncio.create_task(self._connect_to(host, must_write))] = host
                ended, _ = await asyncio.wait(
                    attempts,
                    timeout=_HEAD_START_SECONDS if untried else None,
                    return_when=asyncio.FIRST_COMPLETED,
                )
                for attempt in ended:
                    host = attempts.pop(attempt)
                    try:
                        connection = attempt.result()
                    except (_ReadOnly, *CONNECT_ERRORS) as error:
                        failures[host] = error
                    else:
                        self._hosts.sort(key=host.__ne__)
                        return connection
        finally:
            # They end within their own time limit. Cancelled as it opens its socket, asyncpg leaves
            # an exception behind, which asyncio logs as an error.
            for attempt in attempts:
                self._unwanted.add(attempt)
                attempt.add_done_callback(self._discard)
        reasons = [
            (f"{host}: " if len(failures) > 1 else "") + self._url.reason(error)
            for host, error in failures.items()
        ]
        read_only = any(isinstance(error, _ReadOnly) for error in failures.values())
        raise NoPrimary("; ".join(reasons), read_only=read_only)

    async def _connect_to(self, host: Host, must_write: bool) -> Any:
        connection = await asyncpg.connect(host=host.name, port=host.port, **self._options)
        try:
            async with asyncio.timeout(self._options["timeout"]):
                read_only = await connection.fetchval("SHOW transaction_read_only")
            if read_only == "on" and must_write:
                raise _ReadOnly("it is read-only: give Manille the primary")
        except BaseException:
            connection.terminate()
            raise
        return connection

    def _discard(self, attempt: asyncio.Task[Any]) -> None:
        self._unwanted.discard(attempt)
        if not attempt.cancelled() and not attempt.exception():
            attempt.result().terminate()
