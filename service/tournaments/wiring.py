"""The parts of this feature, put together."""

from random import Random

from manille.infra.db.database import Database
from manille.infra.signing import Signer
from manille.service.accounts.identities import Identities
from manille.service.api.long_work import LongWork
from manille.service.api.prepared import PreparedAnswers
from manille.service.games.ended import Processor
from manille.service.games.viewer import Viewer
from manille.service.games.writer import Writer
from manille.service.live.room import Room
from manille.service.runtime.background import Background, every
from manille.service.runtime.clock import Clock
from manille.service.runtime.randomness import fork
from manille.service.runtime.settings import Settings
from manille.service.tournaments import duties, following
from manille.service.tournaments.entrants import Entrants
from manille.service.tournaments.lists import Lists
from manille.service.tournaments.names import NameBook
from manille.service.tournaments.online import OnlineGames
from manille.service.tournaments.organising import Organising
from manille.service.tournaments.ranking import Ranking
from manille.service.tournaments.records import Records
from manille.service.tournaments.results import Results
from manille.service.tournaments.rounds import Rounds
from manille.service.tournaments.secrecy import Secrecy
from manille.service.tournaments.states import TournamentStates
from manille.service.tournaments.writer import TournamentWriter


class Tournaments:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        signer: Signer,
        identities: Identities,
        long_work: LongWork,
        answers: PreparedAnswers,
        games: Writer,
        viewer: Viewer,
        room: Room,
        clock: Clock,
        random: Random,
    ) -> None:
        self.states = states = TournamentStates(database, long_work)
        self.names = names = NameBook(database, identities)
        online = OnlineGames(games, fork(random))
        self.writer = writer = TournamentWriter(
            database, states, online, signer, clock, settings.database_timeout
        )
        self.organising = Organising(
            database, identities, long_work.limits, writer, names, clock, random
        )
        self.entrants = Entrants(identities, writer, names)
        self.lists = Lists(long_work, self.entrants)
        self.rounds = Rounds(identities, long_work, writer, names, clock, fork(random))
        self.ranking = Ranking(database, states, names, answers, long_work)
        self.records = Records(database, states, answers, long_work)
        self.following = following.Following(
            database, states, self.organising, room, settings.heartbeat_seconds
        )
        self._duties = duties.Duties(database, writer, self.rounds, clock)
        self._results = Processor(database, Results(writer))
        writer.on_commit.append(self.following.on_commit)
        games.on_commit.append(self._results.on_commit)
        self.secrecy = Secrecy(database, states)
        viewer.check_tournament_game = self.secrecy.check

    def start(self, background: Background) -> None:
        background.start(self._results.keep_running())
        background.start(every(duties.POLL_SECONDS, self._duties.attend_due))
        background.start(every(following.POLL_SECONDS, self.following.poll))
