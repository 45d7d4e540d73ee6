"""Postgres with a streaming standby, and Redis with a replica and a Sentinel."""

from contextlib import suppress
from typing import Self

import redis

from tests.harness.postgres import Postgres, query
from tests.harness.process import HOST, Process, free_port, program, scratch_folder, wait_until
from tests.harness.redis import Redis


def alter(server: Postgres, setting: str, value: str) -> None:
    url = server.url() + "?default_transaction_read_only=off"
    query(url, f"ALTER SYSTEM SET {setting} = '{value}'")
    query(url, "SELECT pg_reload_conf()")
    wait_until(lambda: query(server.url(), f"SHOW {setting}") == [(value,)], setting)


class PostgresPair:
    """The standby is synchronous, unless it has been told to fall behind."""

    def __enter__(self) -> Self:
        self.primary = Postgres().start()
        self._add_standby(free_port())
        return self

    def __exit__(self, *_: object) -> None:
        self.standby.__exit__()
        self.primary.__exit__()

    def with_both_hosts(self, url: str) -> str:
        return url.replace(
            f"{HOST}:{self.primary.port}", f"{HOST}:{self.primary.port},{HOST}:{self.standby.port}"
        )

    def fall_behind(self) -> None:
        """The standby gets nothing from now on, and commits no longer wait for it."""
        alter(self.standby, "primary_conninfo", "")
        wait_until(lambda: not self._replication(), "the standby to let go")
        alter(self.primary, "synchronous_standby_names", "")

    def promote(self) -> None:
        """Kill or freeze the primary first. The two then swap their names."""
        assert query(self.standby.url(), "SELECT pg_promote()") == [(True,)]
        self.primary, self.standby = self.standby, self.primary

    def rejoin(self) -> None:
        """The old primary comes back at its address, as a standby."""
        self.standby.kill()
        self._add_standby(self.standby.port)

    def _add_standby(self, port: int) -> None:
        self.standby = Postgres(
            standby_of=self.primary, port=port, wal_retrieve_retry_interval="100ms"
        ).start()
        alter(self.primary, "synchronous_standby_names", "*")
        wait_until(lambda: self._replication() == [("sync",)], "the standby to catch up")

    def _replication(self) -> list[tuple[str]]:
        return query(self.primary.url(), "SELECT sync_state FROM pg_stat_replication")


class RedisPair:
    """`url` leads through the Sentinel."""

    def __init__(self, password: str = "") -> None:
        self._password = password

    def __enter__(self) -> Self:
        self.primary = Redis(repl_diskless_sync_delay=0).start()
        self.replica = Redis(repl_diskless_sync_delay=0).start()
        self._replicate()
        folder, port = scratch_folder("sentinel"), free_port()
        (folder / "sentinel.conf").write_text(
            f'bind {HOST}\nport {port}\nrequirepass "{self._password}"\n'
            f"sentinel monitor cache {HOST} {self.primary.port} 1\n"
            "sentinel down-after-milliseconds cache 1500\nsentinel failover-timeout cache 2000\n"
        )
        command = [program("redis-server"), "sentinel.conf", "--sentinel"]
        self.sentinel = Process(command, port, folder).start()
        self.url = f"redis+sentinel://{HOST}:{port}/cache"
        wait_until(lambda: self.ask_sentinel("REPLICAS"), "Sentinel to find the replica")
        return self

    def __exit__(self, *_: object) -> None:
        for server in (self.sentinel, self.primary, self.replica):
            server.kill()

    def ask_sentinel(self, command: str) -> list[bytes] | None:
        password = self._password or None
        with (
            redis.Redis(HOST, self.sentinel.port, password=password, protocol=2) as client,
            suppress(redis.ResponseError),  # such as that a failover is under way
        ):
            return client.execute_command("SENTINEL", command, "cache")
        return None

    def wait_for_promotion(self) -> None:
        """Until Sentinel names the replica. The two then swap their names."""
        wait_until(lambda: self._named() is self.replica, "Sentinel to promote the replica")
        self.primary, self.replica = self.replica, self.primary

    def rejoin(self) -> None:
        self.replica.start()
        self._replicate()

    def _named(self) -> Redis:
        _, port = self.ask_sentinel("GET-MASTER-ADDR-BY-NAME")
        return self.primary if int(port) == self.primary.port else self.replica

    def _replicate(self) -> None:
        with self.replica.client() as client:
            client.replicaof(HOST, self.primary.port)
            wait_until(lambda: client.info().get("master_link_status") == "up", "the replica")
