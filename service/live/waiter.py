"""Waiting for news, in a stream or a long poll."""

import asyncio
from time import monotonic

from manille.service.api.caller import Caller

_TIMER_STEP = 0.001  # uvloop's timers can ring this much early


class Waiter:
    """A caller who holds a stream or a long poll open. Close it when they leave.

    A stream waits again after every frame. It keeps one timer through those waits, and sets it
    anew only if it rings too early.
    """

    __slots__ = (
        "_loop",
        "_news",
        "_rings_at",
        "_timer",
        "_until",
        "caller",
        "closed",
        "must_reauthenticate",
    )

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.closed = False
        self.must_reauthenticate = False  # their credentials may have been revoked
        self._loop = asyncio.get_running_loop()
        self._news: asyncio.Future[bool] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._until = self._rings_at = 0.0

    def wait(self, seconds: float) -> asyncio.Future[bool]:
        """False if nothing happened in that time."""
        self._news = self._loop.create_future()
        self._until = monotonic() + seconds
        if self._timer is None or self._until < self._rings_at - _TIMER_STEP:
            self._set_timer()
        return self._news

    def wake(self, news: bool = True) -> None:
        if self._news and not self._news.done():
            self._news.set_result(news)

    def close(self) -> None:
        self.closed = True
        self._stop_timer()
        self.wake()

    def _set_timer(self) -> None:
        self._stop_timer()
        self._rings_at = self._until
        self._timer = self._loop.call_later(self._until - monotonic(), self._ring)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _ring(self) -> None:
        self._timer = None
        if self._until > monotonic() + _TIMER_STEP:
            self._set_timer()
        else:
            self.wake(news=False)
