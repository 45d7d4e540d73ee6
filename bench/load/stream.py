"""A player's event stream, which notes when each entry arrives."""

import re
from time import perf_counter

from bench.load.client import BenchError, dial, get
from bench.load.table import Table
from manille.domain import Seat

_ID = re.compile(rb"^id: ?(\d+)\r?$", re.MULTILINE)


class Stream:
    def __init__(self, port: int, table: Table, seat: Seat) -> None:
        self.game = table.seen.id
        self.heard: dict[int, float] = {}
        self._unread = b""
        self.socket = dial(port)
        path = f"/v1/games/{self.game}/stream?after={table.seen.version}"
        self.socket.sendall(get(path, table.tokens[seat]))

    def wait_until_open(self) -> None:
        """The first frame is the view."""
        self.socket.settimeout(60)
        answer = b""
        while b'"legal_actions"' not in answer:
            answer += self._read()
            if not answer.startswith(b"HTTP/1.1 200"):
                raise BenchError(f"A stream was refused: {answer.decode()}")

    def hear(self) -> None:
        lines, _, self._unread = (self._unread + self._read()).rpartition(b"\n")
        now = perf_counter()
        for version in _ID.findall(lines):
            self.heard.setdefault(int(version), now)

    def check_open(self) -> None:
        self.socket.setblocking(False)
        try:
            while not self._read().endswith(b"\r\n0\r\n\r\n"):
                pass
        except BlockingIOError:
            return
        raise BenchError(f"The server ended the stream of game {self.game}")

    def _read(self) -> bytes:
        if data := self.socket.recv(65536):
            return data
        raise BenchError(f"The server closed the stream of game {self.game}")
