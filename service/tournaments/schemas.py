"""What the tournament routes give."""

from typing import Any, Literal

from msgspec import Struct

from manille.domain.record import Signature
from manille.domain.rules import Rules
from manille.domain.seats import ByTeam, Seat, Team
from manille.domain.tournaments.events import Ending, Final
from manille.service.api.paging import Next
from manille.service.tournaments.projections import TournamentSummary


class TournamentList(Struct):
    """Tournaments, newest first."""

    tournaments: list[TournamentSummary]
    next: Next


class RoundClock(Struct):
    """A round's clock. It has `ends_at` while it runs, and `seconds_left` while it is paused."""

    running: bool
    ends_at: str | None
    seconds_left: int | None


class RoundGame(Struct):
    """One game of a round. `seats` holds entrants' ids."""

    number: int
    table: int
    seats: dict[Seat, str]
    game: str | None
    score: ByTeam | None
    winner: Team | None
    void: bool
    withheld: bool


class RoundView(Struct):
    """A round's draw, and its scores so far."""

    round: int
    games: list[RoundGame]
    sitting_out: list[str]
    names: dict[str, str]
    clock: RoundClock | None
    final: bool


class Placing(Struct):
    """Where someone plays in the latest round: their next game, or else their last."""

    round: int
    sitting_out: bool
    table: int | None
    seat: Seat | None
    game: str | None
    games: list[RoundGame]
    names: dict[str, str]


class EntrantView(Struct):
    """Someone who has entered: a player, or a guest with only a name."""

    id: str
    name: str | None
    player: str | None
    club: str | None
    reserve: bool
    partner: str | None
    present: bool
    left: bool
    eliminated: bool


class EntrantDetail(EntrantView):
    """An entrant, and their place in the latest round."""

    place: Placing | None


class EntrantList(Struct):
    """In the order of entering."""

    entrants: list[EntrantView]


class TournamentView(TournamentSummary, kw_only=True):
    """A tournament as one reader sees it."""

    version: int
    hash: str
    seal: str
    rules: Rules
    turn_seconds: int | None
    round_minutes: int | None
    break_seconds: int | None
    check_in: bool
    finals: tuple[Final, ...]
    organisers: list[str]
    scores_missing: int
    clock: RoundClock | None
    next_round_at: str | None
    ending: Ending | None
    you_organise: bool
    you: EntrantDetail | None


class OrganiserKeyView(Struct):
    """Any player who sends this becomes an organiser. It changes when an organiser is removed."""

    key: str


class Count(Struct, kw_only=True):
    played: int
    won: int
    drawn: int
    sat_out: int
    points_for: int
    points_against: int


class Standing(Count, kw_only=True):
    """An entrant's place. People who are level share a rank."""

    rank: int
    entrant: str
    name: str | None
    club: str | None
    percentage: float | None
    finals: int


class ClubStanding(Struct):
    """A club's place, by the share of their games that its members won."""

    rank: int
    club: str | None
    members: int
    played: int
    won: int
    percentage: float


class Standings(Struct):
    """Best first."""

    standings: list[Standing]
    clubs: list[ClubStanding]
    next: Next


class SeasonStanding(Count, kw_only=True):
    """A person's total over a season."""

    rank: int
    name: str | None
    player: str | None
    tournaments: int


class SeasonEvening(Struct):
    """A tournament that counts towards a season."""

    name: str | None
    created_at: str


class Season(Struct):
    """The sum of one organiser's finished tournaments that have this `season`."""

    season: str
    tournaments: list[SeasonEvening]
    standings: list[SeasonStanding]


# This describes JSON that is served as it was stored, and is never built.
class TournamentRecord(Struct):
    """A tournament that has ended, with its secret and the server's signature."""

    format: Literal["manille-tournament"]
    format_version: int
    tournament: str
    entries: list[dict[str, Any]]
    signature: Signature
    standings: list[dict[str, Any]]
    games: list[dict[str, Any]]
