"""Seats and teams."""

from typing import Literal, Self, get_args

from msgspec import Struct

Seat = Literal["north", "east", "south", "west"]
Team = Literal["north_south", "east_west"]
BotLevel = Literal["easy", "club", "expert"]

SEATS: tuple[Seat, ...] = get_args(Seat)
TEAMS: tuple[Team, ...] = get_args(Team)


def clockwise_from(seat: Seat) -> tuple[Seat, ...]:
    start = SEATS.index(seat)
    return SEATS[start:] + SEATS[:start]


LEFT = {seat: clockwise_from(seat)[1] for seat in SEATS}
TEAM = {seat: TEAMS[place % len(TEAMS)] for place, seat in enumerate(SEATS)}
PARTNER = {seat: LEFT[LEFT[seat]] for seat in SEATS}
OTHER_TEAM = dict(zip(TEAMS, reversed(TEAMS), strict=True))


class ByTeam(Struct, frozen=True, gc=False):
    """A number for each team."""

    north_south: int
    east_west: int

    def of(self, team: Team) -> int:
        return self.north_south if team == "north_south" else self.east_west

    def plus(self, team: Team, amount: int) -> Self:
        if team == "north_south":
            return type(self)(self.north_south + amount, self.east_west)
        return type(self)(self.north_south, self.east_west + amount)

    def leader(self) -> Team | None:
        if self.north_south == self.east_west:
            return None
        return "north_south" if self.north_south > self.east_west else "east_west"


NOTHING = ByTeam(0, 0)
