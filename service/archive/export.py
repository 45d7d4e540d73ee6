"""Writing every game that has ended, one record to a line."""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from manille.domain.chain import Entry
from manille.domain.events import GameEnded
from manille.domain.proof import NewerVersion, Unsound
from manille.domain.record import record_json
from manille.domain.times import format_time
from manille.infra.db.database import Database
from manille.infra.stores.events import read_guests
from manille.infra.stores.metadata import read_metadata
from manille.infra.stores.rated_games import came_alone
from manille.infra.stores.stored_games import StoredGame
from manille.service.archive.tournaments import DuplicateRounds, Walked, export_tournaments
from manille.service.archive.walk import Progress, check_head, each_game, stored_entries


@dataclass
class Exported:
    games: int = 0
    running: int = 0
    damaged: int = 0
    newer: int = 0
    tournaments: Walked = field(default_factory=Walked)


async def export_games(
    database: Database, write: Callable[[bytes], object], progress: Progress, *, names: bool
) -> Exported:
    """A running game is left out: its secret gives away each hand, and every deal to come."""
    done, in_a_duplicate_round = Exported(), DuplicateRounds(database).hold

    async def export(game: StoredGame) -> None:
        entries = stored_entries(game)
        check_head(game, entries)
        line = _line(game, entries)
        if line is None or await in_a_duplicate_round(entries):
            done.running += 1
            return
        if names and (guests := await read_guests(database, game.head.id)):
            names_json = msgspec.json.encode(guests, order="sorted")
            line = b'%b,"names":%b}' % (line.removesuffix(b"}"), names_json)
        if noted := (await read_metadata(database, [game.head.id])).get(game.head.id):
            line = b'%b,"metadata":%b}' % (line.removesuffix(b"}"), msgspec.json.encode(noted))
        if game.voided_at is not None:
            at = format_time(game.voided_at).encode()
            line = b'%b,"voided_at":"%b"}' % (line.removesuffix(b"}"), at)
        if await came_alone(database, game.head.id):
            line = b'%b,"came_alone":true}' % line.removesuffix(b"}")
        write(line + b"\n")
        done.games += 1

    skipped = await each_game(database, progress, export)
    done.damaged, done.newer = skipped.damaged, skipped.newer
    done.tournaments = await export_tournaments(database, write, progress, names=names)
    return done


def _line(game: StoredGame, entries: list[Entry]) -> bytes | None:
    try:
        if not isinstance(entries[-1].public_event(), GameEnded):
            if game.signature:
                raise Unsound(len(entries) + 1, "it is missing: the game is signed as ended")
            return None
        if not game.signature:
            raise Unsound(len(entries), "the game has ended but is not signed")
        line = record_json(game.head.id, entries, game.signature)
        # One edited row must not stop the whole file from being imported.
        msgspec.json.decode(line, type=msgspec.Raw)
        if b"\n" in line or b"\r" in line:
            raise ValueError("a line break")
    except NewerVersion:
        raise
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise Unsound(None, "one of its entries is malformed") from None
    return line
