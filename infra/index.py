"""Finding the items that have a key, with no pass over the others."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Index(Generic[T]):
    def __init__(self) -> None:
        self._items: dict[str, set[T]] = {}

    def add(self, item: T, keys: Iterable[str]) -> None:
        for key in keys:
            self._items.setdefault(key, set()).add(item)

    def remove(self, item: T, keys: Iterable[str]) -> None:
        for key in keys:
            self._items[key].remove(item)
            if not self._items[key]:
                del self._items[key]

    def find(self, keys: Iterable[str]) -> set[T]:
        """Those that have any of these keys."""
        return {item for key in keys for item in self._items.get(key, ())}
