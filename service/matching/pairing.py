"""Forming tables from the tickets that wait."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from manille.domain.seats import PARTNER, SEATS, Seat
from manille.infra.stores.tickets import StoredTicket
from manille.service.accounts.apart import Pairs

_CANDIDATES = 24  # more than three wait only where players are kept apart
Party = tuple[StoredTicket, ...]  # one player, or two who named each other


def form_tables(
    waiting: Sequence[StoredTicket], now: int, apart: Pairs = ()
) -> Iterator[list[Party]]:
    """Oldest first. Once one player's time is up, all who accept bots share a table with them."""
    pools = defaultdict[str, list[StoredTicket]](list)
    for ticket in waiting:
        pools[ticket.pool].append(ticket)
    for tickets in pools.values():
        parties = [party for party in _parties(tickets) if not _clash(party, party, apart)]
        tables, left = _fill(parties, apart)
        yield from tables
        willing = [party for party in left if all(t.bots_at is not None for t in party)]
        while due := [party for party in willing if any((t.bots_at or 0) <= now for t in party)]:
            table = _seat(due[0], willing, apart)
            yield table
            willing = [party for party in willing if party not in table]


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


def _fill(parties: Sequence[Party], apart: Pairs) -> tuple[list[list[Party]], list[Party]]:
    """Full tables, each made as soon as it can be, and those who are left."""
    tables: list[list[Party]] = []
    left: list[Party] = []
    for party in parties:
        left.append(party)
        table = _seat(party, left, apart)
        if _size(table) == len(SEATS):
            tables.append(table)
            left = [party for party in left if party not in table]
    return tables, left


def _seat(first: Party, others: Sequence[Party], apart: Pairs) -> list[Party]:
    """The fullest table around `first`, in the order of `others`, which holds it too."""
    # Pairs sit first: one who came alone fits in anywhere later.
    candidates = sorted([party for party in others if party != first], key=len, reverse=True)
    table = _fullest([first], candidates[:_CANDIDATES], apart)
    return sorted([party for party in others if party in table], key=len, reverse=True)


def _fullest(table: list[Party], candidates: Sequence[Party], apart: Pairs) -> list[Party]:
    best = table
    for place, party in enumerate(candidates, 1):
        if _size(best) == len(SEATS):
            break
        if _size([*table, party]) <= len(SEATS) and not any(_clash(party, p, apart) for p in table):
            best = max(best, _fullest([*table, party], candidates[place:], apart), key=_size)
    return best


def _clash(one: Party, other: Party, apart: Pairs) -> bool:
    return any(frozenset((a.player, b.player)) in apart for a in one for b in other)


def _size(table: Sequence[Party]) -> int:
    return sum(map(len, table))
