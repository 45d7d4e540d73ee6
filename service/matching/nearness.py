"""How far apart in rating players may be at one table. The longer they wait, the further."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from manille.infra.stores.tickets import StoredTicket

GAP_AT_ONCE = 50
GAP_PER_SECOND = 25
_ANY_GAP_MS = 30_000


@dataclass
class Nearness:
    ratings: Mapping[str, int]  # by player; if it is empty, all are equal
    now: int

    def too_far(self, one: Sequence[StoredTicket], other: Sequence[StoredTicket]) -> bool:
        """The longer wait of the two counts, so that nobody is held up by newcomers."""
        waited = max(self.now - min(ticket.created_at for ticket in (*one, *other)), 0)
        gap = abs(self._rating(one) - self._rating(other))
        return waited < _ANY_GAP_MS and gap > GAP_AT_ONCE + GAP_PER_SECOND * waited / 1000

    def _rating(self, party: Sequence[StoredTicket]) -> float:
        return sum(self.ratings.get(ticket.player, 0) for ticket in party) / len(party)
