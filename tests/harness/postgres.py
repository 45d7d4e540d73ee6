"""A Postgres cluster of our own, as durable as a real one."""

import asyncio
import os
import pwd
import secrets
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import asyncpg

from tests.harness.process import HOST, Process, free_port, program, scratch_folder


def postgres_program(name: str) -> str:
    """Such as `pg_dump`. Debian keeps the server's programs off the PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return program(name, *versions)


class Postgres(Process):
    """Keyword arguments are server settings, such as `shared_buffers="1GB"`."""

    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    def __init__(
        self, *, standby_of: "Postgres | None" = None, port: int = 0, **settings: object
    ) -> None:
        if standby_of:
            options = ["-d", standby_of.url(), "-D", "data", "-R", "-c", "fast", "--no-sync"]
            folder = _folder_made_by(postgres_program("pg_basebackup"), *options)
        else:
            folder = _folder_made_by("cp", "-Rp", _template() / "data", "data")
        port = port or free_port()
        ours = {"listen_addresses": HOST, "port": port, "unix_socket_directories": ""}
        settings = ours | {"fsync": "on", "max_connections": 300} | settings
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [postgres_program("postgres"), "-D", "data", *options]
        super().__init__(command, port, folder, _environment(), **_owner())

    def __exit__(self, *_: object) -> None:
        self.stop_signal = signal.SIGQUIT  # no checkpoint for data that is thrown away
        self.stop()

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://manille@{HOST}:{self.port}/{database}"

    def create_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"manille_{secrets.token_hex(6)}"
        query(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        query(self.url(), f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} (FORCE)")

    def ready(self) -> bool:
        try:
            return super().ready() and bool(query(self.url(), "SELECT 1"))
        except (OSError, asyncpg.PostgresError):
            return False


def query(url: str, sql: str, *arguments: object) -> list[tuple[Any, ...]]:
    """Run one statement on a connection of its own. Works inside an event loop too."""

    async def run() -> list[tuple[Any, ...]]:
        connection = await asyncpg.connect(url, ssl=False)
        try:
            return [tuple(row) for row in await connection.fetch(sql, *arguments)]
        finally:
            await connection.close()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


@cache
def _template() -> Path:
    """Copying a new cluster is much quicker than making one."""
    options = ["-D", "data", "-U", "manille", "-A", "trust", "-E", "UTF8", "--no-sync"]
    return _folder_made_by(postgres_program("initdb"), *options)


def _folder_made_by(*command: str | Path) -> Path:
    folder, owner = scratch_folder("postgres"), _owner()
    if owner:
        os.chown(folder, owner["user"], owner["group"])
    made = subprocess.run(command, cwd=folder, env=_environment(), capture_output=True, **owner)
    if made.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{made.stderr.decode()}")
    return folder


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    return inherited | {"LC_ALL": "C"}


def _owner() -> dict[str, Any]:
    """Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
