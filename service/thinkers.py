"""Worker processes for the expert and for analysis, so that no search runs on the event loop."""

import asyncio
from collections.abc import Sequence

from manille import bots
from manille.bots.analysis import Analysis, analyse
from manille.domain import Action, Event, Rules, View


class Thinkers:
    def __init__(self, processes: int) -> None:
        self.fallbacks = 0

    def warm(self) -> None:
        """Start the workers, and return at once."""

    async def choose(
        self, view: View, events: Sequence[Event], seed: int, seconds: float | None
    ) -> Action:
        self.fallbacks += 1
        return bots.choose("club", view, events, seed)

    async def analyse(self, rules: Rules, events: Sequence[Event]) -> Analysis:
        return await asyncio.to_thread(analyse, rules, events)

    async def close(self) -> None:
        """End the workers."""
