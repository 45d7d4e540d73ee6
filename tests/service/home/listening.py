"""A player's stream, as a home screen reads it."""

from contextlib import contextmanager

from tests.harness import ok
from tests.harness.api import frames

TABLES, TICKET = "/v1/players/me/tables", "/v1/quick-match"


class Screen:
    """`seen` has the last frame of each kind, and `count` how many there were."""

    def __init__(self, stream):
        self.stream, self.seen, self.count = stream, {}, 0
        self.until("ticket", lambda _: True)

    def until(self, event, holds):
        for _ in range(1000):  # heartbeats count, so that this ends
            if event in self.seen and holds(self.seen[event]):
                return self.seen[event]
            if (frame := next(self.stream)).event != "comment":
                self.seen[frame.event] = frame.data
                self.count += 1
        raise AssertionError(f"It stays {self.seen.get(event)}")

    def games(self, holds):
        return self.until("tables", lambda tables: holds(tables["games"]))["games"]


@contextmanager
def screen(api, player):
    with api.http.stream("GET", "/v1/players/me/stream", headers=player.headers) as answer:
        assert answer.status_code == 200, answer.read()
        yield Screen(frames(answer.iter_lines(), comments=True))


def tables(api, player):
    return ok(api.get(TABLES, player))["games"]
