"""Counting a deal: its factors, its multiplier and the points awarded."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from manille.domain.cards import POINTS, Card, Trump
from manille.domain.rules import Rules
from manille.domain.seats import NOTHING, ByTeam, Seat
from manille.domain.tricks import TRICKS_IN_A_DEAL, Trick

# Keeps every score exact in JSON. Ten stacked ties already win any game in one deal.
MAX_STACKED_TIES = 40

FactorReason = Literal["no_trump", "blind", "tap", "double_tap", "tie"]


class Calls(Struct, frozen=True, gc=False):
    """What was called in a deal, and by whom."""

    trump: Trump
    blind: bool
    tapped_by: Seat | None
    double_tapped_by: Seat | None
    passed: tuple[Seat, ...]
    named_by: Annotated[
        Seat | None, Meta(description="Who named trump. Null if a card was turned for it.")
    ] = None
    turned_card: Annotated[
        Card | None, Meta(description="The card that made trump, if one was turned.")
    ] = None


class Factor(Struct, frozen=True, gc=False):
    """One reason why a deal counts for more."""

    reason: FactorReason
    factor: int


def factors(rules: Rules, calls: Calls | None, ties: int) -> tuple[Factor, ...]:
    """The factors of a deal with these calls, after `ties` tied deals in a row."""
    found = []
    if calls:
        if calls.trump == "no_trump":
            found.append(Factor("no_trump", 2))
        if calls.blind:
            found.append(Factor("blind", 2))
        if calls.double_tapped_by:
            found.append(Factor("double_tap", 4))
        elif calls.tapped_by:
            found.append(Factor("tap", 2))
    if ties and rules.tie != "nothing":
        found.append(Factor("tie", 2 ** min(ties, MAX_STACKED_TIES) if rules.tie == "stack" else 2))
    return tuple(found)


def multiplier(rules: Rules, found: tuple[Factor, ...]) -> int:
    product = 1
    for each in found:
        product *= each.factor
    return min(product, rules.max_multiplier or product)


def trick_value(rules: Rules, trick: Trick) -> int:
    return sum([POINTS[play.card] for play in trick]) + rules.trick_points


def award(rules: Rules, points: ByTeam, tricks_won: ByTeam, times: int) -> ByTeam:
    """What each team scores for a counted deal."""
    winner = points.leader()
    if winner is None:
        return NOTHING
    whole = points.north_south + points.east_west
    swept = rules.sweep_bonus and tricks_won.of(winner) == TRICKS_IN_A_DEAL
    return NOTHING.plus(winner, (whole if swept else points.of(winner) - whole // 2) * times)


def turned_points(calls: Calls) -> int:
    """What the dealer's team scores on top of the award, whoever wins and whatever the factors."""
    return POINTS[calls.turned_card] if calls.turned_card else 0
