"""Duplicate play: every table gets the same deals, and is compared with the others deal by deal."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from manille.domain.events import Hands
from manille.domain.seats import SEATS, ByTeam, Seat, clockwise_from
from manille.domain.shuffle import deal_out, shuffled
from manille.domain.tournaments.events import GameScored
from manille.domain.tournaments.secrets import derived
from manille.domain.tournaments.tournament import Match, Round, Tournament


class Earned(NamedTuple):
    """Of one deal: two halves for each result beaten, and one for each equalled."""

    halves: ByTeam
    comparisons: int


def first_dealer(round: Round, leg: int) -> Seat:
    return SEATS[(round.number + leg - 2) % len(SEATS)]


def deals_of(state: Tournament, round: Round, leg: int) -> list[Hands]:
    """The same shuffle as any game's, from the tournament's secret and the entrants' cuts."""
    secret = derived(state, round=round.number, leg=leg, cuts=round.cuts)
    dealers = clockwise_from(first_dealer(round, leg))
    return [
        deal_out(shuffled(secret, (), place + 1), dealers[place % len(SEATS)])
        for place in range(state.created.rules.deal_limit or 0)
    ]


def matchpoints(round: Round, deal_limit: int) -> Iterator[tuple[Match, Earned]]:
    """What each game earned in each of its deals."""
    boards = defaultdict[tuple[int, int], list[tuple[Match, float]]](list)
    for match in round.matches:
        if match.result and not match.result.void:
            for deal, balance in enumerate(_balances(match.result, deal_limit)):
                boards[match.leg, deal].append((match, balance))
    for results in boards.values():
        ranked, others = sorted(balance for _, balance in results), len(results) - 1
        for match, balance in results:
            halves = bisect_left(ranked, balance) + bisect_right(ranked, balance) - 1
            yield match, Earned(ByTeam(halves, 2 * others - halves), others)


def _balances(result: GameScored, deal_limit: int) -> list[float]:
    played: list[float] = list(result.balances)
    if result.conceded_by is None:
        return played
    # Conceding must not pay, so the deals that it cut off count as the worst result there is.
    worst = -inf if result.conceded_by == "north_south" else inf
    return played + [worst] * (deal_limit - len(played))
