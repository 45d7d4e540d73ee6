"""Numbered migrations, run by whichever node starts first."""

import secrets
from collections.abc import Awaitable, Callable
from importlib.resources import files

from manille.infra.db.database import Transaction, Unusable


async def migrate(
    tx: Transaction, engine: str, run_script: Callable[[str], Awaitable[object]]
) -> bytes:
    """Bring the schema up to date, under the caller's lock. Gives the installation's secret."""
    await tx.write("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)")
    done = {number for (number,) in await tx.fetch("SELECT number FROM migrations")}
    folder = files("manille.infra.db") / "migrations" / engine
    scripts = {int(f.name[:4]): f for f in folder.iterdir() if f.name.endswith(".sql")}
    if done - scripts.keys():
        raise Unusable(
            f"The database is at migration {max(done)}, but this version of Manille "
            f"knows only up to {max(scripts)}: upgrade Manille"
        )
    for number in sorted(scripts.keys() - done):
        await run_script(scripts[number].read_text("utf-8"))
        await tx.write("INSERT INTO migrations VALUES ($1)", number)
    if not done:
        await tx.write("INSERT INTO installation VALUES ($1, 0, 0)", secrets.token_hex(32))
    [(secret,)] = await tx.fetch("SELECT secret FROM installation")
    return bytes.fromhex(secret)
