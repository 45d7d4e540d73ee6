"""What the game routes take."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict

from manille.domain.cards import Card
from manille.domain.events import Hands, Visibility
from manille.domain.rules import (
    DealLimit,
    MaxMultiplier,
    Preset,
    Rules,
    Target,
    Tie,
    Undercut,
    house_rules,
)
from manille.domain.seats import SEATS, BotLevel, Seat
from manille.domain.tricks import TRICKS_IN_A_DEAL
from manille.infra.stores.events import LAST_VERSION
from manille.service.runtime.ids import Id

MAX_PREPARED_DEALS = 64
MAX_INVITED = 64
MAX_TURN_SECONDS = 14 * 24 * 3600
MAX_WAIT_SECONDS = 120

Hand = Annotated[tuple[Card, ...], Meta(min_length=TRICKS_IN_A_DEAL, max_length=TRICKS_IN_A_DEAL)]
TurnSeconds = Annotated[
    int, Meta(ge=1, le=MAX_TURN_SECONDS, description="Time for each turn, before the clock moves.")
]
After = Annotated[int, Meta(ge=0, le=LAST_VERSION, description="The last version that you have.")]
DealNumber = Annotated[int, Meta(ge=1, le=LAST_VERSION, description="Which deal, from 1.")]
Cut = Annotated[
    str,
    Meta(
        pattern="^[0-9a-fA-F]{64}$",
        max_length=64,
        description="32 random bytes of your own, in hex. They go into every shuffle.",
    ),
]


class HouseRules(Struct, forbid_unknown_fields=True):
    """A preset, with any options on top."""

    preset: Preset = "full"
    target: Target | UnsetType = UNSET
    deal_limit: DealLimit | UnsetType | None = UNSET
    no_trump: bool | UnsetType = UNSET
    tapping: bool | UnsetType = UNSET
    blind: bool | UnsetType = UNSET
    tie: Tie | UnsetType = UNSET
    max_multiplier: MaxMultiplier | UnsetType | None = UNSET
    trick_points: bool | UnsetType = UNSET
    sweep_bonus: bool | UnsetType = UNSET
    must_beat: bool | UnsetType = UNSET
    must_cut_partner: bool | UnsetType = UNSET
    undercut: Undercut | UnsetType = UNSET


def resolve(request: HouseRules | UnsetType) -> Rules:
    given = {} if request is UNSET else asdict(request)
    return house_rules(**{name: value for name, value in given.items() if value is not UNSET})


class PreparedDeal(Struct, forbid_unknown_fields=True):
    """The whole deck, eight cards to a seat."""

    north: Hand
    east: Hand
    south: Hand
    west: Hand

    def hands(self) -> Hands:
        return {seat: getattr(self, seat) for seat in SEATS}


class NewGame(Struct, forbid_unknown_fields=True):
    """A table to lay. Every field is optional."""

    rules: HouseRules | UnsetType = UNSET
    first_dealer: Seat = "north"
    deals: Annotated[
        list[PreparedDeal],
        Meta(
            max_length=MAX_PREPARED_DEALS,
            description="First deals to use instead of a shuffle. Not for a public game.",
        ),
    ] = []
    visibility: Visibility = "unlisted"
    invited: Annotated[
        list[Id],
        Meta(max_length=MAX_INVITED, description="Players who may see a private game."),
    ] = []
    turn_seconds: TurnSeconds | None = None


class SeatRequest(Struct, forbid_unknown_fields=True):
    """Empty or with a `cut`, to sit down. With `bot`, the game's creator seats a bot."""

    cut: Cut | UnsetType = UNSET
    bot: BotLevel | UnsetType = UNSET

    def __post_init__(self) -> None:
        if self.cut and self.bot:
            raise ValueError("A bot never cuts: send `bot` or `cut`, not both")


class ViewQuery(Struct, forbid_unknown_fields=True):
    at: (
        Annotated[int, Meta(ge=1, le=LAST_VERSION, description="Give the view at this version.")]
        | None
    ) = None
    after: After | None = None
    wait: (
        Annotated[
            float,
            Meta(
                ge=0,
                le=MAX_WAIT_SECONDS,
                description="Seconds to wait for a version past `after`; 25 unless given.",
            ),
        ]
        | None
    ) = None

    def __post_init__(self) -> None:
        if self.at is not None and self.after is not None:
            raise ValueError("Give `at` or `after`, not both")
        if self.wait is not None and self.after is None:
            raise ValueError("`wait` needs `after`")


class StreamQuery(Struct, forbid_unknown_fields=True):
    after: After = 0


class EventsQuery(StreamQuery):
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most entries to give.")] = 1000


class DealQuery(Struct, forbid_unknown_fields=True):
    deal: DealNumber
