"""A Postgres cluster of our own, as durable as a real one."""

import asyncio
import os
import pwd
import secrets
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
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

    def __init__(self, **settings: object) -> None:
        folder, port, owner = scratch_folder("postgres"), free_port(), _owner()
        if owner:
            os.chown(folder, owner["user"], owner["group"])
        env = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        env["LC_ALL"] = "C"
        initdb = [postgres_program("initdb"), "-D", "data", "-U", "manille", "-A", "trust"]
        initdb += ["-E", "UTF8", "--no-sync"]
        made = subprocess.run(initdb, cwd=folder, env=env, capture_output=True, **owner)
        if made.returncode:
            raise RuntimeError(f"initdb failed:\n{made.stderr.decode()}")
        ours = {"listen_addresses": HOST, "port": port, "unix_socket_directories": ""}
        settings = ours | {"fsync": "on", "max_connections": 300} | settings
        options = [f"--{name}={value}" for name, value in settings.items()]
        command = [postgres_program("postgres"), "-D", "data", *options]
        super().__init__(command, port, folder, env, **owner)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://manille@{HOST}:{self.port}/{database}"

    def create_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"manille_{secrets.token_hex(6)}"
        query(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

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


def _owner() -> dict[str, Any]:
    """Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
