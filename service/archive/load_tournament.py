"""Storing a tournament whose record has been verified."""

import msgspec
from msgspec import Struct

from manille.domain.proof import Unreadable, Unsound
from manille.domain.text import MAX_NAME_LENGTH, shows_nothing
from manille.domain.tournaments.chain import catch_up, new_chain
from manille.domain.tournaments.record import TournamentRecord
from manille.domain.tournaments.tournament import Tournament
from manille.infra.db.appends import TOURNAMENTS
from manille.infra.db.database import Database
from manille.infra.stores import tournaments
from manille.infra.stores.events import append_to, insert_head, key_of, read_entries
from manille.infra.stores.players import read_players
from manille.infra.stores.tournaments import SEASON, TITLE, StoredName
from manille.service.archive.tournaments import write_projections
from manille.service.runtime.ids import Id, is_id
from manille.service.tournaments.names import club_id, tidy


class _Name(Struct):
    name: str
    typed_by: Id | None = None


class _Extras(Struct):
    """What an export adds to a record. No signature covers it."""

    names: dict[str, _Name] = {}


def names_in(document: object, state: Tournament) -> dict[str, StoredName]:
    try:
        written = msgspec.convert(document, _Extras).names
    except msgspec.ValidationError as error:
        raise Unreadable(f'"names" is not what a tournament can have: {error}') from None
    if any(shows_nothing(e.name) or len(e.name) > MAX_NAME_LENGTH for e in written.values()):
        raise Unreadable(f'a name in "names" has 1 to {MAX_NAME_LENGTH} characters')
    known = {TITLE, SEASON, *(club_id(each.club) for each in state.entrants.values() if each.club)}
    known |= {each.id for each in state.entrants.values() if not each.player}
    return {
        subject: StoredName(tidy(each.name), each.typed_by)
        for subject, each in written.items()
        if subject in known
    }


async def store_tournament(
    database: Database, record: TournamentRecord, names: dict[str, StoredName]
) -> None:
    """One that is here already gets any later corrections, and keeps the names that it has."""
    if not is_id(record.id):
        raise Unsound(None, "an id here has at most 64 letters, digits, - and _")
    assert record.signature
    key, snapshot = key_of(record.id), catch_up(new_chain(record.id), record.entries)
    async with database.transaction() as tx:
        is_new = await insert_head(tx, record.id, TOURNAMENTS)
        await tournaments.lock_head(tx, key)
        stored = [entry.hash for entry in await read_entries(tx, record.id, streams=TOURNAMENTS)]
        same = all(a == b.hash for a, b in zip(stored, record.entries, strict=False))
        if not same or is_new == bool(stored):
            raise Unsound(None, "this database has a different tournament under that id")
        if not (later := record.entries[len(stored) :]):
            return
        append = append_to(TOURNAMENTS, key, stored[-1] if stored else record.id, later, {})
        if not await tx.append([append]):
            raise Unsound(None, "this database has a damaged tournament under that id: audit it")
        await tournaments.add_signature(tx, key, snapshot.version, record.signature)
        await write_projections(tx, snapshot)
        # Erasing a player erases the names that they typed, and an import must not undo that.
        typists = await read_players(tx, list({each.typed_by or "" for each in names.values()}))
        erased = {typist.id for typist in typists if typist.name is None}
        if is_new:
            kept = {subject: each for subject, each in names.items() if each.typed_by not in erased}
            await tournaments.write_names(tx, key, kept)
