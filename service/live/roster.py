"""The players who listen to games on this node, and its report of them to the other nodes."""

from collections import Counter, deque
from secrets import token_hex
from time import monotonic

from manille.infra.db.database import Database
from manille.infra.stores import presence
from manille.service.runtime.clock import Clock

RENEW_MS = 3000
LEASE_MS = 10_000  # so long do the players of a node that has crashed stay present
LINGER_SECONDS = 2.0  # bridges the gap between two long polls, which then cost no write
_REMOVED_AFTER_MS = 60_000
_GAMES_IN_A_REPORT = 2000


class Roster:
    """Games go by their keys."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self.changed: set[int] = set()  # for the caller to empty
        self._database = database
        self._clock = clock
        self._here: dict[int, Counter[str]] = {}
        self._lingering: deque[tuple[float, int, str]] = deque()
        self._start_over()
        database.on_new_epoch.append(self._start_over)

    def _start_over(self) -> None:
        """Report everything again under a new name, since the database may have lost any of it."""
        self.node = token_hex(8)
        self._serial = 0
        self._renewed_at = 0
        # The serials as they stood at the last two calls of `tidy`.
        self._seen_by_all = 0
        self._tidied = 0
        self._unreported = set(self._here)

    def players(self, game: int) -> set[str]:
        return set(self._here.get(game, ()))

    def count(self, game: int) -> int:
        return len(self._here.get(game, ()))

    def arrive(self, game: int, player: str) -> bool:
        """Whether that is news."""
        listeners = self._here.get(game) or self._here.setdefault(game, Counter())
        listeners[player] += 1
        if listeners[player] == 1:
            self._note(game)
        return listeners[player] == 1

    def leave(self, game: int, player: str) -> None:
        listeners = self._here[game]
        listeners[player] -= 1
        if not listeners[player]:
            del listeners[player]
            if not listeners:
                del self._here[game]
            self._note(game)

    def leave_soon(self, game: int, player: str) -> None:
        self._lingering.append((monotonic() + LINGER_SECONDS, game, player))

    async def report(self) -> None:
        """Write what has changed, or only renew the lease. A node with nobody writes nothing."""
        while self._lingering and self._lingering[0][0] <= monotonic():
            _, game, player = self._lingering.popleft()
            self.leave(game, player)
        now = self._clock()
        lease_is_due = self._here and not 0 <= now - self._renewed_at < RENEW_MS
        if not (self._unreported or lease_is_due):
            return
        unreported = self._unreported
        games = [unreported.pop() for _ in range(min(len(unreported), _GAMES_IN_A_REPORT))]
        try:
            await self._write(games, now)
        except Exception:
            self._unreported.update(games)
            raise

    async def tidy(self) -> None:
        """Remove silent nodes, and our empty rows that all have had time to see."""
        if self._tidied < self._seen_by_all:
            await presence.forget_empty(self._database, self.node, self._seen_by_all)
        self._tidied, self._seen_by_all = self._seen_by_all, self._serial
        for node in await presence.silent_nodes(self._database, self._clock() - _REMOVED_AFTER_MS):
            await self._remove(node)

    async def withdraw(self) -> None:
        if self._serial:
            await self._remove(self.node)

    async def _write(self, games: list[int], now: int) -> None:
        # A failed write may have been committed, so no serial is used twice.
        is_first, node = not self._serial, self.node
        serial = self._serial = self._serial + 1
        async with self._database.transaction() as tx:
            if is_first:
                await presence.add_node(tx, node, now)
            if not await presence.renew_node(tx, node, now, serial):
                self._start_over()
            elif games:
                await presence.report(tx, node, serial, {g: self.players(g) for g in games})
        self._renewed_at = now

    async def _remove(self, node: str) -> None:
        async with self._database.transaction() as tx:
            await presence.remove_node(tx, node)

    def _note(self, game: int) -> None:
        self.changed.add(game)
        self._unreported.add(game)
