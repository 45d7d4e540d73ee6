import math
from collections import Counter
from itertools import combinations, islice

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from manille.bots.bits import bit, bits, cards_of, count, trump_bits
from manille.bots.evidence import any_deal, gather
from manille.bots.solver import card_values, samples
from manille.bots.solver.sampling import likelihood
from manille.bots.solver.stakes import stakes_of
from manille.domain import ChooseTrump, Pass, Tap
from manille.domain.seats import OTHER_TEAM, TEAM, clockwise_from
from tests.bots.tables import FLEMISH, RULES, SEEDS, Table, hands_with, played_at_random


def drawn(table, batches):
    known = gather(table.view, table.events)
    return np.concatenate(list(islice(samples.batches(known, 0), batches))).tolist()


@settings(max_examples=30)
@given(RULES, SEEDS, st.integers(2, 28))
def test_in_every_sample_the_deal_could_have_gone_as_it_did(rules, seed, moves):
    table = played_at_random(rules, seed, moves)
    seats, left = clockwise_from(table.game.turn), table.game.deal.hands
    played = {seat: tuple(set(table.hands[seat]) - set(left[seat])) for seat in seats}
    for deal in drawn(table, 1)[::10]:
        hands = {
            seat: played[seat] + cards_of(hand) for seat, hand in zip(seats, deal, strict=True)
        }
        if turned := table.view.turned_card:
            hands["north"] = sorted(hands["north"], key=turned.__eq__)
        assert Table(rules, hands).do(*table.moves).view == table.view
    may_hold = gather(table.view, table.events).may_hold
    assert all(bits(left[seat]) & ~may == 0 for seat, may in zip(seats, may_hold, strict=True))


def test_deals_are_drawn_in_proportion_to_their_likelihood():
    for seed in range(6):
        table = played_at_random(FLEMISH, seed, 27)
        known = gather(table.view, table.events)
        clues, unseen = samples.clue_rows(known), sum(any_deal(known)[1:])
        weights = {}
        for left in map(bits, combinations(cards_of(unseen), known.sizes[1])):
            for partner in map(bits, combinations(cards_of(unseen ^ left), known.sizes[2])):
                deal = (known.hand, left, partner, unseen ^ left ^ partner)
                if not any(hand & ~may for hand, may in zip(deal, known.may_hold, strict=True)):
                    game = (clues, known.trumps, known.options, samples.WEIGHTS)
                    weights[deal] = np.prod([likelihood(n, deal[n], *game) for n in (1, 2, 3)])
        found, total = Counter(map(tuple, drawn(table, 200))), sum(weights.values())
        assert set(found) <= set(weights)
        assert all(abs(found[deal] / 10_000 - weights[deal] / total) < 0.04 for deal in weights)


def test_the_dealer_is_taken_to_be_long_in_trumps():
    table = Table(FLEMISH, hands_with(east="7H 8H 7C 8C 7D 8D 7S 8S")).do(ChooseTrump("hearts"))
    hearts = [count(deal[3] & trump_bits("hearts")) for deal in drawn(table, 8)]
    assert np.mean(hearts) > 2.5  # against 2 by chance


def test_an_opponent_who_taps_is_taken_to_hold_the_missing_manille():
    def share_with_east(*calls):
        table = Table(FLEMISH, hands_with(south="7H 8H 7C 8C 7D 8D 7S 8S"))
        deals = drawn(table.do(ChooseTrump("hearts"), *calls), 20)
        east = clockwise_from(table.game.turn).index("east")
        return np.mean([bool(deal[east] & bit("TS")) for deal in deals])

    assert share_with_east(Tap(), Pass()) > share_with_east(Pass(), Tap(), Pass()) + 0.15


@settings(max_examples=100)
@given(RULES, SEEDS)
def test_the_expert_scores_a_deal_as_the_domain_does(rules, seed):
    before, whole = played_at_random(rules, seed, 20), played_at_random(rules, seed).game.last_deal
    stakes, team = stakes_of(before.view, before.events), TEAM[before.game.turn]
    to_come = [whole.points.of(team) - stakes.counted, whole.tricks_won.of(team) - stakes.tricks]
    for_the_count = whole.awarded.plus(TEAM[whole.dealer], -whole.turned_points)
    net = for_the_count.of(team) - for_the_count.of(OTHER_TEAM[team])
    assert stakes.scores(np.array([to_come]))[0] * whole.multiplier == net
    assert stakes.counted == before.game.deal.phase.points.of(team)


def test_a_search_that_runs_out_of_fuel_gives_nothing_and_spoils_nothing():
    table = played_at_random(FLEMISH, 3, 4)
    known, hands = gather(table.view, table.events), table.game.deal.hands
    where = (FLEMISH, table.view.trump, hands, table.game.turn, table.view.trick)
    expected = card_values(*where)
    deal = np.array([[bits(hands[seat]) for seat in clockwise_from(table.game.turn)]])
    cards = list(map(bit, expected))
    assert samples.solved(known, deal, cards, 10**9, math.inf) == [list(expected.values())]
    assert samples.solved(known, deal, cards, 200, math.inf) == []
    assert card_values(*where) == expected


def best_line(table, team):
    """The most points, and then tricks, that `team` can end with against `club`."""
    if table.scored:
        return table.game.last_deal.points.of(team), table.game.last_deal.tricks_won.of(team)
    moves = table.view.legal_actions if TEAM[table.game.turn] == team else [table.ask("club")]
    return max(best_line(table.branch().do(move), team) for move in moves)


@settings(max_examples=40)
@given(RULES, SEEDS, st.integers(24, 28))
def test_with_open_tricks_a_team_finds_its_best_line_against_club(rules, seed, moves):
    table = played_at_random(rules, seed, moves)
    known, hands = gather(table.view, table.events), table.game.deal.hands
    deal = np.array([[bits(hands[seat]) for seat in clockwise_from(table.game.turn)]])
    [[points, tricks]] = samples.played_out(known, deal, 0, open_tricks=8)
    stakes = stakes_of(table.view, table.events)
    ends = (stakes.counted + points, stakes.tricks + tricks)
    assert ends == best_line(table, TEAM[table.game.turn])
