"""The rows that list games and count towards statistics. They follow from the events alone."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from manille.domain.chain import Stream
from manille.domain.events import (
    Attendance,
    BotTookOver,
    DealScored,
    EndReason,
    Event,
    GameEnded,
    Move,
    Origin,
    SeatLeft,
    Visibility,
)
from manille.domain.formats import LATEST_FORMAT, format_of
from manille.domain.game import Game, ScoredDeal, Status
from manille.domain.rules import Rules
from manille.domain.seats import LEFT, OTHER_TEAM, PARTNER, TEAM, ByTeam, Seat, Team
from manille.domain.times import format_time
from manille.domain.view import Seats, Sitter, seats_of
from manille.infra.db.appends import DEAL_RESULTS, LISTINGS, PARTICIPANTS, Rows
from manille.infra.db.rows import DealResultRow, ListingRow, ParticipantRow
from manille.service.games.access import open_score

_UNLISTED = Move | Attendance  # these change no row


class GameSummary(Struct, kw_only=True):
    """A game in a list. `you` is the listed player's seat; only their tables give `your_turn`."""

    id: str
    status: Status
    created_at: str
    ended_at: str | None
    visibility: Visibility
    origin: Origin
    prepared: int
    creator: str | None
    rematch_of: str | None
    turn_seconds: int | None
    rules: Rules
    seats: Seats
    score: ByTeam
    winner: Team | None
    end_reason: EndReason | None
    you: Seat | None = None
    your_turn: bool = False
    invited_by: Sitter | None = None
    kept_seat: Seat | None = None
    stalled_by: Seat | None = None
    metadata: dict[str, str] = {}  # added on reading, like the names


class _Fence(Struct):
    """What the stored summary of a game past the first format has besides."""

    format: int = 1
    later_end_reason: str | None = None


_decode_summary = msgspec.json.Decoder(GameSummary).decode
_decode_fence = msgspec.json.Decoder(_Fence).decode


def write_summary(summary: GameSummary, format: int) -> str:
    """The first release fails a whole list on a reason that it lacks, so that is kept aside."""
    if format == 1:
        return msgspec.json.encode(summary).decode()
    fields = msgspec.to_builtins(summary) | {"format": format}
    if summary.end_reason and format_of(GameEnded(None, summary.end_reason)) > 1:
        fields |= {"end_reason": None, "later_end_reason": summary.end_reason}
    return msgspec.json.encode(fields).decode()


def read_summary(stored: str) -> GameSummary | None:
    """None for a game of a newer release, which a list leaves out rather than show it wrongly."""
    fence = _decode_fence(stored)
    if fence.format > LATEST_FORMAT:
        return None
    summary = _decode_summary(stored)
    if fence.later_end_reason:
        summary.end_reason = msgspec.convert(fence.later_end_reason, EndReason)
    return summary


def project(key: int, before: Game, after: Stream, events: Sequence[Event]) -> Rows:
    """The rows to write when `events` take a game from `before` to `after`.

    `events` are one append's, or a single one. Only a typed-in game scores several deals in one
    append, and like any game with prepared deals it counts in no statistics.
    """
    game, rows = after.game, Rows()
    if all(isinstance(event, _UNLISTED) for event in events):
        return rows
    rows[LISTINGS] = [_listing(key, after)]
    scored = any(isinstance(event, DealScored) for event in events)
    if scored and game.last_deal and not game.created.prepared:
        rows[DEAL_RESULTS] = [_deal_result(key, game.last_deal)]
    if _company(game) != _company(before) or not before.version:
        leavers = [
            before.seats[event.seat].player
            for event in events
            if isinstance(event, (SeatLeft, BotTookOver)) and event.seat in before.seats
        ]
        rows[PARTICIPANTS] = _participants(key, after, leavers)
    return rows


def _company(game: Game) -> tuple[object, ...]:
    return game.seats, game.status, game.invitations


def _listing(key: int, stream: Stream) -> ListingRow:
    game = stream.game
    created, ended, waiting = game.created, game.ended, game.status == "waiting"
    summary = GameSummary(
        id=stream.id,
        status=game.status,
        created_at=format_time(stream.created_at),
        ended_at=format_time(stream.at) if ended else None,
        visibility=created.visibility,
        origin=created.origin,
        prepared=created.prepared,
        creator=created.creator,
        rematch_of=created.rematch_of,
        turn_seconds=created.turn_seconds,
        rules=created.rules,
        seats=seats_of(game, {}),
        score=game.score if ended else open_score(game),
        winner=ended.winner if ended else None,
        end_reason=ended.reason if ended else None,
        stalled_by=game.stalled_by,
    )
    in_lobby = waiting and created.visibility == "public"
    # A game of four bots needs no requests, so no rate limits it. It counts as an open table.
    bots_alone = not ended and not any(who.player for who in game.seats.values())
    opened_by = (created.creator or created.app) if waiting or bots_alone else None
    return ListingRow(
        game_key=key,
        created_at=stream.created_at,
        in_lobby=in_lobby and game.format_version == 1,
        in_fenced_lobby=in_lobby and game.format_version > 1,
        opened_by=opened_by,
        summary=write_summary(summary, game.format_version),
    )


def _participants(key: int, stream: Stream, leavers: Iterable[str | None]) -> list[ParticipantRow]:
    """One row a player. Having a seat counts over being expected, and that over having left."""
    game, created = stream.game, stream.game.created
    expected = [created.creator, *game.invited, *game.reserved.values()]
    standings = dict.fromkeys([*leavers, *game.invitations], "gone")
    standings |= dict.fromkeys(expected, "invited" if game.status == "waiting" else "gone")
    rows = {
        player: ParticipantRow(key, player, stream.created_at, standing)
        for player, standing in standings.items()
        if player
    }
    sitting = {seat: who.player for seat, who in game.seats.items() if who.player}
    for seat, player in sitting.items():
        rows[player] = ParticipantRow(
            game_key=key,
            player_id=player,
            created_at=stream.created_at,
            standing=game.status,
            seat=seat,
            partner=sitting.get(PARTNER[seat]),
            left_opponent=sitting.get(LEFT[seat]),
            right_opponent=sitting.get(PARTNER[LEFT[seat]]),
            result=_result(game, seat),
        )
    return list(rows.values())


def _result(game: Game, seat: Seat) -> str | None:
    """Only for games that count in statistics."""
    if not game.ended or game.status != "finished" or game.created.prepared:
        return None
    if game.ended.winner is None:
        return "drawn"
    return "won" if game.ended.winner == TEAM[seat] else "lost"


def _deal_result(key: int, deal: ScoredDeal) -> DealResultRow:
    team, calls = TEAM[deal.dealer], deal.calls
    return DealResultRow(
        game_key=key,
        deal=deal.deal,
        dealer=deal.dealer,
        trump=calls.trump,
        blind=calls.blind,
        tapped_by=calls.tapped_by,
        double_tapped_by=calls.double_tapped_by,
        dealer_points=deal.points.of(team),
        balance=deal.awarded.of(team) - deal.awarded.of(OTHER_TEAM[team]),
        passed_to=None if calls.named_by == deal.dealer else calls.named_by,
        turned_points=deal.turned_points if calls.turned_card else None,
    )
