"""The verdict on each of many records. This is what the verifying processes run."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from manille.domain.proof import NewerVersion, Record, Unreadable, Unsound, findings, verify_record
from manille.domain.proof.flaws import FlawKind
from manille.domain.proof.headline import flaw_headline, flaw_place, headline
from manille.domain.proof.reading import read_json, record_from
from manille.domain.seats import Seat
from manille.domain.text import one_line
from manille.domain.tournaments.record import TournamentRecord, is_tournament
from manille.domain.tournaments.verify import counted_games, verify_tournament
from manille.infra.signing import is_valid

Word = Literal["sound", "unsound", "unreadable", "newer"]
EXIT_CODES: dict[Word, int] = {"sound": 0, "unsound": 1, "unreadable": 2, "newer": 2}
_MAX_ID_SHOWN = 128


class Piece(Struct, frozen=True):
    """One record's bytes, or why there are none. `line` is set within an export."""

    file: str
    line: int | None
    data: bytes = b""
    fault: str | None = None


class Verdict(Struct, kw_only=True):
    """A line of `manille verify --json`."""

    file: str | None
    line: int | None = None
    game: str | None = None
    tournament: str | None = None  # without `game`, the line is about the tournament itself
    verdict: Word
    headline: str
    cause: str | None = None
    flaw: FlawKind | None = None
    version: int | None = None
    deal: int | None = None
    trick: int | None = None
    seat: Seat | None = None
    signer: str | None = None
    hash: str | None = None
    pinned: Sequence[str] = ()
    unproved: Sequence[str] = ()


class Pins(Struct, frozen=True):
    """A hash belongs to one game, so only a record that is `alone` must have them all."""

    keys: Collection[str]
    hashes: Collection[str]
    alone: bool = False

    def hashes_for(self, record: Record | TournamentRecord) -> list[str]:
        if self.alone or not self.hashes:
            return list(self.hashes)
        return [entry.hash for entry in record.entries if entry.hash in self.hashes]


def judge_games(pieces: Iterable[Piece], pins: Pins) -> list[Verdict | None]:
    """None for a tournament, which has to wait for its games."""
    return [_judge_game(piece, pins) for piece in pieces]


def _judge_game(piece: Piece, pins: Pins) -> Verdict | None:
    record = None
    try:
        if piece.fault:
            raise Unreadable(piece.fault)
        if is_tournament(document := read_json(piece.data)):
            return None
        record = record_from(document)
        return _verdict_on(piece, record, pins)
    except Unreadable as error:
        return unreadable(piece, error, game=_shown(record.game) if record else None)


def _verdict_on(piece: Piece, record: Record, pins: Pins) -> Verdict:
    hashes = pins.hashes_for(record)
    try:
        verified = verify_record(record, is_valid, keys=pins.keys, hashes=hashes)
    except Unsound as flaw:
        place = flaw_place(flaw, record.entries)
        return Verdict(
            file=piece.file,
            line=piece.line,
            game=_shown(record.game),
            verdict="unsound",
            headline=flaw_headline(flaw, place),
            cause=str(flaw),
            flaw=flaw.kind,
            version=flaw.version,
            deal=place.deal if place else None,
            trick=place.trick if place else None,
            seat=place.seat if place else None,
            pinned=() if pins.alone else hashes,
        )
    within = verified.game.created.tournament
    return Verdict(
        file=piece.file,
        line=piece.line,
        game=verified.id,
        tournament=within.id if within else None,
        verdict="sound",
        headline=headline(verified),
        signer=verified.signer,
        hash=verified.hash,
        pinned=hashes,
        unproved=findings(verified).unproved,
    )


def judge_tournament(
    piece: Piece,
    record: TournamentRecord,
    games: Iterable[Record],
    others: Iterable[str],
    pins: Pins,
) -> Verdict:
    """`games` say that they belong to it, and `others` are the ids of games that do not."""
    id, hashes = _shown(record.id), pins.hashes_for(record)
    verdict = Verdict(
        file=piece.file,
        line=piece.line,
        tournament=id,
        verdict="sound",
        headline=f"Sound: tournament {id}.",
        pinned=hashes,
    )
    try:
        verified = verify_tournament(record, is_valid, games=games, keys=pins.keys, hashes=hashes)
        if verified.games_missing:
            counted = counted_games(verified.snapshot)
            if stranger := next((game for game in others if game in counted), None):
                raise Unsound(None, f"it counted game {stranger}, whose record is not of it")
    except Unsound as flaw:
        verdict.verdict, verdict.headline = "unsound", "This tournament's record does not hold."
        verdict.cause, verdict.version = str(flaw), flaw.version
        return verdict
    except Unreadable as error:
        return unreadable(piece, error, tournament=id)
    verdict.signer, verdict.hash = verified.signer, verified.snapshot.hash
    unproved = ["That the draws were random."]
    if not verified.snapshot.state.online:
        unproved.append("That the scores are those of the slips: the organiser typed them in.")
    if verified.games_missing:
        unproved.append("That all its games ended as counted: some have no sound record here.")
    if not pins.keys:
        unproved.append("Who signed it: anyone can make a key. Pin the server's with --key.")
    verdict.unproved = unproved
    return verdict


def unreadable(
    piece: Piece, error: Unreadable, *, game: str | None = None, tournament: str | None = None
) -> Verdict:
    newer = isinstance(error, NewerVersion)
    return Verdict(
        file=piece.file,
        line=piece.line,
        game=game,
        tournament=tournament,
        verdict="newer" if newer else "unreadable",
        headline="This was not checked: upgrade Manille." if newer else "This cannot be read.",
        cause=one_line(str(error)),
    )


def _shown(id: str) -> str:
    return one_line(id[:_MAX_ID_SHOWN])
