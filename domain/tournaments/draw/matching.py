"""Pairing off as many people as possible, where only some may go together."""

from collections import deque
from collections.abc import Callable, Sequence

Allowed = Callable[[int, int], bool]
Mates = dict[int, int]  # holds each pair both ways


def pair_off(people: Sequence[int], allowed: Allowed, start: Mates | None = None) -> Mates:
    """A maximum matching. It keeps to `start` and to neighbours in `people` where it can."""
    mates = dict(start or {})
    for place, one in enumerate(people):
        if one not in mates:
            others = (b for b in people[place + 1 :] if b not in mates and allowed(one, b))
            if (other := next(others, None)) is not None:
                mates[one], mates[other] = other, one
    for one in people:
        if one not in mates:
            augment(one, people, allowed, mates)
    return mates


def pairs_of(people: Sequence[int], mates: Mates) -> list[tuple[int, int]]:
    """The pairs in `mates`, and then those who are left over, two by two."""
    alone = [each for each in people if each not in mates]
    pairs = [(each, mates[each]) for each in people if each < mates.get(each, each)]
    return pairs + list(zip(alone[::2], alone[1::2], strict=True))


def augment(root: int, people: Sequence[int], allowed: Allowed, mates: Mates) -> bool:
    """Find `root` a mate, by changing other pairs if need be: Edmonds' blossom algorithm."""
    base = {each: each for each in people}
    parent: dict[int, int] = {}
    outer, queue = {root}, deque([root])

    def bases_above(each: int) -> list[int]:
        path = [base[each]]
        while path[-1] in mates:
            path.append(base[parent[mates[path[-1]]]])
        return path

    def shrink(one: int, other: int) -> None:
        """These two close a cycle of odd length, which from now on counts as one person."""
        above = set(bases_above(one))
        stem = next(each for each in bases_above(other) if each in above)
        blossom = set()
        for each, child in ((one, other), (other, one)):
            while base[each] != stem:
                blossom |= {base[each], base[mates[each]]}
                parent[each], child = child, mates[each]
                each = parent[child]
        for each in people:
            if base[each] in blossom:
                base[each] = stem
                if each not in outer:
                    outer.add(each)
                    queue.append(each)

    while queue:
        one = queue.popleft()
        for other in people:
            if base[one] == base[other] or mates.get(one) == other or not allowed(one, other):
                continue
            if other in outer:
                shrink(one, other)
            elif other not in parent:
                parent[other] = one
                if other not in mates:
                    _flip(other, parent, mates)
                    return True
                outer.add(mates[other])
                queue.append(mates[other])
    return False


def _flip(end: int | None, parent: dict[int, int], mates: Mates) -> None:
    while end is not None:
        mate = parent[end]
        following = mates.get(mate)
        mates[end], mates[mate] = mate, end
        end = following
