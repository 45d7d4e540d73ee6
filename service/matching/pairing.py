"""Forming tables from the tickets that wait."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from manille.domain.seats import PARTNER, SEATS, Seat
from manille.infra.stores.tickets import StoredTicket

Party = tuple[StoredTicket, ...]  # one player, or two who named each other


def form_tables(waiting: Sequence[StoredTicket], now: int) -> Iterator[list[Party]]:
    """Oldest first. Once one player's time is up, all who accept bots share a table with them."""
    pools = defaultdict[str, list[StoredTicket]](list)
    for ticket in waiting:
        pools[ticket.pool].append(ticket)
    for tickets in pools.values():
        tables, left = _fill(_parties(tickets))
        yield from tables
        willing = [party for party in left if all(t.bots_at is not None for t in party)]
        if any((ticket.bots_at or 0) <= now for party in willing for ticket in party):
            yield willing


def draw_seats(table: Sequence[Party], random: Random) -> dict[Seat, StoredTicket]:
    """At random, with pairs facing each other."""
    free, seats = random.sample(SEATS, len(SEATS)), {}
    for party in sorted(table, key=len, reverse=True):
        for seat, ticket in zip((free[0], PARTNER[free[0]]), party, strict=False):
            seats[seat] = ticket
            free.remove(seat)
    return seats


def _parties(tickets: Sequence[StoredTicket]) -> list[Party]:
    seen: dict[str, StoredTicket] = {}
    parties: list[Party] = []
    for ticket in tickets:
        seen[ticket.player] = ticket
        if ticket.partner is None:
            parties.append((ticket,))
        elif (partner := seen.get(ticket.partner)) and partner.partner == ticket.player:
            parties.append((partner, ticket))
    return parties


def _fill(parties: Sequence[Party]) -> tuple[list[list[Party]], list[Party]]:
    """Full tables, each made as soon as it can be, and those who are left."""
    tables: list[list[Party]] = []
    left: list[Party] = []
    for party in parties:
        left.append(party)
        table: list[Party] = []
        # Pairs sit first: one who came alone fits in anywhere later.
        for candidate in sorted(left, key=len, reverse=True):
            if _size(table) + len(candidate) <= len(SEATS):
                table.append(candidate)
        if _size(table) == len(SEATS):
            tables.append(table)
            left = [party for party in left if party not in table]
    return tables, left


def _size(table: Sequence[Party]) -> int:
    return sum(map(len, table))
