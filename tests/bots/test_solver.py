from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench import solver_plain
from manille.bots import bits as b
from manille.bots.solver import card_values, solve
from manille.domain import SEATS, house_rules
from manille.domain.cards import DECK, POINTS, TRUMPS
from manille.domain.obligations import playable
from manille.domain.scoring import trick_value
from manille.domain.seats import LEFT, TEAM, ByTeam
from manille.domain.tricks import Play, holder
from tests.bots.tables import FLEMISH, RULES, SEEDS, random_hands

EVERY_WAY_TO_PLAY = [
    house_rules(must_beat=beat, must_cut_partner=cut, undercut=undercut, trick_points=extra)
    for beat, cut, extra, undercut in product(
        *[(False, True)] * 3, ("required", "allowed", "forbidden")
    )
]


def without(hands, seat, card):
    return hands | {seat: tuple(other for other in hands[seat] if other != card)}


def brute_force(rules, trump, hands, turn, trick):
    """North-south's count after each legal card, by the domain's rules alone."""
    values = {}
    for card in playable(hands[turn], trick, trump, rules):
        then, to_move, value = (*trick, Play(turn, card)), LEFT[turn], 0
        if len(then) == 4:
            to_move = holder(then, trump).seat
            value, then = trick_value(rules, then) * (TEAM[to_move] == "north_south"), ()
        later = brute_force(rules, trump, without(hands, turn, card), to_move, then).values()
        values[card] = value + (max if TEAM[to_move] == "north_south" else min)(later, default=0)
    return values


def position(chance, rules, size):
    """Somewhere in a trick. Half have few suits, so that many cards touch."""
    trump, turn, trick = chance.choice(TRUMPS), chance.choice(SEATS), ()
    deck = chance.sample(DECK[: chance.choice([max(16, 4 * size), 32])], 4 * size)
    hands = {seat: tuple(deck[place::4]) for place, seat in enumerate(SEATS)}
    for _ in range(chance.randrange(4)):
        card = chance.choice(playable(hands[turn], trick, trump, rules))
        hands, trick, turn = without(hands, turn, card), (*trick, Play(turn, card)), LEFT[turn]
    return trump, hands, turn, trick


@pytest.mark.parametrize("rules", EVERY_WAY_TO_PLAY)
def test_endgames_agree_with_brute_force(rules):
    chance = Random(b.options_of(rules))
    for size in [1, 2, 2, *[3] * 10, 4]:
        trump, hands, turn, trick = where = position(chance, rules, size)
        cards = [card for hand in hands.values() for card in hand] + [play.card for play in trick]
        stake = sum(POINTS[card] for card in cards) + size * rules.trick_points
        expected = brute_force(rules, *where)
        if TEAM[turn] == "east_west":
            expected = {card: stake - value for card, value in expected.items()}
        assert card_values(rules, *where) == expected
        counts = solve(rules, trump, hands, turn, trick)
        assert counts.of(TEAM[turn]) == max(expected.values())
        assert counts.north_south + counts.east_west == stake


@settings(max_examples=40)
@given(RULES, SEEDS, st.sampled_from(TRUMPS), st.integers(5, 6))
def test_longer_endings_agree_with_a_search_without_refinements(rules, seed, trump, size):
    hands = random_hands(Random(seed), size)
    plain = solver_plain.solve(
        tuple(map(b.bits, hands.values())), b.trump_bits(trump), b.options_of(rules)
    )
    assert solve(rules, trump, hands, "north").north_south == plain


@pytest.mark.parametrize("rules", EVERY_WAY_TO_PLAY)
def test_legal_cards_and_what_they_reveal_are_the_domains(rules):
    chance, options = Random(b.options_of(rules)), b.options_of(rules)
    for _ in range(150):
        trump, hands, turn, trick = position(chance, rules, chance.randint(1, 8))
        trumps, on_table = b.trump_bits(trump), b.NO_TRICK
        for play in trick:
            on_table = b.after(on_table, b.bit(play.card), trumps)
        allowed = playable(hands[turn], trick, trump, rules)
        assert b.legal(b.bits(hands[turn]), on_table, trumps, options) == b.bits(allowed)
        for card in hands[turn]:
            clashes = b.ruled_out(b.bit(card), on_table, trumps, options) & b.bits(hands[turn])
            assert bool(clashes) == (card not in allowed)


def test_all_eight_trumps_take_everything():
    hands = {seat: DECK[8 * place : 8 * place + 8] for place, seat in enumerate(SEATS)}
    assert solve(FLEMISH, "diamonds", hands, "north") == ByTeam(0, 60)
    assert solve(house_rules(trick_points=True), "no_trump", hands, "north") == ByTeam(68, 0)


@pytest.mark.parametrize(
    ("hands", "trick", "cause"),
    [
        (["7C", "7C", "8C", "9C"], (), "twice"),
        (["7C", "", "8C", "9C"], (), "same number"),
        (["7C", "", "8C", "9C"], (Play("east", "TC"),), "clockwise"),
    ],
)
def test_an_impossible_position_is_refused(hands, trick, cause):
    hands = {seat: tuple(hand.split()) for seat, hand in zip(SEATS, hands, strict=True)}
    with pytest.raises(ValueError, match=cause):
        solve(FLEMISH, "hearts", hands, "north", trick)
