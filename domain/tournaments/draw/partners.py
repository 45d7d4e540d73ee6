"""A plan of partners for the late rounds of a long mixer.

While everyone still has half the field left as partners, a round of new partners always exists.
After that, a round drawn with no plan can leave none for a later one. So the rest is planned at
that point, from a seed that does not change, and every later draw works out the same plan.
"""

from functools import lru_cache
from typing import NamedTuple

from manille.domain.tournaments.draw.history import next_to_sit_out
from manille.domain.tournaments.draw.lot import Lot
from manille.domain.tournaments.draw.matching import Mates, pair_off

_TRIES = 3000
_LONGEST_RETREAT = 6


class Planned(NamedTuple):
    mates: Mates
    sitting_out: list[int]


def rounds_without_a_plan(people: int, fillers: int) -> int:
    return max((people + fillers) // 2 - 1 - max(fillers - 1, 0), 0)


@lru_cache(maxsize=16)
def plan(
    taken: tuple[frozenset[int], ...], sat_out: tuple[int, ...], rounds: int, seed: str
) -> list[Planned]:
    """That many rounds in which nobody gets a partner from `taken`, or none if none were found."""
    lot, planned = Lot(seed), list[Planned]()
    barred, rests = [set(each) for each in taken], list(sat_out)

    def note(round: Planned, times: int) -> None:
        for one, other in round.mates.items():
            barred[one] ^= {other}
        for each in round.sitting_out:
            rests[each] += times

    for _ in range(_TRIES):
        if len(planned) == rounds:
            return planned
        sitting_out = next_to_sit_out(rests, len(rests) % 4, lot)
        playing = lot.shuffled(each for each in range(len(rests)) if each not in sitting_out)
        mates = pair_off(playing, lambda one, other: other not in barred[one])
        if len(mates) == len(playing):
            planned.append(Planned(mates, sitting_out))
            note(planned[-1], 1)
        else:
            for _ in range(min(1 + lot.below(_LONGEST_RETREAT), len(planned))):
                note(planned.pop(), -1)
    return []
