"""Telling an app's backend where its players sit in a new round."""

from typing import Literal

import msgspec
from msgspec import Struct

from manille.domain.seats import Seat
from manille.domain.times import format_time
from manille.domain.tournaments.chain import TournamentSnapshot
from manille.infra.db.rows import NoticeRow
from manille.infra.stores.events import key_of

ROUND_DRAWN: Literal["tournament.round_drawn"] = "tournament.round_drawn"


class RoundNoticeData(Struct, kw_only=True, omit_defaults=True):
    """One player's place in a new round. Someone who sits out has no table."""

    tournament: str
    round: int
    player: str
    entrant: str
    external_id: str | None = None
    table: int | None = None
    seat: Seat | None = None
    game: str | None = None


def round_notices(snapshot: TournamentSnapshot, app: str) -> list[NoticeRow]:
    """One for each player in the round that was just drawn."""
    state, round = snapshot.state, snapshot.state.rounds[-1]
    places: dict[str, dict[str, object]] = {id: {} for id in round.sitting_out}
    for match in round.matches[:: state.legs]:
        for seat, id in match.seats.items():
            places[id] = {"table": match.table, "seat": seat, "game": match.game}
    rows = []
    for id, place in places.items():
        if (entrant := state.entrants.get(id)) and entrant.player:
            data = RoundNoticeData(
                tournament=snapshot.id, round=round.number, player=entrant.player, entrant=id
            )
            notice = {
                "type": ROUND_DRAWN,
                "timestamp": format_time(snapshot.at),
                "data": msgspec.structs.replace(data, **place),
            }
            rows.append(
                NoticeRow(
                    game_key=key_of(snapshot.id),
                    app_id=app,
                    id=f"{snapshot.id}_{snapshot.version}_{id}_{snapshot.hash[:8]}",
                    type=ROUND_DRAWN,
                    payload=msgspec.json.encode(notice).decode(),
                    at=snapshot.at,
                )
            )
    return rows
