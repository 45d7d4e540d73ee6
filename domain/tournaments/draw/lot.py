"""Chance for the draw. The same seed always gives the same lots."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import count
from typing import TypeVar

T = TypeVar("T")


class Lot:
    def __init__(self, seed: str) -> None:
        self._seed, self._counter = seed.encode(), count()

    def below(self, limit: int) -> int:
        digest = blake2b(b"%b %d" % (self._seed, next(self._counter)), digest_size=8).digest()
        return int.from_bytes(digest) % limit

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.below(2**64))
