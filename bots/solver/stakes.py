"""What the rest of a deal is worth on the score sheet, for many deals at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from manille.bots.bits import ALL, points
from manille.bots.memory import cards_played
from manille.bots.solver.jit import Array
from manille.domain.cards import POINTS
from manille.domain.events import Event
from manille.domain.rules import Rules
from manille.domain.scoring import turned_points
from manille.domain.seats import OTHER_TEAM, TEAM
from manille.domain.tricks import TRICKS_IN_A_DEAL
from manille.domain.view import View


class Stakes(NamedTuple):
    rules: Rules
    counted: int  # by our team so far
    tricks: int
    multiplier: int
    we_need: int
    they_need: int

    def scores(self, taken: Array) -> Array:
        """Our score less theirs, before multiplying, from rows of points and tricks to come."""
        half = (points(ALL) + TRICKS_IN_A_DEAL * self.rules.trick_points) // 2
        scores, tricks = self.counted + taken[:, 0] - half, self.tricks + taken[:, 1]
        if self.rules.sweep_bonus:
            scores[(tricks == 0) | (tricks == TRICKS_IN_A_DEAL)] *= 2
        return scores

    def towards_target(self, scores: Array, *, doubled: bool) -> Array:
        """Multiplied scores. Points beyond the target are of no use to either team."""
        times = self.multiplier * (2 if doubled else 1)
        times = min(times, self.rules.max_multiplier or times)
        return np.clip(scores * times, -self.they_need, self.we_need)


def stakes_of(view: View, events: Sequence[Event]) -> Stakes:
    assert view.you and view.dealer
    rules, team = view.rules, TEAM[view.you]
    counted = pot = 0
    for played in cards_played(events):
        pot += POINTS[played.card]
        if played.trick_winner:
            counted += pot + rules.trick_points if TEAM[played.trick_winner] == team else 0
            pot = 0
    score = view.score.plus(TEAM[view.dealer], turned_points(view.calls) if view.calls else 0)
    # A team that the turned card takes to the target must still stay ahead of the other.
    ours, theirs = score.of(team), score.of(OTHER_TEAM[team])
    we_need = max(0, max(rules.target, theirs + 1) - ours)
    they_need = max(0, max(rules.target, ours + 1) - theirs)
    return Stakes(rules, counted, view.tricks_won.of(team), view.multiplier, we_need, they_need)
