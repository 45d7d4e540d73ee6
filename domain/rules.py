"""House rules, as data, and the presets."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

RULES_VERSION = 1

Preset = Literal["basic", "full", "flemish"]
Target = Annotated[int, Meta(ge=1, le=1000, description="The score that wins.")]
DealLimit = Annotated[
    int, Meta(ge=1, le=200, description="The game ends after this many deals at the latest.")
]
MaxMultiplier = Annotated[
    int, Meta(ge=1, le=2**31 - 1, description="A cap on the product of a deal's factors.")
]
Tie = Literal["nothing", "double_next", "stack"]
Undercut = Literal["required", "allowed", "forbidden"]


class Rules(Struct, frozen=True, gc=False):
    """Every option of a game, resolved."""

    # An option added later needs a default that plays as games did before it.
    target: Target
    deal_limit: DealLimit | None
    no_trump: bool
    tapping: bool
    blind: bool
    tie: Tie
    max_multiplier: MaxMultiplier | None
    trick_points: bool
    sweep_bonus: bool
    must_beat: bool
    must_cut_partner: bool
    undercut: Undercut


_FULL = Rules(
    target=101,
    deal_limit=None,
    no_trump=True,
    tapping=True,
    blind=True,
    tie="double_next",
    max_multiplier=None,
    trick_points=False,
    sweep_bonus=False,
    must_beat=False,
    must_cut_partner=True,
    undercut="required",
)

PRESETS: dict[Preset, Rules] = {
    "basic": msgspec.structs.replace(
        _FULL, no_trump=False, tapping=False, blind=False, tie="nothing"
    ),
    "full": _FULL,
    "flemish": msgspec.structs.replace(
        _FULL,
        blind=False,
        sweep_bonus=True,
        must_beat=True,
        must_cut_partner=False,
        undercut="forbidden",
    ),
}


def house_rules(preset: Preset = "full", **options: object) -> Rules:
    """A preset with options on top. Raises ValueError, naming the option that is wrong."""
    if preset not in PRESETS:
        raise ValueError(f"Unknown preset {preset!r}: choose from {', '.join(PRESETS)}")
    if unknown := sorted(set(options) - set(Rules.__struct_fields__)):
        raise ValueError(f"Unknown rule option {unknown[0]!r}")
    try:
        return msgspec.convert(msgspec.structs.asdict(PRESETS[preset]) | options, Rules)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
