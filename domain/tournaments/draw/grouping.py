"""Splitting people into groups so that few who have met come together again: a tabu search."""

from collections.abc import Sequence
from itertools import combinations

from manille.domain.tournaments.draw.lot import Lot

Costs = Sequence[Sequence[int]]  # of putting each two in one group; 0 for someone with themselves

# The search gives up after this many steps for each person with no gain, or after weighing this
# many swaps. That bounds its time with no clock, so a seed gives the same draw on any machine.
_THOROUGH, _BRIEF, _MOST_SWAPS = 40, 3, 400_000
_CROWDED = 0.6  # once this share of all meetings has a cost, there is no split without one
_TENURE = 4


def regroup(order: Sequence[int], size: int, costs: Costs, lot: Lot) -> list[list[int]]:
    """The cheapest groups found, starting from `order` cut into groups of `size`."""
    groups = [list(order[place : place + size]) for place in range(0, len(order), size)]
    group_of = {each: number for number, group in enumerate(groups) for each in group}
    # What anyone would cost in each group.
    load = [[sum(each) for each in zip(*(costs[m] for m in g), strict=True)] for g in groups]
    total = sum(costs[a][b] for group in groups for a, b in combinations(group, 2))
    best, best_total = [group.copy() for group in groups], total
    free = sum(costs[each].count(0) for each in order) / len(order) ** 2
    patience = len(order) * (_THOROUGH if 1 - free < _CROWDED else _BRIEF)
    patience = min(patience, _MOST_SWAPS // len(order))
    rests_until = dict.fromkeys(order, 0)
    step = gained_at = 0
    while best_total and len(groups) > 1 and step - gained_at < patience:
        step += 1
        own = {each: load[group_of[each]][each] for each in order}
        one = lot.choice([each for each in order if own[each]])
        here, with_one = group_of[one], costs[one]
        load_here = load[here]
        changes = {
            other: load[there][one] + load_here[other] - 2 * with_one[other] - own[other]
            for other, there in group_of.items()
            if there != here and rests_until[other] < step
        }
        least = min(changes.values(), default=0)
        # Uphill moves are rare, but without any the search would stay in the first hollow.
        if not changes or (least > own[one] and lot.below(20)):
            continue
        other = lot.choice([each for each, change in changes.items() if change == least])
        for number, leaves, comes in ((here, one, other), (group_of[other], other, one)):
            groups[number][groups[number].index(leaves)] = comes
            group_of[comes] = number
            columns = zip(load[number], costs[leaves], costs[comes], strict=True)
            load[number] = [before - less + more for before, less, more in columns]
            rests_until[comes] = step + 1 + lot.below(_TENURE)
        total += least - own[one]
        if total < best_total:
            best, best_total, gained_at = [group.copy() for group in groups], total, step
    return best
