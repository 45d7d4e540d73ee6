"""Numbered migrations, run by whichever node starts first.

Older nodes keep working on a migrated database, so a number that a node does not know is no reason
to stop. A migration that they cannot live with has the line LOCKS_OUT, and then they do not start.

`manille_migrations` records all this. The first release reads `migrations` instead, and stops at
any number but 1, so that table gets only the migrations that lock out.
"""

import secrets
from collections.abc import Awaitable, Callable
from importlib.resources import files

from manille.infra.db.database import Sql, Transaction, Unusable

LOCKS_OUT = "-- Locks out older nodes."
LEDGERS = ("manille_migrations", "migrations")

_COLUMNS = {
    "postgres": """SELECT attname FROM pg_attribute
                   WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped""",
    "sqlite": "SELECT name FROM pragma_table_info($1)",
}


def read_scripts(engine: str) -> dict[int, str]:
    folder = files("manille.infra.db") / "migrations" / engine
    scripts = [file for file in folder.iterdir() if file.name.endswith(".sql")]
    return {int(file.name[:4]): file.read_text("utf-8") for file in scripts}


async def migrate(
    tx: Transaction, engine: str, run_script: Callable[[str], Awaitable[object]]
) -> bytes:
    """Bring the schema up to date, under the caller's lock. Gives the installation's secret.

    A database that is up to date is only read.
    """
    scripts, done = read_scripts(engine), await _applied(tx, engine)
    if unknown := [n for n, locks_out in done.items() if locks_out and n not in scripts]:
        raise Unusable(
            f"The database is at migration {max(unknown)}, but this version of Manille "
            f"knows only up to {max(scripts)}: upgrade Manille"
        )
    if pending := sorted(scripts.keys() - done.keys()):
        if engine == "postgres":
            await _check_may_migrate(tx)
        for number in pending:
            await run_script(scripts[number])
            done[number] = number == 1 or LOCKS_OUT in scripts[number].splitlines()
            if number == 1:
                await tx.write("INSERT INTO installation VALUES ($1, 0, 0)", secrets.token_hex(32))
        await _record(tx, engine, done)
    [(secret,)] = await tx.fetch("SELECT secret FROM installation")
    return bytes.fromhex(secret)


async def _applied(sql: Sql, engine: str) -> dict[int, bool]:
    """For each migration that has been run, whether it locks out the nodes that lack it."""
    done: dict[int, bool] = {}
    if await _columns(sql, engine, "manille_migrations"):
        rows = await sql.fetch("SELECT number, locks_out FROM manille_migrations")
        done |= {number: bool(locks_out) for number, locks_out in rows}
    if await _has_first_ledger(sql, engine):
        done |= {number: True for (number,) in await sql.fetch("SELECT number FROM migrations")}
    return done


async def _record(tx: Transaction, engine: str, done: dict[int, bool]) -> None:
    await tx.write(
        """CREATE TABLE IF NOT EXISTS manille_migrations (
               number integer PRIMARY KEY, locks_out boolean NOT NULL)"""
    )
    await tx.write_many(
        "INSERT INTO manille_migrations VALUES ($1, $2) ON CONFLICT DO NOTHING", list(done.items())
    )
    await tx.write("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)")
    if await _has_first_ledger(tx, engine):
        await tx.write_many(
            "INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING",
            [(number,) for number, locks_out in done.items() if locks_out],
        )


async def _has_first_ledger(sql: Sql, engine: str) -> bool:
    """Other tools also call a table `migrations`, and theirs is left alone."""
    return await _columns(sql, engine, "migrations") == ["number"]


async def _columns(sql: Sql, engine: str, table: str) -> list[str]:
    return [name for (name,) in await sql.fetch(_COLUMNS[engine], table)]


async def _check_may_migrate(sql: Sql) -> None:
    [(role, schema, may_create, owns)] = await sql.fetch(
        """SELECT current_user, current_schema(), has_schema_privilege(current_schema(), 'CREATE'),
                  (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class
                   WHERE oid = to_regclass('installation'))"""
    )
    if schema is None:
        raise Unusable(f"The role {role} has no schema to use: check its search_path")
    if not may_create or owns is False:
        lack = "does not own its tables" if may_create else f"may not create tables in {schema}"
        raise Unusable(
            f"The database needs migrating, and the role {role} {lack}: "
            "run `manille migrate` once as the schema's owner"
        )
