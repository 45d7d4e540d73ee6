import pytest
from msgspec.structs import replace

from manille.domain import SEATS, ChooseTrump, Look, Pass, Tap, house_rules, view
from manille.domain.cards import DECK, POINTS
from manille.domain.game import Playing
from manille.domain.scoring import MAX_STACKED_TIES, factors
from manille.domain.seats import ByTeam
from tests.domain.games import Table


def table(preset="full", **options):
    return Table(house_rules(preset, **options)).sit()


def scored(table, count, calls="hearts", tricks="4-3"):
    """Make the calls, skip to a last trick of four sevens, and play it. Gives the award."""
    said = calls.split()
    if table.game.rules.blind and "blind" not in said:
        table.act(Look())
    table.act(ChooseTrump("no_trump" if "no-trump" in said else "hearts", "blind" in said))
    for _ in range(2 if "double-tapped" in said else said.count("tapped")):
        table.act(Tap())
    while not isinstance(table.game.deal.phase, Playing):
        table.act(Pass())
    points, won = (ByTeam(*map(int, pair.split("-"))) for pair in (count, tricks))
    points = points.plus("north_south", -table.game.rules.trick_points)
    deal = table.game.deal
    phase = replace(deal.phase, turn="north", points=points, tricks_won=won)
    sevens = {seat: (f"7{suit}",) for seat, suit in zip(SEATS, "HCDS", strict=True)}
    table.game = replace(table.game, deal=replace(deal, hands=sevens, phase=phase))
    awarded = table.play(moves=4).game.last_deal.awarded
    return f"{awarded.north_south}-{awarded.east_west}"


def test_what_each_card_counts():
    assert [POINTS[f"{rank}S"] for rank in "TAKQJ987"] == [5, 4, 3, 2, 1, 0, 0, 0]
    assert sum(POINTS[card] for card in DECK) == 60


@pytest.mark.parametrize(
    ("count", "calls", "awarded"),
    [
        ("40-20", "hearts", "10-0"),
        ("26-34", "hearts", "0-4"),
        ("35-25", "no-trump tapped", "20-0"),
        ("35-25", "blind no-trump", "20-0"),
        ("35-25", "hearts double-tapped", "20-0"),
        ("30-30", "blind no-trump tapped", "0-0"),
    ],
)
def test_what_a_deal_scores(count, calls, awarded):
    assert scored(table(), count, calls) == awarded


def test_every_factor_at_once_makes_one_point_thirty_two():
    game = table()
    scored(game, "30-30")
    assert scored(game, "31-29", "blind no-trump double-tapped") == "32-0"


def test_a_tie_doubles_only_the_next_deal_and_its_own_factors_lapse():
    game = table()
    scored(game, "30-30", "blind no-trump tapped")
    assert view(game.game, None).multiplier == 2
    assert [scored(game, "31-29"), scored(game, "31-29")] == ["2-0", "1-0"]


@pytest.mark.parametrize(
    ("tie", "after_one_two_three"),
    [("nothing", [1, 1, 1]), ("double_next", [2, 2, 2]), ("stack", [2, 4, 8])],
)
def test_ties_in_a_row(tie, after_one_two_three):
    game = table(tie=tie)
    for multiplier in after_one_two_three:
        scored(game, "30-30")
        assert view(game.game, None).multiplier == multiplier
    assert scored(game, "31-29") == f"{multiplier}-0"


def test_stacked_ties_stop_while_a_score_is_still_exact_in_json():
    [tie] = factors(house_rules(tie="stack"), None, ties=1000)
    assert tie.factor == 2**MAX_STACKED_TIES
    assert tie.factor * 16 * 68 + 1000 < 2**53


def test_a_cafe_that_stops_at_four():
    assert scored(table(max_multiplier=4), "35-25", "blind no-trump tapped") == "20-0"
    assert scored(table(max_multiplier=4), "35-25", "no-trump") == "10-0"


def test_with_trick_points_the_excess_over_34_scores_and_34_all_is_the_tie():
    game = table(trick_points=True)
    assert [scored(game, count) for count in ("40-28", "34-34", "33-35")] == ["6-0", "0-0", "0-2"]


def test_a_sweep_scores_the_whole_count_only_with_the_bonus():
    assert scored(table("flemish"), "60-0", tricks="7-0") == "60-0"
    assert scored(table("flemish", trick_points=True), "68-0", tricks="7-0") == "68-0"
    assert scored(table("full"), "60-0", tricks="7-0") == "30-0"


def test_sixty_points_in_seven_tricks_is_no_sweep():
    assert scored(table("flemish"), "60-0", tricks="6-1") == "30-0"


def test_the_first_team_to_reach_the_target_wins():
    game = table(target=11)
    scored(game, "20-40")
    assert game.game.status == "playing"
    scored(game, "29-31")
    assert (game.game.ended.winner, game.game.ended.reason) == ("east_west", "target")


@pytest.mark.parametrize(("second", "winner"), [("25-35", "north_south"), ("20-40", None)])
def test_at_the_deal_limit_the_higher_score_wins_and_equal_scores_draw(second, winner):
    game = table(deal_limit=2)
    scored(game, "40-20")
    scored(game, second)
    assert (game.game.ended.winner, game.game.ended.reason) == (winner, "deal_limit")
