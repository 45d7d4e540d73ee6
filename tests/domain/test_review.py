import pytest
from msgspec.structs import asdict

from manille.domain import Concede, replay
from manille.domain.review import open_deal
from manille.domain.seats import TEAM, TEAMS
from tests.domain.games import Table, any_table


@pytest.mark.parametrize("seed", range(8))
def test_a_scored_deal_shows_the_hands_before_each_trick(seed):
    table = any_table(seed).play()
    number = table.game.deals_dealt
    deal = open_deal(table.events, number)
    assert (deal.deal, deal.result, deal.prepared) == (number, table.game.last_deal, False)
    assert [trick.number for trick in deal.tricks] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert deal.hands == deal.tricks[0].hands
    for trick in deal.tricks:
        assert asdict(trick.hands) == replay(table.events[: trick.version - 4]).deal.hands
        taken = replay(table.events[: trick.version]).deal.phase.last_trick
        assert (trick.cards, trick.winner) == (taken.cards, taken.winner)
    for team in TEAMS:
        counted = sum(trick.points for trick in deal.tricks if TEAM[trick.winner] == team)
        assert counted == deal.result.points.of(team)


def test_a_deal_stays_shut_until_it_is_scored():
    table = Table(seed=3).sit()
    while table.game.deals_dealt == 1:
        assert open_deal(table.events, 1) is None
        table.move()
    assert open_deal(table.events, 1).dealer == "north"
    table.act(Concede())
    assert [open_deal(table.events, deal) for deal in (-1, 0, 2, 3)] == [None] * 4
