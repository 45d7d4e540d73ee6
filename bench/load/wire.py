"""A light asynchronous client, for loads whose own cost must stay small."""

import asyncio
from collections import Counter
from typing import Any, NamedTuple

import msgspec

from tests.harness.process import HOST


class Answer(NamedTuple):
    status: int
    body: bytes
    retry_after: int

    def json(self) -> Any:
        return msgspec.json.decode(self.body)


def head(method: str, path: str, token: str = "", length: int = 0) -> bytes:
    bearer = f"Authorization: Bearer {token}\r\n" if token else ""
    return (
        f"{method} {path} HTTP/1.1\r\nHost: x\r\n{bearer}Content-Length: {length}\r\n\r\n".encode()
    )


class Wire:
    """One connection, made when first needed. It counts the statuses that it gets."""

    def __init__(self, port: int, statuses: Counter[int]) -> None:
        self._port = port
        self._statuses = statuses
        self._ends: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, data: bytes) -> asyncio.StreamReader:
        self._ends = self._ends or await asyncio.open_connection(HOST, self._port)
        reader, writer = self._ends
        writer.write(data)
        return reader

    async def ask(self, method: str, path: str, token: str = "", body: bytes = b"") -> Answer:
        reader = await self.send(head(method, path, token, len(body)) + body)
        start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = dict(line.split(": ", 1) for line in lines)
        if "content-length" in headers:
            body = await reader.readexactly(int(headers["content-length"]))
        else:  # a stream, which is read to its end and not kept
            while size := int(await reader.readline(), 16):
                await reader.readexactly(size + 2)
            body = await reader.readline()
        _, status, _ = start.split(" ", 2)
        self._statuses[int(status)] += 1
        return Answer(int(status), body, int(headers.get("retry-after", 0)))

    async def insist(self, method: str, path: str, token: str = "", body: bytes = b"") -> Answer:
        """Ask again after each Retry-After."""
        while (answer := await self.ask(method, path, token, body)).retry_after:
            await asyncio.sleep(answer.retry_after)
        return answer

    def close(self) -> None:
        if self._ends:
            _, writer = self._ends
            writer.transport.abort()
