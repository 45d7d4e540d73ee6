"""What an online tournament does with nobody present: it rings the bell, and draws."""

from dataclasses import dataclass

from manille.domain.refusal import Refusal
from manille.domain.tournaments.chain import TournamentSnapshot
from manille.domain.tournaments.events import BellRang, TournamentEnded
from manille.infra.db.appends import TOURNAMENTS
from manille.infra.db.database import Database
from manille.infra.stores import tournaments
from manille.infra.stores.events import claim_due, key_of
from manille.service.runtime.background import guarded
from manille.service.runtime.clock import Clock
from manille.service.tournaments.projections import next_duty
from manille.service.tournaments.rounds import Rounds
from manille.service.tournaments.writer import Proposal, TournamentWriter

POLL_SECONDS = 0.5
_CLAIM_MS = 5000
_CLAIMED_AT_ONCE = 4


@dataclass
class Duties:
    database: Database
    writer: TournamentWriter
    rounds: Rounds
    clock: Clock

    async def attend_due(self) -> None:
        while True:
            now = self.clock()
            due = await claim_due(
                self.database, now, now + _CLAIM_MS, _CLAIMED_AT_ONCE, TOURNAMENTS
            )
            for tournament_id in due:
                await guarded(self._attend(tournament_id))
            if len(due) < _CLAIMED_AT_ONCE:
                return

    async def _attend(self, tournament_id: str) -> None:
        after = await self.writer.change(tournament_id, self._duty)
        await tournaments.set_wake(self.database, key_of(after.id), after.version, next_duty(after))

    async def _duty(self, snapshot: TournamentSnapshot) -> Proposal:
        due, round = next_duty(snapshot), snapshot.state.in_play
        if due is None or due > self.clock():
            return Proposal([])
        if round:
            await self.writer.online.call_time(snapshot.state, round.bells + 1)
            return Proposal([BellRang(round.number, round.bells + 1)])
        try:
            return await self.rounds.propose_draw(snapshot)
        except Refusal as refusal:
            if refusal.code != "too_few_entrants":
                raise
            return Proposal([TournamentEnded("ended_early")])
