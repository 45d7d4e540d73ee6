"""Counting online games: each once, from the log of ended games."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from manille.domain.chain import Entry, catch_up, new_stream
from manille.domain.tournaments.decide import decide_all
from manille.domain.tournaments.events import GameScored
from manille.domain.tournaments.games import result_of
from manille.domain.tournaments.tournament import Tournament
from manille.infra.db.database import Transaction
from manille.infra.stores import tournaments
from manille.infra.stores.ended_games import EndedGame
from manille.infra.stores.events import key_of, read_entries
from manille.service.games.ended import AfterCommit, Projection
from manille.service.tournaments.writer import Changed, TournamentWriter

log = logging.getLogger("manille")


class Results(Projection):
    """What it writes are events, so it is never rebuilt."""

    name = "tournaments"

    def __init__(self, writer: TournamentWriter) -> None:
        self._writer = writer

    async def apply(self, tx: Transaction, games: Sequence[EndedGame]) -> AfterCommit:
        results = defaultdict[str, dict[str, GameScored]](dict)
        for game in games:
            # A tournament's game never has the first format.
            if game.format > 1 and (found := await _result(tx, game)):
                tournament_id, result = found
                results[tournament_id][game.id] = result
        changes = [await self._count(tx, id, by_game) for id, by_game in results.items()]

        def announce() -> None:
            for changed in filter(None, changes):
                self._writer.announce(changed)

        return announce

    async def _count(
        self, tx: Transaction, tournament_id: str, results: dict[str, GameScored]
    ) -> Changed | None:
        # An imported game may name a tournament that is not here.
        if not await tournaments.lock_head(tx, key_of(tournament_id)):
            return None
        snapshot = await self._writer.states.within(tx, tournament_id)
        awaited = _awaited(snapshot.state)
        due = [result for game_id, result in results.items() if game_id in awaited]
        events = decide_all(snapshot.state, due)
        return await self._writer.append(tx, snapshot, events, {}) if events else None


def _awaited(state: Tournament) -> set[str | None]:
    return {m.game for m in state.in_play.matches if not m.result} if state.in_play else set()


async def _result(tx: Transaction, game: EndedGame) -> tuple[str, GameScored] | None:
    """The tournament's id and the result, if the game is a tournament's."""
    entries: list[Entry] = await read_entries(tx, game.id, through=1)
    try:
        place = catch_up(new_stream(game.id), entries).game.created.tournament
        if place is None:
            return None
        entries += await read_entries(tx, game.id, after=1)
        end = catch_up(new_stream(game.id), entries)
        return place.id, result_of(end.game, end.hash, (each.public_event() for each in entries))
    except (AssertionError, LookupError, ValueError):
        log.warning("The game with key %d is damaged, and left out: run `manille audit`", game.key)
        return None
