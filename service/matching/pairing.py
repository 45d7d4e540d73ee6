"""Forming tables from the tickets that wait."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from manille.domain.seats import PARTNER, SEATS, Seat
from manille.infra.tickets import StoredTicket

Party = tuple[StoredTicket, ...]  # one player, or two who named each other


def form_tables(waiting: Sequence[StoredTicket], now: int) -> Iterator[list[Party]]:
    """Oldest first. A table that is not full is one whose players all accept bots by now."""
    pools = defaultdict[str, list[StoredTicket]](list)
    for ticket in waiting:
        pools[ticket.pool].append(ticket)
    for tickets in pools.values():
        tables = _fill(_parties(tickets))
        yield from (table for table in tables if _size(table) == len(SEATS))
        left = [party for table in tables if _size(table) < len(SEATS) for party in table]
        willing = [party for party in left if all(t.bots_at is not None for t in party)]
        for table in _fill(willing):
            if any((ticket.bots_at or 0) <= now for party in table for ticket in party):
                yield table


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


def _fill(parties: Sequence[Party]) -> list[list[Party]]:
    tables: list[list[Party]] = []
    while parties:
        table = _first_table(parties)
        tables.append(table)
        parties = [party for party in parties if not any(party is taken for taken in table)]
    return tables


def _first_table(parties: Sequence[Party]) -> list[Party]:
    table: list[Party] = []
    for party in parties:
        if _size(table) + len(party) <= len(SEATS):
            table.append(party)
        if _size(table) == len(SEATS):
            return table
    # A seat is over. One who came alone makes way, if a pair then fills the table.
    pairs = [party for party in parties if len(party) > 1 and party not in table]
    if pairs:
        table.remove([party for party in table if len(party) == 1][-1])
        table.append(pairs[0])
    return table


def _size(table: Sequence[Party]) -> int:
    return sum(map(len, table))
