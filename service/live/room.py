"""All the streams and long polls of a node, whatever they follow: their caps, and their end."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.infra.index import Index
from manille.service.api import limits
from manille.service.api.caller import Caller
from manille.service.live.waiter import Waiter
from manille.service.runtime.metrics import LISTENERS

W = TypeVar("W", bound=Waiter)


class Room:
    def __init__(self, caps: limits.Limits, max_listeners: int) -> None:
        self.closing = False
        self._caps = caps
        self._free = max_listeners
        self._held = Counter[str]()
        self._waiters: set[Waiter] = set()
        self._by_subject = Index[Waiter]()

    @contextmanager
    def admit(self, waiter: W, address: str) -> Iterator[W]:
        """Raises a Refusal if there is no room. The waiter is closed when they leave."""
        caller = waiter.caller
        holders = self._holders(caller, address)
        subjects = [id for id in (caller.player, caller.app) if id]
        waiter.closed = self.closing
        self._waiters.add(waiter)
        self._by_subject.add(waiter, subjects)
        self._count(holders, 1)
        try:
            yield waiter
        finally:
            waiter.close()
            self._count(holders, -1)
            self._by_subject.remove(waiter, subjects)
            self._waiters.remove(waiter)

    def reauthenticate(self, subjects: set[str] | None) -> None:
        """Make the waiters of these players and apps, or all, show their credentials again."""
        for waiter in self._waiters if subjects is None else self._by_subject.find(subjects):
            waiter.must_reauthenticate = True
            waiter.wake()

    def close(self) -> None:
        self.closing = True
        for waiter in self._waiters:
            waiter.close()

    def _holders(self, caller: Caller, address: str) -> list[str]:
        """Those against whose caps one more waiter counts."""
        if self._free <= 0:
            raise Refusal(
                "unavailable",
                say("server.no_room_to_listen", "This server has no room for another listener"),
            )
        if caller.by_key:
            holder, most = caller.app or "", limits.LISTENERS_FOR_AN_APP
        elif caller.player:
            holder, most = caller.player, limits.LISTENERS_FOR_A_PLAYER
        else:
            holder, most = limits.network_of(address), limits.LISTENERS_FOR_AN_ADDRESS
        self._caps.cap(
            self._held[holder], most, say("limit.listeners", "open streams and long polls")
        )
        if caller.by_key or not caller.player or self._held[holder] < limits.OWN_LISTENERS:
            return [holder]
        crowd = f"players:{limits.network_of(address)}"
        self._caps.cap(
            self._held[crowd],
            limits.LISTENERS_FOR_PLAYERS_ON_AN_ADDRESS,
            say("limit.address_listeners", "open streams and long polls from this address"),
        )
        return [holder, crowd]

    def _count(self, holders: list[str], change: int) -> None:
        LISTENERS.inc(change)
        self._free -= change
        for holder in holders:
            self._held[holder] += change
            if not self._held[holder]:
                del self._held[holder]
