"""Passing the choice of trump, the unanswered tap on no-trump, and the turned card."""

import pytest
from msgspec.structs import replace

from manille.domain import (
    PRESETS,
    SEATS,
    ChooseTrump,
    Look,
    Pass,
    Refusal,
    Tap,
    house_rules,
    legal_actions,
    view,
)
from manille.domain.cards import DECK
from manille.domain.events import Dealt
from manille.domain.options import OPTIONS
from manille.domain.review import open_deal
from manille.domain.scoresheet import score_sheet, states
from manille.domain.seats import ByTeam
from manille.domain.shuffle import deal_out, shuffled
from tests.domain.games import Table, any_table


def seen(table):
    return view(table.game, None)


def test_after_the_dealers_pass_the_partner_names_trump_and_nothing_else_changes():
    table = Table(house_rules("flemish", en_face=True)).sit().act(Pass(), "north")
    assert (seen(table).phase, seen(table).turn, seen(table).calls) == (
        "choosing_trump",
        "south",
        None,
    )
    assert Pass() not in legal_actions(table.game, "south")
    with pytest.raises(Refusal, match="you must name trump"):
        table.act(Pass())
    calls = seen(table.act(ChooseTrump("clubs"))).calls
    assert (calls.named_by, calls.passed, seen(table).multiplier) == ("south", (), 1)
    table.act(Pass(), "east").act(Tap(), "west").act(Pass(), "north").act(Pass(), "south")
    assert (seen(table).phase, seen(table).turn) == ("playing", "east")


def test_the_choice_is_passed_only_under_its_rule_and_after_looking():
    for table in (Table(house_rules("flemish")).sit(), Table(house_rules(en_face=True)).sit()):
        with pytest.raises(Refusal) as refused:
            table.act(Pass())
        assert refused.value.code == "wrong_phase"
    table.act(Look()).act(Pass())
    with pytest.raises(Refusal):
        table.act(ChooseTrump("hearts", blind=True))
    assert table.game.turn == "south"


@pytest.mark.parametrize("passes", [0, 1])
@pytest.mark.parametrize(
    ("trump", "allowed", "phase"),
    [
        ("no_trump", False, "playing"),
        ("hearts", False, "double_tapping"),
        ("no_trump", True, "double_tapping"),
    ],
)
def test_only_a_tap_on_no_trump_goes_unanswered(trump, allowed, phase, passes):
    table = Table(house_rules("flemish", double_tap_no_trump=allowed)).sit().act(ChooseTrump(trump))
    for action in [Pass()] * passes + [Tap()]:
        table.act(action)
    assert seen(table).phase == phase
    assert seen(table).turn == ("east" if phase == "playing" else "north")
    assert seen(table).multiplier == (4 if trump == "no_trump" else 2)


def test_the_card_that_is_turned_is_the_last_of_the_pack_and_all_see_it():
    table = Table(house_rules("french"), first_dealer="east").sit(cutting=())
    last = shuffled(table.game.created.sealed.secret, [""] * 4, 1)[-1]
    for reader in (*SEATS, None):
        shown = view(table.game, reader)
        assert (shown.turned_card, shown.trump[0].upper()) == (last, last[1])
        assert (shown.phase, shown.turn, shown.calls.named_by) == ("playing", "south", None)
    assert last in view(table.game, "east").hand


def turning(card, **options):
    hands = deal_out([*(other for other in DECK if other != card), card], "north")
    return Table(house_rules("french", **options), deals=[hands]).sit()


def counted(table, count, score=(0, 0)):
    """Play the deal out, with the count before its last trick set so that it ends on `count`."""
    table.play(moves=31)
    before = table.game
    real = table.move().game.last_deal.points
    phase = before.deal.phase
    off = count - real.north_south
    phase = replace(phase, points=phase.points.plus("north_south", off).plus("east_west", -off))
    table.game = replace(before, deal=replace(before.deal, phase=phase), score=ByTeam(*score))
    return table.move().game


@pytest.mark.parametrize(
    ("card", "count", "awarded"),
    [("AH", 40, (10, 0)), ("TH", 30, (5, 4)), ("9H", 34, (0, 0)), ("KS", 34, (3, 0))],
)
def test_the_turned_card_scores_for_the_dealers_team(card, count, awarded):
    game = counted(turning(card), count)
    assert game.last_deal.awarded == game.score == ByTeam(*awarded)
    assert game.ties == (count == 34)


def test_the_turned_card_is_not_multiplied():
    table = turning("AH", tapping=True)
    assert (seen(table).phase, seen(table).turn) == ("tapping", "east")
    deal = counted(table.act(Tap()).act(Tap()), 40).last_deal
    assert (deal.awarded, deal.turned_points) == (ByTeam(6 * 4 + 4, 0), 4)


@pytest.mark.parametrize(
    ("score", "winner"), [((46, 46), "north_south"), ((45, 49), "east_west"), ((46, 47), None)]
)
def test_when_both_pass_the_target_the_higher_wins_and_level_scores_play_on(score, winner):
    game = counted(turning("TH"), 30, score)
    assert min(game.score.north_south, game.score.east_west) >= 50
    assert (game.ended and game.ended.winner, game.deals_dealt) == (winner, 1 if winner else 2)


def test_the_score_sheet_and_the_open_deal_show_the_turned_card():
    events = turning("QD", deal_limit=1).play().events
    [row] = score_sheet(events, None).rows
    assert (row.calls.turned_card, row.calls.trump, row.turned_points) == ("QD", "diamonds", 2)
    assert open_deal(events, 1).calls == row.calls


@pytest.mark.parametrize("other", ["blind", "no_trump", "en_face"])
def test_options_that_cannot_go_together_are_refused_by_name(other):
    with pytest.raises(ValueError, match=f"turned_card cannot go with {other}:"):
        house_rules("french", **{other: True})
    with pytest.raises(Refusal, match=f"turned_card cannot go with {other}:"):
        Table(replace(PRESETS["french"], **{other: True}))


def test_the_seeded_games_try_each_switch_both_ways():
    drawn = [any_table(seed).game.rules for seed in range(20)]
    for name, option in OPTIONS.items():
        if isinstance(option.default, bool):
            assert {getattr(rules, name) for rules in drawn} == {False, True}, name


@pytest.mark.parametrize("seed", range(25))
def test_a_deal_is_just_dealt_until_its_first_move(seed):
    for event, game in states(any_table(seed).play(moves=80).events):
        assert game.just_dealt == isinstance(event, Dealt)
