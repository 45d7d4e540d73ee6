"""An in-process cache that is bounded in bytes."""

from collections import OrderedDict
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_OVERHEAD = 500  # bytes for an item's key and bookkeeping


class _Item(NamedTuple, Generic[V]):
    value: V
    size: int


class Sized(Generic[K, V]):
    """Drops what was used longest ago. An item that is larger than the whole is not kept."""

    def __init__(self, most_bytes: int) -> None:
        self.bytes = 0
        self._most = most_bytes
        self._items = OrderedDict[K, _Item[V]]()

    def get(self, key: K) -> V | None:
        if item := self._items.get(key):
            self._items.move_to_end(key)
            return item.value
        return None

    def put(self, key: K, value: V, size: int) -> None:
        self.forget(key)
        size += _OVERHEAD
        if size <= self._most:
            self._items[key] = _Item(value, size)
            self.bytes += size
        while self.bytes > self._most:
            self.forget(next(iter(self._items)))

    def clear(self) -> None:
        self._items.clear()
        self.bytes = 0

    def forget(self, key: K) -> None:
        if item := self._items.pop(key, None):
            self.bytes -= item.size
