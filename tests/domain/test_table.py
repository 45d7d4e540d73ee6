import pytest

from manille.domain import SEATS, Refusal, house_rules, take_seat
from manille.domain.cards import DECK
from manille.domain.table import abandon, cancel, hand_over, leave_seat
from tests.domain.games import Table

A_SUIT_EACH = {seat: DECK[place * 8 : place * 8 + 8] for place, seat in enumerate(SEATS)}


def refused(decision, *arguments, **options):
    with pytest.raises(Refusal) as refusal:
        decision(*arguments, **options)
    return refusal.value.code


def test_the_fourth_seat_starts_the_game():
    kinds = [[type(event).__name__ for event in batch] for batch in Table().sit().batches]
    assert kinds == [["GameCreated"], *[["SeatTaken"]] * 3, ["SeatTaken", "Dealt"]]


def test_one_player_holds_one_seat_until_they_leave():
    table = Table()
    table.record(take_seat(table.game, "north", player="anna"))
    assert refused(take_seat, table.game, "north", player="bert") == "seat_taken"
    assert refused(take_seat, table.game, "east", player="anna") == "already_seated"
    table.record(leave_seat(table.game, "north"))
    assert table.record(take_seat(table.game, "east", player="anna")).game.seat_of("anna") == "east"


def test_a_reserved_seat_is_for_its_player_alone():
    game = Table(reserved={"north": "anna"}).game
    assert refused(take_seat, game, "north", player="bert") == "seat_taken"
    assert refused(take_seat, game, "east", player="anna") == "seat_taken"
    assert take_seat(game, "north", player="anna")[0].seat == "north"


def test_a_bot_never_cuts():
    assert refused(take_seat, Table().game, "north", bot="easy", cut="00" * 32) == "invalid_request"


def test_once_dealt_nobody_leaves_or_cancels_but_the_game_can_be_abandoned():
    table = Table().sit()
    assert refused(leave_seat, table.game, "north") == refused(cancel, table.game) == "wrong_phase"
    assert table.record(abandon(table.game)).game.status == "abandoned"


def test_a_bot_that_takes_over_changes_no_later_deal():
    rules = house_rules(target=1000, deal_limit=3)
    steady, changed = Table(rules).sit(), Table(rules).sit()
    changed.record(hand_over(changed.game, "east", "club"))
    seals = [[e.seal for e in t.play().events if hasattr(e, "seal")] for t in (steady, changed)]
    assert seals[0] == seals[1] and len(seals[0]) == 4


def test_prepared_deals_come_first_and_then_the_deck_is_shuffled():
    table = Table(house_rules(target=1000, deal_limit=2), deals=[A_SUIT_EACH]).sit().play()
    first, second = (event.sealed.hands for event in table.events if hasattr(event, "dealer"))
    assert first == A_SUIT_EACH != second


@pytest.mark.parametrize(
    ("north", "cause"),
    [(DECK[:7], "north needs 8 cards"), (DECK[1:9], "7D is dealt twice"), (["XX"] * 8, "not a")],
)
def test_a_prepared_deal_is_one_whole_deck(north, cause):
    with pytest.raises(Refusal, match=cause):
        Table(deals=[A_SUIT_EACH | {"north": north}])


def test_a_prepared_game_is_never_public():
    assert refused(Table, deals=[A_SUIT_EACH], visibility="public") == "invalid_request"
