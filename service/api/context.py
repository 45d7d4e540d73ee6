"""What middleware, guards and handlers know about the request in hand."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from manille.service.api.caller import SPECTATOR, Caller
from manille.service.runtime.clock import Clock
from manille.service.runtime.settings import Settings

T = TypeVar("T")

STATE_KEY = "manille"


@dataclass(slots=True)
class Worker:
    """What all the requests to one node share."""

    settings: Settings
    clock: Clock
    random: Random
    secret: bytes  # the installation's, which keys the digests of idempotency keys
    load: int = 0  # requests being worked on now


class RequestContext:
    """It is kept in the connection's state, and not as its `user`, which may be a host's."""

    __slots__ = ("_held", "_working", "address", "caller", "headers", "reauthenticate", "worker")

    # Raises a Refusal if the credentials have been revoked since the request came in.
    reauthenticate: Callable[[], Awaitable[Caller]]

    def __init__(self, worker: Worker, headers: dict[bytes, bytes], address: str) -> None:
        self.worker = worker
        self.headers = headers
        self.address = address
        self.caller = SPECTATOR
        self._working = False
        self._held: ExitStack | None = None

    def start_work(self) -> None:
        """Count the request as load."""
        if not self._working:
            self._working = True
            self.worker.load += 1

    def stop_work(self) -> None:
        """A request that only waits, for its body or for a move, must not crowd others out."""
        if self._working:
            self._working = False
            self.worker.load -= 1

    def hold(self, resource: AbstractContextManager[T]) -> T:
        """Keep a resource until the answer has been sent, which for a stream is its end."""
        self._held = self._held or ExitStack()
        return self._held.enter_context(resource)

    def finish(self) -> None:
        self.stop_work()
        if self._held:
            self._held.close()


def context_of(scope: Any) -> RequestContext:
    context: RequestContext = scope["state"][STATE_KEY]
    return context
