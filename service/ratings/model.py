"""What a game does to its players' ratings: OpenSkill, with Manille's luck.

`python -m bench.ratings` gives LUCK and PROVISIONAL_GAMES. After a change to any figure here,
stored ratings need `manille rebuild`.
"""

from collections.abc import Mapping

from openskill.models import BradleyTerryFull

from manille.domain.ratings import RatedResult
from manille.domain.seats import LEFT, PARTNER, Seat
from manille.infra.stores.rated_games import Skill

START = 1500
SPREAD = 200  # the standard deviation of players' strengths, which sets the scale
LUCK = 390  # OpenSkill's beta
DRIFT = 4  # its tau: how far a player's strength may move from one game to the next
PROVISIONAL_GAMES = 70

# Skills are whole thousandths of a point. They are then the same on both databases, and the
# effect of a correction on later games dies out.
_UNIT = 1000
NEWCOMER = Skill(START * _UNIT, SPREAD * _UNIT, games=0)

_OUR_RANK = {"won": 1, "drawn": 2, "lost": 3, "left": 3}
_THEIR_RANK = 2


def model_with(luck: float) -> BradleyTerryFull:
    # The default gamma damps what a game teaches, the more so the more luck there is. That is
    # meant for games of many teams, and here it would keep ratings jumpy for hundreds of games.
    return BradleyTerryFull(mu=START, sigma=SPREAD, beta=luck, tau=DRIFT, gamma=lambda *_: 1.0)


_MODEL = model_with(LUCK)


def rating_of(skill: Skill) -> int:
    return round(skill.mu / _UNIT)


def is_provisional(games: int) -> bool:
    return games < PROVISIONAL_GAMES


def rate(
    before: Mapping[Seat, Skill],
    results: Mapping[Seat, RatedResult],
    model: BradleyTerryFull = _MODEL,
) -> dict[Seat, Skill]:
    """Each seat is rated on its own result, since one who left loses even if their team won."""
    return {seat: _after(before, seat, result, model) for seat, result in results.items()}


def _after(
    before: Mapping[Seat, Skill], seat: Seat, result: RatedResult, model: BradleyTerryFull
) -> Skill:
    own = before[seat]
    if result == "spared":
        return own._replace(games=own.games + 1)
    teams = [
        [
            model.rating(before[each].mu / _UNIT, before[each].sigma / _UNIT)
            for each in (first, PARTNER[first])
        ]
        for first in (seat, LEFT[seat])
    ]
    [[after, _], _] = model.rate(teams, ranks=[_OUR_RANK[result], _THEIR_RANK])
    return Skill(round(after.mu * _UNIT), round(after.sigma * _UNIT), own.games + 1)
