"""The installation as a whole."""

from manille.infra.db.database import Sql


async def ping(database: Sql) -> None:
    """Raise Unavailable unless the database answers."""
    await database.fetch("SELECT 1 FROM installation")
