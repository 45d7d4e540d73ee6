"""Checkpoints of SQLite's write-ahead log, made only under the write lock.

SQLite's own run just after a commit, with no lock. Up to 3.51.2, but for 3.50.7 and 3.44.6, another
process that restarts the log at that instant can make a later checkpoint skip its commits. While we
hold the write lock, nobody can restart it.
"""

import os
import sqlite3
from contextlib import suppress
from time import time_ns

from manille.infra.db.writability import WRITE_PROBE

CHECKPOINT_BYTES = 4 * 1024 * 1024


class Wal:
    """Its methods wait for the disk, so they are for the thread that commits."""

    def __init__(self, path: str, writer: sqlite3.Connection) -> None:
        self._file = f"{os.path.realpath(path)}-wal"
        self._writer = writer
        # A connection cannot checkpoint while it holds the write lock, so a second one does.
        self._checkpointer = sqlite3.connect(
            path, timeout=1, isolation_level=None, check_same_thread=False
        )

    def prepare(self) -> None:
        for connection in (self._writer, self._checkpointer):
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync stops at the disk's cache
        self._writer.execute("PRAGMA wal_autocheckpoint = 0")
        # A restart cuts the file back to this, so a longer one has that much to checkpoint.
        self._writer.execute(f"PRAGMA journal_size_limit = {CHECKPOINT_BYTES}")

    def commit(self) -> None:
        self._writer.commit()
        with suppress(OSError, sqlite3.OperationalError):  # the next commit tries again
            if os.path.getsize(self._file) > CHECKPOINT_BYTES:
                self._checkpoint()

    def empty(self) -> bool:
        """Rid the log of old pages. False if another process was in the way.

        A checkpoint of the kind TRUNCATE would go on without the lock if it could not get it.
        So we make our own, and then a small write, which restarts the log and cuts it short.
        """
        try:
            self._checkpoint()
            self._writer.execute("PRAGMA journal_size_limit = 0")
            self._writer.execute(WRITE_PROBE.replace("$", "?"), (time_ns(), None))
            [(page_size,)] = self._writer.execute("PRAGMA page_size")
            return bool(os.path.getsize(self._file) < 2 * page_size)
        except (OSError, sqlite3.OperationalError):
            return False
        finally:
            self._writer.execute(f"PRAGMA journal_size_limit = {CHECKPOINT_BYTES}")

    def close(self) -> None:
        self._checkpointer.close()

    def _checkpoint(self) -> None:
        self._writer.execute("BEGIN IMMEDIATE")
        try:
            self._checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        finally:
            self._writer.rollback()
