"""What the node, Postgres and the machine were doing while moves stalled.

The node says in its log when its loop stands still. A process of its own asks Postgres what slow
statements wait for, and notices when it is held up itself, as by a hypervisor.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

import asyncpg

from bench.load.client import Client

STALL_SECONDS = 0.08
_SAMPLE_SECONDS = 0.025
_WAITS = """
SELECT DISTINCT backend_type || ' ' || coalesce(wait_event_type || ':' || wait_event, 'computing')
FROM pg_stat_activity
WHERE pid <> pg_backend_pid() AND (
    state = 'active' AND clock_timestamp() - query_start > interval '20 ms'
    OR backend_type <> 'client backend' AND wait_event_type = 'IO')"""


@dataclass
class Stall:
    """Seconds since 1970."""

    start: float
    end: float
    longest: float
    moves: int = 0
    unsent: float = 0  # the longest that a move was due before the load sent it


@dataclass
class Stalls:
    found: list[Stall] = field(default_factory=list)
    signs: list[tuple[float, str]] = field(default_factory=list)

    def on_move(self, client: Client) -> None:
        if (took := time.perf_counter() - client.due) > STALL_SECONDS:
            now = time.time()
            if self.found and now - took < (last := self.found[-1]).end:
                last.end, last.longest = now, max(last.longest, took)
            else:
                self.found.append(Stall(now - took, now, took))
            self.found[-1].moves += 1
            self.found[-1].unsent = max(self.found[-1].unsent, client.sent - client.due)

    def read_log(self, log: str) -> None:
        for line in map(json.loads, filter(lambda line: "loop stalled" in line, log.splitlines())):
            self.signs.append((datetime.fromisoformat(line["time"]).timestamp(), line["message"]))

    def cause(self, stall: Stall) -> str:
        signs = Counter(sign for at, sign in self.signs if stall.start <= at <= stall.end + 0.02)
        seen = [f"{sign} (x{count})" for sign, count in signs.most_common(4)]
        late = f"{stall.moves} moves, sent up to {stall.unsent * 1000:.0f} ms late"
        return "; ".join([late, *(seen or ["no sign in the node, Postgres or the machine"])])


@contextmanager
def watching(database_url: str) -> Iterator[Stalls]:
    stalls = Stalls()
    with tempfile.TemporaryFile("w+") as notes:
        with subprocess.Popen([sys.executable, "-m", __name__, database_url], stdout=notes) as spy:
            try:
                yield stalls
            finally:
                spy.kill()
        notes.seek(0)
        stalls.signs += [(at, sign) for at, sign in map(json.loads, notes)]


async def _sample(url: str) -> None:
    connection = await asyncpg.connect(url, ssl=False)
    while True:
        asked = time.monotonic()
        signs = [f"Postgres: {wait}" for (wait,) in await connection.fetch(_WAITS)]
        asleep = time.monotonic()
        if asleep - asked > 0.05:
            signs.append("Postgres: slow even to answer a look at its activity")
        await asyncio.sleep(_SAMPLE_SECONDS)
        if time.monotonic() - asleep > _SAMPLE_SECONDS + 0.05:
            signs.append("The machine: an idle process was held up too")
        for sign in signs:
            print(json.dumps([time.time(), sign]), flush=True)


if __name__ == "__main__":
    asyncio.run(_sample(sys.argv[1]))
