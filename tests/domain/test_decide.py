import pytest

from manille.domain import ChooseTrump, Concede, Look, Pass, PlayCard, Refusal, Tap, house_rules
from manille.domain.events import GameEnded
from manille.domain.view import view
from tests.domain.games import Table

ACTIONS = {
    "look": Look(),
    "hearts": ChooseTrump("hearts"),
    "blind": ChooseTrump("hearts", blind=True),
    "no-trump": ChooseTrump("no_trump"),
    "tap": Tap(),
    "pass": Pass(),
}


def after(calls, preset="full"):
    table = Table(house_rules(preset)).sit()
    for word in calls.split():
        table.act(ACTIONS[word])
    return table


def refused(table, action, seat=None):
    with pytest.raises(Refusal) as refusal:
        table.act(action, seat)
    return refusal.value.code


@pytest.mark.parametrize(
    ("preset", "calls", "turn", "phase", "multiplier"),
    [
        ("full", "", "north", "calling", 1),
        ("full", "look", "north", "choosing_trump", 1),
        ("full", "look hearts", "east", "tapping", 1),
        ("full", "look hearts pass", "west", "tapping", 1),
        ("full", "look hearts pass pass", "east", "playing", 1),
        ("full", "look hearts tap", "north", "double_tapping", 2),
        ("full", "look hearts pass tap", "north", "double_tapping", 2),
        ("full", "look hearts tap pass", "south", "double_tapping", 2),
        ("full", "look hearts tap pass pass", "east", "playing", 2),
        ("full", "look hearts tap tap", "east", "playing", 4),
        ("full", "look no-trump pass tap pass tap", "east", "playing", 8),
        ("full", "blind pass pass", "north", "playing", 2),
        ("flemish", "", "north", "choosing_trump", 1),
        ("basic", "hearts", "east", "playing", 1),
    ],
)
def test_who_speaks_next_when_north_deals(preset, calls, turn, phase, multiplier):
    seen = view(after(calls, preset).game, None)
    assert (seen.turn, seen.phase, seen.multiplier) == (turn, phase, multiplier)


@pytest.mark.parametrize(
    ("preset", "calls", "action", "code"),
    [
        ("full", "", "hearts", "wrong_phase"),
        ("full", "look", "blind", "wrong_phase"),
        ("full", "look", "look", "wrong_phase"),
        ("flemish", "", "blind", "wrong_phase"),
        ("basic", "", "no-trump", "trump_not_allowed"),
        ("basic", "hearts", "tap", "wrong_phase"),
    ],
)
def test_a_call_out_of_place_is_refused(preset, calls, action, code):
    assert refused(after(calls, preset), ACTIONS[action]) == code


def test_the_turn_is_judged_before_the_phase():
    assert refused(after(""), PlayCard("7C"), "east") == "not_your_turn"


def test_the_deal_passes_to_the_left():
    table = Table(house_rules(target=1000, deal_limit=5), first_dealer="south").sit().play()
    dealers = [event.dealer for event in table.events if hasattr(event, "dealer")]
    assert dealers == ["south", "west", "north", "east", "south"]


def test_anyone_may_concede_out_of_turn_and_then_the_game_is_over():
    table = after("look").act(Concede(), "west")
    assert table.batches[-1] == [GameEnded("north_south", "conceded", "west")]
    assert refused(table, Concede(), "north") == "game_over"


def test_nothing_is_played_before_the_fourth_seat():
    assert refused(Table(), Concede(), "north") == "game_not_started"
