"""A table as users have it: an app's game on a clock, which its four players follow on streams."""

import re
from typing import Any

from bench.load.client import BenchError, Client, Follower, Script, dial, get
from bench.load.table import Table
from manille.domain import SEATS, Seat

_VERSION = re.compile(rb'"version":(\d+)').search
_VIEW = b"event: view\ndata: "


class RealTable(Table):
    """A move counts once it is answered and all four players have their new view."""

    turn_seconds = 300  # it must not run out while the other contenders take their turns

    def __init__(self, port: int, *, app_key: bytes, **options: Any) -> None:
        self.app_key = app_key
        super().__init__(port, **options)

    def connect(self) -> None:
        super().connect()
        if self.ledgers and self.seen.turn:
            self._follow()
            _await_views(self)

    def followers_have(self, answer: bytes) -> bool:
        version = _version_in(answer)
        return not self.is_move or all(player.version >= version for player in self.followers)

    def _sit_down(self, game: bytes) -> Script:
        self.dismiss_followers()
        yield from super()._sit_down(game)
        self._follow()

    def _follow(self) -> None:
        path = f"/v1/games/{self.seen.id}/stream?after={self.seen.version}"
        self.followers = [_Player(self, seat, get(path, self.tokens[seat])) for seat in SEATS]


class HollowTable(Client):
    """The same traffic, for the baseline that has no game."""

    def __init__(self, port: int, game: str, script: Script) -> None:
        self._stream = f"/v1/games/{game}/stream?seat="
        super().__init__(port, script)

    def connect(self) -> None:
        super().connect()
        self.followers = [_Player(self, seat, get(self._stream + seat, b"")) for seat in SEATS]
        _await_views(self)

    def followers_have(self, answer: bytes) -> bool:
        version = _version_in(answer)
        return all(player.version >= version for player in self.followers)


def _await_views(table: Client) -> None:
    for player in table.followers:
        while player.version < 0:
            player.receive()


class _Player(Follower):
    def __init__(self, table: Client, seat: Seat, asking: bytes) -> None:
        super().__init__(table, dial(table.port))
        self._own = b'"you":"%b"' % seat.encode()
        self.socket.sendall(asking)

    def parse(self) -> None:
        if self.buffer.startswith(b"HTTP/") and not self.buffer.startswith(b"HTTP/1.1 200"):
            raise BenchError(f"A stream was refused: {self.buffer.decode()}")
        frames, _, self.buffer = self.buffer.rpartition(b"\n\n")
        _, found, view = frames.rpartition(_VIEW)
        if found:
            if self._own not in view:
                raise BenchError("A player was sent a view that is not their own")
            self.version = _version_in(view)


def _version_in(view: bytes) -> int:
    found = _VERSION(view)
    return int(found[1]) if found else 0
