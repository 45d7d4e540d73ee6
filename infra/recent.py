"""A cache in the process."""

from time import monotonic
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Keeps what was used lately, in two generations: at most `size` items, for 2 × `seconds`."""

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

    def items(self) -> list[tuple[K, V]]:
        return [*self._old.items(), *self._young.items()]

    def clear(self) -> None:
        self._young, self._old = {}, {}
