"""A tournament's hash chain. Its entries and their links are those of a game's."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from manille.domain.canonical import canonical
from manille.domain.chain import Entry, link
from manille.domain.times import format_time
from manille.domain.tournaments.events import (
    ClubChanged,
    Entered,
    Renamed,
    SealedTournament,
    TournamentCreated,
    TournamentEvent,
)
from manille.domain.tournaments.evolve import evolve
from manille.domain.tournaments.tournament import NO_TOURNAMENT, Tournament

_NAMING = (TournamentCreated, Entered, Renamed, ClubChanged)
_decode_event = msgspec.json.Decoder[TournamentEvent](TournamentEvent).decode


class TournamentSnapshot(Struct, frozen=True, gc=False):
    """A tournament as of one entry in its chain, with that entry's hash and time."""

    id: str
    hash: str
    state: Tournament = NO_TOURNAMENT
    at: int = 0
    created_at: int = 0
    played_at: int = 0  # when a round was last in play
    names_hash: str = ""  # of the last entry that can have come with a name

    @property
    def version(self) -> int:
        return self.state.version


def new_chain(tournament_id: str) -> TournamentSnapshot:
    return TournamentSnapshot(tournament_id, tournament_id)


def event_of(entry: Entry) -> TournamentEvent:
    """With its secrets."""
    event = _decode_event(entry.body)
    if entry.sealed and isinstance(event, TournamentCreated):
        return replace(event, sealed=msgspec.json.decode(entry.sealed, type=SealedTournament))
    return event


def extend(
    snapshot: TournamentSnapshot, events: Sequence[TournamentEvent], now: int
) -> tuple[TournamentSnapshot, list[Entry]]:
    at, entries = max(now, snapshot.at), []
    for event in events:
        public, sealed = event, None
        if isinstance(event, TournamentCreated):
            public, sealed = replace(event, sealed=None), canonical(event.sealed)
        body, version = canonical(public), snapshot.version + 1
        hash = link(snapshot.hash, version, format_time(at), body)
        entries.append(Entry(version, at, hash, body, sealed))
        snapshot = advance(snapshot, entries[-1], event)
    return snapshot, entries


def catch_up(snapshot: TournamentSnapshot, entries: Iterable[Entry]) -> TournamentSnapshot:
    for entry in entries:
        snapshot = advance(snapshot, entry, event_of(entry))
    return snapshot


def advance(before: TournamentSnapshot, entry: Entry, event: TournamentEvent) -> TournamentSnapshot:
    return TournamentSnapshot(
        before.id,
        entry.hash,
        evolve(before.state, event),
        entry.at,
        before.created_at if before.version else entry.at,
        entry.at if before.state.in_play else before.played_at,
        entry.hash if isinstance(event, _NAMING) else before.names_hash,
    )
