"""The outbox: the feed rows and webhook bodies that are committed with an app's events.

A notice is the body of a webhook. It holds no card and no name.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from manille.domain.chain import Stream
from manille.domain.events import (
    Attendance,
    BotTookOver,
    DealScored,
    Dealt,
    EndReason,
    Event,
    Looked,
)
from manille.domain.game import Game
from manille.domain.seats import ByTeam, Seat, Team
from manille.domain.times import format_time
from manille.infra.db.appends import FEED, NOTICES, Rows
from manille.infra.db.rows import FeedRow, NoticeRow
from manille.service.games.timing import deadline

NoticeType = Literal["game.your_turn", "game.started", "game.deal_scored", "game.ended"]


class NoticeData(Struct, kw_only=True, omit_defaults=True):
    """The game as it stood. `players` are those seated; the rest is given where it applies.

    `external_id` is that of `player`, if they are the app's own. It is added only on sending.
    """

    game: str
    version: int
    players: dict[Seat, str]
    score: ByTeam
    player: str | None = None
    external_id: str | None = None
    seat: Seat | None = None
    deadline: str | None = None
    deal: int | None = None
    awarded: ByTeam | None = None
    winner: Team | None = None
    reason: EndReason | None = None
    metadata: dict[str, str] | None = None


class Notice(Struct):
    """The body of a webhook delivery."""

    type: NoticeType
    timestamp: str
    data: NoticeData


def rows_for_app(key: int, after: Stream, events: Sequence[Event]) -> Rows:
    app, last = after.game.created.app, after.version
    assert app, "only the games of an app have an outbox"
    return {
        FEED: [FeedRow(key, version, app) for version in range(last - len(events) + 1, last + 1)],
        NOTICES: [
            NoticeRow(
                game_key=key,
                app_id=app,
                # After a failover, another move can get this version. It is not a repeat.
                id=f"{after.id}_{last}_{notice.type.removeprefix('game.')}_{after.hash[:8]}",
                type=notice.type,
                payload=msgspec.json.encode(notice).decode(),
                at=after.at,
            )
            for notice in notices_for(after, events)
        ],
    }


def notices_for(after: Stream, events: Sequence[Event]) -> list[Notice]:
    """The notices of one append, which added `events` and left the game at `after`."""
    at = format_time(after.at)
    return [Notice(kind, at, data) for kind, data in _notices(after, events)]


def _is_news(game: Game, events: Sequence[Event]) -> bool:
    """Whether these events hand the turn to a player who has to take it themselves."""
    same_turn = all(isinstance(event, Looked | BotTookOver | Attendance) for event in events)
    return not same_turn and game.turn not in game.away


def _notices(after: Stream, events: Sequence[Event]) -> Iterator[tuple[NoticeType, NoticeData]]:
    game, replace = after.game, msgspec.structs.replace
    if game.created.origin != "played":
        return
    players = {seat: who.player for seat, who in game.seats.items() if who.player}
    data = NoticeData(game=after.id, version=game.version, players=players, score=game.score)
    for event in events:
        if isinstance(event, Dealt) and event.deal == 1:
            yield "game.started", data
        elif isinstance(event, DealScored):
            yield "game.deal_scored", replace(data, deal=event.deal, awarded=event.awarded)
    if game.ended:
        yield "game.ended", replace(data, winner=game.ended.winner, reason=game.ended.reason)
    elif game.turn in players and _is_news(game, events):
        due = deadline(after)
        turn = replace(data, player=players[game.turn], seat=game.turn, deal=game.deals_dealt)
        yield "game.your_turn", replace(turn, deadline=format_time(due) if due else None)
