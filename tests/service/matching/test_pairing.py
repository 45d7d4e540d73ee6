"""Forming tables from tickets."""

from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from manille.domain.seats import PARTNER
from manille.infra.stores.tickets import StoredTicket
from manille.service.matching.pairing import draw_seats, form_tables


def ticket(player, partner=None, bots_at=None, pool=""):
    return StoredTicket(player, player, pool, partner, bots_at, 0)


def pair(one, other, **more):
    return ticket(one, other, **more), ticket(other, one, **more)


def tables(*waiting, now=0):
    formed = form_tables(waiting, now)
    return ["".join(sorted(t.player for party in table for t in party)) for table in formed]


def test_the_first_four_alike_get_a_table():
    assert tables(ticket("z", pool="other"), *map(ticket, "abcde")) == ["abcd"]


def test_the_last_who_came_alone_makes_way_for_a_pair():
    assert tables(*map(ticket, "abc"), *pair("x", "y")) == ["abxy"]
    assert tables(ticket("a"), *pair("v", "w"), *pair("x", "y")) == ["vwxy"]


def test_a_partner_who_does_not_name_you_back_is_none():
    assert tables(ticket("x", "a"), *map(ticket, "abc")) == []


def test_bots_fill_a_table_only_for_those_who_accept_them_once_one_has_waited_enough():
    waiting = ticket("a", bots_at=5), ticket("b"), ticket("c", bots_at=9)
    assert tables(*waiting, now=4) == []
    assert tables(*waiting, now=5) == ["ac"]
    assert tables(ticket("x", "y", bots_at=0), ticket("y", "x")) == []


@given(st.lists(st.booleans(), max_size=20))
def test_nobody_is_seated_twice_no_pair_is_split_and_no_table_is_missed(comes_as_pair):
    waiting = []
    for n, as_pair in enumerate(comes_as_pair):
        waiting += pair(f"{n}a", f"{n}b") if as_pair else [ticket(str(n))]
    seated = [draw_seats(table, Random(0)) for table in form_tables(waiting, 0)]
    assert len({t.player for seats in seated for t in seats.values()}) == len(waiting) // 4 * 4
    assert len(seated) == len(waiting) // 4
    for seats in seated:
        assert all(t.partner in (None, seats[PARTNER[seat]].player) for seat, t in seats.items())


def test_every_seating_of_those_who_came_alone_is_about_as_likely():
    table, random = [(ticket(player),) for player in "abcd"], Random(1)
    drawn = Counter(frozenset(draw_seats(table, random).items()) for _ in range(4800))
    assert len(drawn) == 24
    assert all(150 < count < 250 for count in drawn.values())


def test_those_who_are_kept_apart_share_no_table_and_hold_up_nobody():
    def names(waiting, *apart):
        formed = form_tables(waiting, 0, {frozenset(two) for two in apart})
        return ["".join(sorted(t.player for party in table for t in party)) for table in formed]

    assert names([*map(ticket, "abcd")], "ab") == []
    assert names([*map(ticket, "abcde")], "ab", "ac") == ["bcde"]
    assert names([ticket(name, bots_at=0) for name in "abc"], "ab") == ["ac", "b"]
    assert names([*pair("x", "y"), *map(ticket, "ab")], "xy") == []
