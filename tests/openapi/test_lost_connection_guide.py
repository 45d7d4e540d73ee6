"""The guide's program plays north, over a connection that is really cut."""

import re
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness import ok, wait_until
from tests.harness.node import environment
from tests.service.relay import Relay

pytestmark = pytest.mark.served

GUIDE = Path(__file__).parents[2] / "docs/guide-lost-connection.md"


class CuttingRelay(Relay):
    def cut(self):
        for each in self._sockets[1:]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def test_every_move_is_played_once_and_every_entry_is_shown_once(api, tmp_path):
    [program] = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
    # West deals and north leads, so that north always waits for the test's first move.
    table = api.table(rules={"preset": "basic", "deal_limit": 1}, first_dealer="west")
    ok(api.put(f"{table.path}/seats/north/away", table.players["north"]))
    shown = tmp_path / "shown.txt"
    mishaps = iter(["cut", "answer", "cut", "lost", "cut"])

    with CuttingRelay(int(api.url.rpartition(":")[2])) as relay, shown.open("w") as output:
        arguments = [relay.instead_of(api.url), table.players["north"].token, table.id]
        player = subprocess.Popen(
            [sys.executable, "-c", program, *arguments],
            stdout=output,
            env=environment({"NO_PROXY": "*"}),
        )
        try:
            wait_until(lambda: not table.view()["away"], "north to come back")
            while (view := table.view())["status"] == "playing":
                version = view["version"]
                if view["turn"] == "north":
                    wait_until(lambda at=version: table.view()["version"] > at, "north's move")
                    continue
                wait_until(lambda at=version: f"\n{at} " in shown.read_text(), "the entry")
                if view["turn"] == "west" and (mishap := next(mishaps, None)):
                    relay.cut() if mishap == "cut" else relay.spoil(b"/actions", mishap)
                ok(table.act(*table.next_move()))
            assert player.wait(60) == 0
        finally:
            player.kill()

    entries = [f"{entry['version']} {entry['event']['type']}" for entry in table.entries()]
    assert shown.read_text().splitlines() == entries
    sent = b"".join(relay.sent).decode()
    keys = re.findall(r"Idempotency-Key: (\S+)", sent)
    assert len(keys) - 2 >= len(set(keys)) >= 8
    assert len(set(re.findall(r"Last-Event-ID: (\d+)", sent))) >= 4
