"""What players report of each other."""

from typing import Literal, NamedTuple

from manille.infra.db.database import Sql, first

ReportReason = Literal["cheating", "stalling", "offensive_name", "harassment", "other"]

_COLUMNS = "id, reporter, player_id, game_id, reason, player_app, game_app, created_at"


class StoredReport(NamedTuple):
    id: str
    reporter: str | None
    player: str
    game: str
    reason: ReportReason
    player_app: str | None
    game_app: str | None
    created_at: int


async def insert_report(sql: Sql, report: StoredReport) -> None:
    await sql.write(
        f"INSERT INTO reports ({_COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", *report
    )


async def find_same(sql: Sql, report: StoredReport) -> StoredReport | None:
    rows = await sql.fetch(
        f"""SELECT {_COLUMNS} FROM reports
            WHERE reporter = $1 AND player_id = $2 AND game_id = $3 AND reason = $4""",
        report.reporter,
        report.player,
        report.game,
        report.reason,
    )
    return first(StoredReport, rows)


async def times_since(sql: Sql, reporter: str, since: int) -> list[int]:
    """Oldest first."""
    rows = await sql.fetch(
        "SELECT created_at FROM reports WHERE reporter = $1 AND created_at > $2 ORDER BY 1",
        reporter,
        since,
    )
    return [at for (at,) in rows]


async def list_reports(
    sql: Sql, app: str, player: str | None, before: tuple[int, str], limit: int
) -> list[StoredReport]:
    """Those about the app's players or made at its games, newest first."""
    newest = "ORDER BY created_at DESC, id DESC LIMIT $4"
    about = "AND player_id = $5" if player else ""
    # Two queries rather than an OR, so that each reads its index in order.
    of_players, at_games = (
        f"""SELECT * FROM (SELECT {_COLUMNS} FROM reports
                           WHERE {column} = $1 AND (created_at, id) < ($2, $3) {about} {newest})
            AS by_{column}"""
        for column in ("player_app", "game_app")
    )
    rows = await sql.fetch(
        f"{of_players} UNION {at_games} {newest}", app, *before, limit, *filter(None, [player])
    )
    return [StoredReport(*row) for row in rows]


async def latest(sql: Sql, player: str | None, limit: int) -> list[StoredReport]:
    """Of all apps and none, newest first."""
    rows = await sql.fetch(
        f"""SELECT {_COLUMNS} FROM reports WHERE $1 IN ('', player_id)
            ORDER BY created_at DESC, id DESC LIMIT $2""",
        player or "",
        limit,
    )
    return [StoredReport(*row) for row in rows]
