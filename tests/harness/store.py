"""A fresh database, and the settings that point a node at it."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal, Self

from tests.harness.postgres import Postgres, query
from tests.harness.process import scratch_folder
from tests.harness.redis import Redis


@dataclass(frozen=True)
class Store:
    kind: Literal["sqlite", "postgres"]
    database_url: str
    redis_url: str | None = None

    @classmethod
    def on_sqlite(cls) -> Self:
        return cls("sqlite", f"sqlite:///{scratch_folder('sqlite') / 'manille.db'}")

    @classmethod
    def on_postgres(cls, postgres: Postgres, redis: Redis | None = None) -> Self:
        return cls("postgres", postgres.create_database(), redis.url if redis else None)

    @property
    def settings(self) -> dict[str, Any]:
        """For `Node(**settings)` and `run_manille(..., **settings)`."""
        return {"database_url": self.database_url, "redis_url": self.redis_url}

    def query(self, sql: str, *arguments: object) -> list[tuple[Any, ...]]:
        """Run and commit one statement behind the server's back. Parameters are $1, $2, …"""
        if self.kind == "postgres":
            return query(self.database_url, sql, *arguments)
        named = {str(place): value for place, value in enumerate(arguments, 1)}
        path = self.database_url.removeprefix("sqlite:///")
        with closing(sqlite3.connect(path, timeout=30)) as connection, connection:
            return connection.execute(sql, named).fetchall()
