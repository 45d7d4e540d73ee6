from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from bench import strength
from bench.strength import CLUB, EASY, MATCHES, RULES, Match
from bench.strength_duel import duplicate_game
from bench.strength_figures import Figure, documented


def test_the_page_has_a_row_for_every_match():
    page = documented()
    assert page.keys() == MATCHES.keys()
    assert page["expert-club"].games_won
    for row in page.values():
        assert all(figure.margin > 0 for figure in row if figure)


def test_a_smaller_sample_is_allowed_to_fall_further_short():
    claim = Figure(mean=10, margin=1.96, pairs=300)
    assert claim.lowest_by_chance(100) == pytest.approx(4)
    assert claim.lowest_by_chance(10**9) == pytest.approx(7)


def test_equal_players_win_one_game_of_a_pair_each():
    assert duplicate_game(RULES, CLUB, CLUB, seed=0) == 0.5


def test_the_benchmark_fails_only_for_a_bot_that_got_weaker(monkeypatch):
    monkeypatch.setattr(strength, "ProcessPoolExecutor", ThreadPoolExecutor)  # sees the swap below
    arguments = ["club-easy", "--deals", "20", "--games", "4"]
    as_it_is = CliRunner().invoke(strength.main, arguments)
    assert as_it_is.exit_code == 0, as_it_is.output

    monkeypatch.setitem(MATCHES, "club-easy", Match(EASY, CLUB))
    weakened = CliRunner().invoke(strength.main, arguments)
    assert weakened.exit_code == 1
    assert "club-easy (net score), club-easy (% of games won)" in weakened.output
