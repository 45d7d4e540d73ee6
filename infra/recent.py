"""An in-process cache that drops what has not been used lately.

Every move reads several of these. The caches of `cachetools` take 5 to 20 times as long, and
those of `cachebox` expire an item by its age or evict it by its last use, but do not do both.
"""

from time import monotonic
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Holds at most `size` items, in a young and an old generation.

    Using an item moves it to the young one. When a new item finds the young one full, or older
    than `seconds`, the old generation is dropped and the young one takes its place.
    """

    def __init__(self, size: int, seconds: float = 60) -> None:
        self._generation_size = size // 2
        self._seconds = seconds
        self._young: dict[K, V] = {}
        self._old: dict[K, V] = {}
        self._born = monotonic()

    def get(self, key: K) -> V | None:
        value = self._young.get(key)
        if value is None and (value := self._old.pop(key, None)) is not None:
            self.put(key, value)
        return value

    def put(self, key: K, value: V) -> None:
        if key not in self._young:
            now = monotonic()
            if len(self._young) >= self._generation_size or now > self._born + self._seconds:
                self._old, self._young, self._born = self._young, {}, now
            self._old.pop(key, None)
        self._young[key] = value

    def forget(self, key: K) -> None:
        self._young.pop(key, None)
        self._old.pop(key, None)

    def clear(self) -> None:
        self._young, self._old = {}, {}
