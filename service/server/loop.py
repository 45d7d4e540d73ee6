"""The event loop: uvloop, which keeps accepting connections when it is overloaded.

libuv accepts one connection in each round of the loop. Under overload a round is long, and
newcomers would wait seconds in the kernel's queue for what should be a quick 503.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

import uvloop

_SLOW_ROUND_SECONDS = 0.01
_ACCEPTED_AT_ONCE = 256

_MakeProtocol = Callable[[], asyncio.Protocol]


class Loop(uvloop.Loop):
    async def create_server(self, protocol_factory: Any, *args: Any, **options: Any) -> Any:
        opening: set[asyncio.Task[None]] = set()

        def accepted() -> Any:
            self.call_later(0.001, catch_up, monotonic())
            return protocol_factory()

        def catch_up(asked: float) -> None:
            # While rounds are short, one at a time shares connections evenly between workers.
            if monotonic() - asked > _SLOW_ROUND_SECONDS:
                for listening in server.sockets or ():
                    for connection in _waiting(listening):
                        task = self.create_task(self._open(protocol_factory, connection))
                        opening.add(task)
                        task.add_done_callback(opening.discard)

        server: Any = await super().create_server(accepted, *args, **options)
        return server

    async def _open(self, make_protocol: _MakeProtocol, connection: socket.socket) -> None:
        try:
            await self.connect_accepted_socket(make_protocol, connection)
        except OSError:  # the client has left
            connection.close()


def _waiting(listening: socket.socket) -> list[socket.socket]:
    found: list[socket.socket] = []
    with suppress(OSError), listening.dup() as door:
        door.setblocking(False)
        while len(found) < _ACCEPTED_AT_ONCE:
            found.append(door.accept()[0])
    return found
