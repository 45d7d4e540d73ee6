"""The time as an in-process node sees it."""

from time import time_ns


class Clock:
    """Milliseconds since 1970. It runs with the real time until it is stopped.

    A node looks for what is due a few times a second, so after `advance` wait for the effect:
    `table.view(after=version, wait=60)`, or `wait_until`.
    """

    def __init__(self) -> None:
        self._ahead = 0
        self._stopped_at: int | None = None

    def __call__(self) -> int:
        return (self._stopped_at or time_ns() // 1_000_000) + self._ahead

    def stop(self) -> None:
        """From now on only the test moves it, so nothing runs out on a slow machine."""
        self._stopped_at = self() - self._ahead

    def advance(self, seconds: float) -> None:
        self._ahead += round(seconds * 1000)

    def set(self, ms: int) -> None:
        self._ahead += ms - self()
