from random import Random

import pytest

from manille.domain import SEATS, Refusal, house_rules, obligations
from manille.domain.cards import DECK, TRUMPS
from manille.domain.tricks import Play, holder
from tests.domain.games import any_rules


def on_the_table(trick):
    return tuple(map(Play, SEATS, trick.split()))


def playable(*, trick, hand, trump="hearts", rules="full", **options):
    rules = house_rules(rules, **options)
    return " ".join(obligations.playable(tuple(hand.split()), on_the_table(trick), trump, rules))


def refusal(card, *, trick, hand, trump="hearts", rules="full"):
    with pytest.raises(Refusal) as refused:
        obligations.check_card(
            card, tuple(hand.split()), on_the_table(trick), trump, house_rules(rules)
        )
    return refused.value


@pytest.mark.parametrize(
    ("trick", "hand", "full", "flemish"),
    [
        ("KS", "7S AS 9H", "7S AS", "AS"),
        ("KS", "9H TC", "9H", "9H"),
        ("TS 7S", "9H TC", "9H", "9H TC"),
        ("AS 7S 9H", "8H QH TC", "QH", "QH"),
        ("AS 7S KH", "8H TC", "8H", "TC"),
        ("AS 7S KH", "7H 8H", "7H 8H", "7H 8H"),
        ("AS 9H 7S", "8H QH TC", "8H QH", "QH TC"),
        ("7S 8S 9H", "9S TS", "9S TS", "9S TS"),
    ],
)
def test_what_may_i_play_with_hearts_as_trump(trick, hand, full, flemish):
    assert playable(trick=trick, hand=hand, rules="basic") == full
    assert playable(trick=trick, hand=hand, rules="full") == full
    assert playable(trick=trick, hand=hand, rules="flemish") == flemish


@pytest.mark.parametrize(
    ("rules", "trick", "hand", "card", "code"),
    [
        ("full", "KS", "7S AS 9H", "9H", "must_follow_suit"),
        ("flemish", "KS", "7S AS 9H", "9H", "must_follow_suit"),
        ("flemish", "KS", "7S AS 9H", "7S", "must_beat"),
        ("full", "KS", "9H TC", "TC", "must_cut"),
        ("full", "AS 9H", "8H QH TC", "TC", "must_overcut"),
        ("flemish", "AS 9H", "8H QH TC", "8H", "must_overcut"),
        ("flemish", "AS 7S KH", "8H TC", "8H", "must_not_undercut"),
        ("flemish", "AS 9H 7S", "8H QH TC", "8H", "must_not_undercut"),
        ("full", "AS 7S KH", "8H TC", "TC", "must_cut"),
        ("full", "TS 7S", "9H TC", "TC", "must_cut"),
        ("full", "", "9H TC", "AS", "card_not_in_hand"),
    ],
)
def test_a_card_is_refused_for_the_first_duty_that_it_breaks(rules, trick, hand, card, code):
    assert refusal(card, trick=trick, hand=hand, rules=rules).code == code


def test_a_refusal_says_what_to_play():
    assert str(refusal("7H", trick="AS", hand="7H 8S TS")) == "You must follow suit: play 8S or TS"


def test_a_lead_is_free():
    assert playable(trick="", hand="7C AH TS", rules="flemish") == "7C AH TS"


def test_nobody_cuts_in_no_trump():
    assert playable(trump="no_trump", trick="KS", hand="9H TC") == "9H TC"


def test_my_partners_card_need_not_be_beaten():
    assert playable(trick="KS 8S", hand="7S AS", rules="flemish") == "7S AS"


def test_where_undercutting_is_allowed_any_card_will_do():
    assert playable(trick="AS 7S KH", hand="8H TC", undercut="allowed") == "8H TC"


@pytest.mark.parametrize(
    ("trump", "trick", "taker"),
    [
        ("hearts", "AS TS KS QS", "TS"),
        ("hearts", "JS 9S 8S 7S", "JS"),
        ("hearts", "TS 7H AS KS", "7H"),
        ("hearts", "TS 7H 8H KS", "8H"),
        ("hearts", "7S TC TD AC", "7S"),
        ("no_trump", "7S TH TC 8S", "8S"),
    ],
)
def test_which_card_takes_the_trick(trump, trick, taker):
    assert holder(on_the_table(trick), trump).card == taker


def by_the_book(hand, trick, trump, rules):
    """The five steps of the rules page, one by one, sharing nothing with the domain."""
    trumps = "" if trump == "no_trump" else trump[0].upper()
    led = trick[0][1]

    def force(card):
        return (card[1] == trumps, card[1] == led, "789JQKAT".index(card[0]))

    best = max(trick, key=force)
    opponent = (len(trick) - trick.index(best)) % 2 == 1
    able = any(card[1] == led for card in hand)
    takers = {card for card in DECK if force(card) > force(best)}
    cuts = {card for card in DECK if card[1] == trumps}
    bound_to_cut = rules.undercut == "required" if opponent else rules.must_cut_partner
    for applies, keep in [
        (True, {card for card in DECK if card[1] == led}),
        (able and rules.must_beat and opponent, takers),
        (not able and opponent, takers),
        (not able and rules.undercut == "forbidden", set(DECK) - (cuts - takers)),
        (not able and bound_to_cut, cuts),
    ]:
        if applies:
            hand = [card for card in hand if card in keep] or hand
    return tuple(hand)


def test_any_position_under_any_rules_goes_by_the_book():
    random = Random(1)
    for _ in range(100):
        rules = any_rules(random)
        for _ in range(100):
            cards, trump = random.sample(DECK, 11), random.choice(TRUMPS)
            trick, hand = cards[: random.randint(1, 3)], tuple(cards[3 : random.randint(4, 11)])
            found = obligations.playable(hand, on_the_table(" ".join(trick)), trump, rules)
            assert found == by_the_book(hand, trick, trump, rules), (hand, trick, trump, rules)
