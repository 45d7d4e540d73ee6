"""Each entrant's running count, kept up as results come in, so that standings need no recount."""

from collections.abc import Iterable

from msgspec.structs import replace

from manille.domain.seats import OTHER_TEAM, TEAM
from manille.domain.tournaments.duplicate import matchpoints
from manille.domain.tournaments.events import GameScored
from manille.domain.tournaments.tournament import (
    NO_TALLY,
    Match,
    Round,
    Tally,
    Tournament,
    winner_of,
)


def count(state: Tournament, match: Match, result: GameScored, sign: int) -> Tournament:
    """Add a result, or with a `sign` of -1 take it off again."""
    if result.void:
        return state
    tallies, winner = state.tallies.copy(), winner_of(result)
    for seat, id in match.seats.items():
        team = TEAM[seat]
        _add(
            tallies,
            id,
            played=sign,
            won=sign * (winner == team),
            drawn=sign * (winner is None),
            points_for=sign * result.score.of(team),
            points_against=sign * result.score.of(OTHER_TEAM[team]),
        )
    return replace(state, tallies=tallies)


def sit_out(state: Tournament, entrants: Iterable[str], sign: int) -> Tournament:
    tallies = state.tallies.copy()
    for id in entrants:
        _add(tallies, id, sat_out=sign * state.legs)
    return replace(state, tallies=tallies)


def compare_deals(state: Tournament, round: Round, sign: int = 1) -> Tournament:
    """Add the matchpoints of a duplicate round that is over, or take them off again."""
    if not state.created.duplicate:
        return state
    tallies = state.tallies.copy()
    for match, earned in matchpoints(round, state.created.rules.deal_limit or 0):
        for seat, id in match.seats.items():
            halves = earned.halves.of(TEAM[seat])
            _add(tallies, id, matchpoints=sign * halves, comparisons=sign * earned.comparisons)
    return replace(state, tallies=tallies)


def _add(tallies: dict[str, Tally], id: str, **amounts: int) -> None:
    old = tallies.get(id, NO_TALLY)
    tallies[id] = replace(old, **{name: getattr(old, name) + n for name, n in amounts.items()})
