"""A refusal names the broken rule, and appends nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.api import SEATS, ok, refusal
from tests.service.deals import CONCEDE, LOOK, MIXED, PASS, TAP, card, deal, trump


def refused(table, seat, action, **options):
    before = table.entries()
    answer = table.act(seat, action, **options)
    assert table.entries() == before
    return *refusal(answer), answer.json()["detail"]


def test_calls_are_judged_by_turn_then_phase_then_rules(api):
    table = api.table(rules={"no_trump": False}, deals=[MIXED])
    assert refused(table, "east", card("7C"))[:2] == (409, "not_your_turn")
    for action in (card("7C"), card("TH"), TAP, trump("hearts"), trump("no_trump")):
        assert refused(table, "north", action)[:2] == (409, "wrong_phase")
    ok(table.act("north", LOOK))
    assert refused(table, "north", trump("hearts") | {"blind": True})[:2] == (409, "wrong_phase")
    assert refused(table, "north", trump("no_trump"))[:2] == (422, "trump_not_allowed")
    ok(table.act("north", trump("hearts")))
    assert refused(table, "west", PASS)[:2] == (409, "not_your_turn")


VOIDS = deal(
    north="7C 8C 7D 8D 7H TH 9C 9D",
    east="JC QC JD QD KS AS 7S 8S",
    south="KC AC KD AD TS 9S JS QS",
    west="TC TD 8H 9H JH QH KH AH",
)


@pytest.mark.parametrize(
    ("suit", "played", "tried", "code", "detail"),
    [
        ("hearts", "AS", "7H", "card_not_in_hand", "You do not hold 7H"),
        ("hearts", "JC", "TS", "must_follow_suit", "You must follow suit: play KC or AC"),
        ("hearts", "AS", "9S", "must_beat", "play TS"),
        ("clubs", "AS TS", "TD", "must_cut", "play TC"),
        ("hearts", "AS TS AH", "7C", "must_overcut", "play TH"),
        ("clubs", "AS TS TC", "7C", "must_not_undercut", "play 7D, 8D, 9D, 7H or TH"),
    ],
)
def test_a_card_is_refused_with_the_rule_that_it_breaks(api, suit, played, tried, code, detail):
    table = api.table(rules={"preset": "flemish", "tapping": False}, deals=[VOIDS])
    view = ok(table.act("north", trump(suit)))
    for name in played.split():
        view = ok(table.act(view["turn"], card(name)))
    status, found, sentence = refused(table, view["turn"], card(tried))
    assert (status, found) == (422, code)
    assert sentence.endswith(detail)


def test_a_game_takes_actions_only_while_it_is_played(api):
    table = api.empty_table()
    ok(table.sit("north"))
    assert refused(table, "north", CONCEDE)[:2] == (409, "game_not_started")
    for seat in SEATS[1:]:
        ok(table.sit(seat))
    ok(table.act("east", CONCEDE))
    assert refused(table, "north", LOOK)[:2] == (409, "game_over")
    assert refusal(table.sit("north")) == (409, "game_over")


def test_an_action_is_judged_in_the_order_of_the_contract(api):
    table = api.table()
    hidden, stranger = api.empty_table(visibility="private"), api.sign_up()
    east = table.players["east"]
    ok(api.post("/v1/games", east, json={}, key="used"), 201)
    ok(api.post("/v1/games", stranger, json={}, key="used"), 201)

    def judged(path, who, body, key="used", tag='"1"'):
        sent = api.post(f"{path}/actions", who, json=body, key=key, headers={"If-Match": tag})
        return refusal(sent)[1]

    assert judged(hidden.path, "bad token", {"type": "?"}) == "unauthenticated"
    assert judged(hidden.path, None, {"type": "?"}) == "unauthenticated"
    assert judged(hidden.path, stranger, {"type": "?"}) == "invalid_request"
    assert judged(hidden.path, stranger, TAP) == "not_found"
    assert judged(table.path, stranger, TAP) == "not_seated"
    assert judged(table.path, east, TAP) == "idempotency_key_reused"
    assert judged(table.path, east, TAP, key=None) == "stale_version"
    assert judged(table.path, east, TAP, key=None, tag="*") == "not_your_turn"


def test_one_player_holds_one_seat(api):
    table, player = api.empty_table(), api.sign_up()
    ok(table.sit("north", player))
    assert refusal(table.sit("east", player)) == (409, "already_seated")
    assert refusal(table.sit("north")) == (409, "seat_taken")
    assert table.view()["version"] == 2


def race(table, seats):
    players = [table.api.sign_up() for _ in seats]
    with ThreadPoolExecutor(len(seats)) as pool:
        return players, list(pool.map(table.sit, seats, players))


def test_of_twenty_who_race_for_one_seat_one_wins(api):
    table = api.empty_table()
    players, answers = race(table, ["west"] * 20)
    [winner] = [p for p, answer in zip(players, answers, strict=True) if answer.is_success]
    assert [refusal(a) for a in answers if not a.is_success] == [(409, "seat_taken")] * 19
    assert (table.view()["seats"]["west"]["player"], table.view()["version"]) == (winner.id, 2)


def test_four_who_race_for_four_seats_all_win_and_there_is_one_deal(api):
    for _ in range(5):
        table = api.empty_table()
        _, answers = race(table, SEATS)
        assert [answer.status_code for answer in answers] == [200] * 4
        kinds = [entry["event"]["type"] for entry in table.entries()]
        assert kinds == ["GameCreated", *["SeatTaken"] * 4, "Dealt"]
