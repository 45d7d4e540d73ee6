"""An answer's head and body in one write. uvicorn makes two, and each is a packet."""

import asyncio


class OneWrite:
    """Stands in for the transport of one answer that has a body, so not for HEAD.

    It holds a head that gives a length, since the body is then at hand. A stream's goes at once.
    """

    __slots__ = ("_head", "_is_first", "_transport")

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""
        self._is_first = True

    def write(self, data: bytes) -> None:
        if self._is_first and b"\r\ncontent-length: " in data:
            self._head = data
        else:
            data, self._head = self._head + data, b""
            self._transport.write(data)
        self._is_first = False

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def close(self) -> None:
        if self._head:
            self.write(b"")
        self._transport.close()
