"""What the tournament routes take."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from manille.domain.events import Visibility
from manille.domain.sentences import say
from manille.domain.tournaments.events import Format, Venue
from manille.domain.tournaments.tournament import MAX_ENTRANTS, MAX_ROUNDS, MAX_SCORE
from manille.service.accounts.schemas import Name, check_name
from manille.service.games.schemas import Cut, HouseRules, TurnSeconds
from manille.service.runtime.ids import Id

BREAK_SECONDS = 5
_MINUTES_IN_A_DAY = 24 * 60

Points = Annotated[int, Meta(ge=0, le=MAX_SCORE)]
OrganiserKey = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]


def _check_names(request: Struct, *fields: str) -> None:
    for field in fields:
        if isinstance(text := getattr(request, field), str):
            check_name(text, field)


def _at_most_one(request: Struct, one: str, other: str) -> None:
    if getattr(request, one) and getattr(request, other):
        raise ValueError(
            say("entrant.not_both", "Give `{one}` or `{other}`, not both", one=one, other=other)
        )


class FinalRequest(Struct, forbid_unknown_fields=True):
    """After that round, only the best `keep` people go on."""

    after_round: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)]
    keep: Annotated[int, Meta(ge=1, le=MAX_ENTRANTS)]


class NewTournament(Struct, forbid_unknown_fields=True):
    """A tournament to open."""

    name: Name
    format: Format
    rounds: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)]
    play: Venue
    rules: HouseRules | UnsetType = UNSET
    turn_seconds: TurnSeconds | None = None
    round_minutes: Annotated[int, Meta(ge=1, le=_MINUTES_IN_A_DAY)] | None = None
    break_seconds: Annotated[int, Meta(ge=0, le=_MINUTES_IN_A_DAY * 60)] = BREAK_SECONDS
    draws_itself: bool = True
    duplicate: bool = False
    check_in: bool = False
    finals: Annotated[list[FinalRequest], Meta(max_length=MAX_ROUNDS)] = []
    season: Name | None = None
    visibility: Visibility = "unlisted"

    def __post_init__(self) -> None:
        _check_names(self, "name", "season")


class NewEntrant(Struct, forbid_unknown_fields=True):
    """Empty or with a `cut`, to enter yourself. An organiser gives `name` or `player`."""

    name: Name | None = None
    player: Id | None = None
    cut: Cut | None = None
    club: Name | None = None
    reserve: bool = False
    partner: Id | None = None
    partner_name: Name | None = None
    replaces: Id | None = None

    def __post_init__(self) -> None:
        _check_names(self, "name", "club", "partner_name")
        _at_most_one(self, "name", "player")
        _at_most_one(self, "partner", "partner_name")


class NewEntrants(Struct, forbid_unknown_fields=True):
    """An organiser's list, which is entered whole or not at all."""

    entrants: Annotated[list[NewEntrant], Meta(min_length=1, max_length=MAX_ENTRANTS)]


class EntrantChange(Struct, forbid_unknown_fields=True):
    """What to change. The rest stays as it is."""

    present: bool | UnsetType = UNSET
    name: Name | UnsetType = UNSET
    club: Name | UnsetType = UNSET
    partner: Id | UnsetType = UNSET
    substitute: Id | UnsetType = UNSET
    erase_name: bool = False
    no_club: bool = False

    def __post_init__(self) -> None:
        _check_names(self, "name", "club")
        _at_most_one(self, "name", "erase_name")
        _at_most_one(self, "club", "no_club")


class NewScore(Struct, forbid_unknown_fields=True):
    """What each team scored in a game with real cards."""

    north_south: Points
    east_west: Points


class Swap(Struct, forbid_unknown_fields=True):
    """Two entrants who change places. One of them may be sitting out."""

    entrant: Id
    other: Id


class ClockChange(Struct, forbid_unknown_fields=True):
    """Pause the round's clock or let it run, with the time that it had or with `seconds_left`."""

    running: bool
    seconds_left: Annotated[int, Meta(ge=0, le=_MINUTES_IN_A_DAY * 60)] | None = None


class NewOrganiser(Struct, forbid_unknown_fields=True):
    """An organiser names a `player`. A player who has the tournament's `key` sends that."""

    player: Id | None = None
    key: OrganiserKey | None = None

    def __post_init__(self) -> None:
        if bool(self.player) == bool(self.key):
            raise ValueError(say("organiser.player_or_key", "Give either `player` or `key`"))
