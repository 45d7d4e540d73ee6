"""The games of an online tournament: laying them, ringing their bell, and stopping them."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from manille.domain import table
from manille.domain.chain import catch_up, new_stream
from manille.domain.tournaments.chain import TournamentSnapshot
from manille.domain.tournaments.events import GameLaid, TournamentEvent
from manille.domain.tournaments.games import boards, game_created, opening
from manille.domain.tournaments.tournament import Tournament
from manille.infra.db.database import Transaction, Unavailable
from manille.infra.stores.events import read_entries
from manille.service.games.tables import fresh_secrets
from manille.service.games.writer import Writer, Written

_TRIES_TO_STOP = 200


def running_games(state: Tournament, through_leg: int = 3) -> Iterator[str]:
    for match in state.in_play.matches if state.in_play else ():
        if match.game and not match.result and match.leg <= through_leg:
            yield match.game


@dataclass
class OnlineGames:
    writer: Writer
    random: Random

    async def lay(
        self, tx: Transaction, snapshot: TournamentSnapshot, events: Sequence[TournamentEvent]
    ) -> list[Written]:
        state, laid = snapshot.state, []
        deals = cache(lambda leg: boards(state, state.rounds[-1], leg))
        for event in events:
            if isinstance(event, GameLaid):
                round = state.rounds[event.round - 1]
                match = round.matches[event.number - 1]
                created = game_created(
                    snapshot.id, state, round, match, deals(match.leg), **fresh_secrets(self.random)
                )
                first = opening(created, after_the_bell=match.leg <= round.bells)
                written = await self.writer.open(tx, event.game, first)
                assert written, "nobody can know a game's id before it is laid"
                laid.append(written)
                await asyncio.sleep(0)  # SQLite's statements do not yield
        return laid

    async def call_time(self, state: Tournament, leg: int) -> None:
        """Safe to do again, so it comes before the event that says it is done."""
        games = running_games(state, leg)
        await asyncio.gather(*[self.writer.change(id, table.call_time) for id in games])

    async def stop(
        self, tx: Transaction, before: TournamentSnapshot, after: TournamentSnapshot
    ) -> list[Written]:
        """An early end abandons the games that still run, as its record gives their deals away."""
        if after.state.ended != "ended_early":
            return []
        stopped = [await self._abandon(tx, id) for id in running_games(before.state)]
        return [written for written in stopped if written]

    async def _abandon(self, tx: Transaction, game_id: str) -> Written | None:
        game = new_stream(game_id)
        for _ in range(_TRIES_TO_STOP):
            game = catch_up(game, await read_entries(tx, game_id, after=game.version))
            if game.game.ended:
                return None
            written, append = self.writer.prepare(game, table.abandon(game.game), None)
            if await tx.append([append]):
                return written
            await asyncio.sleep(0.005)
        raise Unavailable("the game is locked")
