"""For running a job in this process, with a move made at a chosen moment."""

import asyncio
from contextlib import asynccontextmanager


class Interrupted:
    """A real database. `happen` comes before read `place` of a game, or the first transaction."""

    def __init__(self, database, key, place, happen):
        self.database, self.key, self.place, self.happen = database, key, place, happen
        self.reads = self.transactions = 0

    def __getattr__(self, name):
        return getattr(self.database, name)

    async def fetch(self, sql, *args):
        if args == (self.key,):
            self.reads += 1
            if self.reads == self.place:
                await asyncio.to_thread(self.happen)
        return await self.database.fetch(sql, *args)

    @asynccontextmanager
    async def transaction(self):
        self.transactions += 1
        if self.place is None and self.transactions == 1:
            await asyncio.to_thread(self.happen)
        async with self.database.transaction() as tx:
            yield tx


class Faults(list):
    fault = list.append

    def expect(self, total): ...

    def advance(self, amount=1): ...
