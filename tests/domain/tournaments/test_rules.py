"""Finals, clubs, duplicate scoring, the organiser's changes and the limits."""

import pytest

from manille.domain import Refusal, house_rules
from manille.domain.seats import ByTeam
from manille.domain.tournaments.duplicate import deals_of
from manille.domain.tournaments.events import (
    ClubChanged,
    CutGiven,
    DrawTakenBack,
    Final,
    GameScored,
    TournamentEnded,
    Withdrew,
)
from manille.domain.tournaments.rounds import swaps_for
from manille.domain.tournaments.standings import club_standings, percentage, standings
from manille.domain.tournaments.tournament import MAX_ENTRANTS, MAX_ROUNDS
from tests.domain.tournaments.evenings import Evening


def refused(action, *arguments, **options):
    with pytest.raises(Refusal) as refusal:
        action(*arguments, **options)
    return refusal.value.code


def test_a_championship_of_544_narrows_to_the_best_128_and_then_32():
    evening = Evening(544, "carousel", 5, finals=(Final(3, 128), Final(4, 32))).play(3)
    for keep in (128, 32):
        ranks = {place.entrant: place.rank for place in standings(evening.state)}
        through = {id for table in evening.draw().tables() for id in table}
        assert len(through) == keep
        assert max(map(ranks.get, through)) <= min(map(ranks.get, ranks.keys() - through))
        evening.play()
        assert {place.entrant for place in standings(evening.state)[:keep]} == through


def test_halving_the_field_makes_a_knock_out():
    evening, winners = Evening(16, "pairs", 3, finals=(Final(1, 8), Final(2, 4))), None
    for number in (1, 2, 3):
        round = evening.draw()
        assert winners in (None, {id for table in round.tables() for id in table})
        for match in round.matches:
            evening.score(number, match.number, 101, 100 - 20 * match.number)
        winners = {id for north, _, south, _ in round.tables() for id in (north, south)}
    assert {id for rank, id, _ in standings(evening.state) if rank == 1} == winners


def test_taking_back_a_final_lets_a_correction_change_who_goes_on():
    evening = Evening(8, rounds=2, finals=(Final(1, 4),))
    first = evening.draw().matches[0]
    evening.score(1, 1, 101, 0)
    evening.score(1, 2, 101, 0)
    assert first.seats["north"] in evening.draw().matches[0].entrants
    evening.do(DrawTakenBack(2))
    evening.score(1, 1, 0, 101)
    assert first.seats["north"] not in evening.draw().matches[0].entrants


@pytest.mark.parametrize(
    "options",
    [
        {"finals": (Final(5, 8),)},
        {"finals": (Final(2, 8), Final(3, 8))},
        {"finals": (Final(2, 2),)},
        {"finals": (Final(2, 5),), "format": "pairs"},
        {"rounds": MAX_ROUNDS + 1},
        {"duplicate": True},
        {"duplicate": True, "play": "online", "rules": house_rules(deal_limit=65)},
    ],
)
def test_an_impossible_tournament_is_refused(options):
    assert refused(Evening, **options) == "invalid_request"


def test_a_full_field_can_be_drawn_and_takes_nobody_more():
    evening = Evening(MAX_ENTRANTS)
    assert refused(evening.enter) == "tournament_full"
    assert len(evening.draw().matches) == 300


def test_clubs_rank_by_their_share_and_not_by_their_size():
    evening = Evening(8)
    (a, b, c, _), (d, e, _, _) = evening.draw().tables()
    for id, club in {a: 1, c: 1, b: 1, d: 2, e: 3}.items():
        evening.do(ClubChanged(id, club))
    evening.score(1, 1, 101, 0)
    evening.score(1, 2, 101, 0)
    found = [
        (place.rank, place.club, place.won)
        for place in club_standings(evening.state, standings(evening.state))
    ]
    assert found == [(1, 2, 1), (2, 1, 2), (3, 3, 0)]


def test_pairs_swap_together_and_a_substitute_joins_the_pair():
    evening = Evening(10, "pairs")
    round = evening.draw()
    (north, east, south, west), resting = next(round.tables()), round.sitting_out
    for swap in swaps_for(evening.state, 1, north, resting[0]):
        evening.do(swap)
    evening.do(Withdrew(east, substitute := evening.enter()))
    assert next(evening.state.in_play.tables()) == (resting[0], substitute, resting[1], west)
    assert set(evening.state.in_play.sitting_out) == {north, south}
    assert evening.state.entrants[west].partner == substitute


def test_ending_early_gives_nothing_for_sitting_out_a_round_that_nobody_played():
    evening = Evening(5).play()
    before = standings(evening.state)
    evening.draw()
    evening.do(TournamentEnded("ended_early"))
    assert standings(evening.state) == before
    assert refused(evening.draw) == refused(evening.enter) == "tournament_over"


def duplicate(people):
    return Evening(people, play="online", duplicate=True, rules=house_rules(deal_limit=2))


def count(evening, number, *balances, **more):
    score = ByTeam(sum(b for b in balances if b > 0), -sum(b for b in balances if b < 0))
    evening.do(GameScored(round=1, number=number, score=score, hash="0", balances=balances, **more))


def test_a_duplicate_deal_is_scored_against_those_who_held_the_same_cards():
    evening = duplicate(12)
    tables = list(evening.draw().tables())

    def shares():
        return [[percentage(evening.state.tallies[id]) for id in table[:2]] for table in tables]

    count(evening, 1, 10, -4)
    count(evening, 2, 10, -20)
    assert not any(percentage(tally) for tally in evening.state.tallies.values())
    count(evening, 3, 30, conceded_by="north_south")
    # Deal 1 gives a half, a half and 2. Deal 2 gives 2, 1, and nothing to those who conceded.
    assert shares() == [[62.5, 37.5], [37.5, 62.5], [50, 50]]
    ranks = {id: rank for rank, id, _ in standings(evening.state)}
    assert [ranks[tables[2][1]], ranks[tables[2][0]]] == [5, 7]  # level, so wins decide
    count(evening, 3, 30, conceded_by="north_south", void=True)
    assert shares() == [[75, 25], [25, 75], [None, None]]


def test_duplicate_deals_depend_on_the_cuts_given_before_the_draw():
    plain, cut = duplicate(4), duplicate(4)
    cut.do(CutGiven("e1", "ab" * 32))
    deals = deals_of(plain.state, plain.draw(), 1)
    assert len(deals) == 2 and deals != deals_of(cut.state, cut.draw(), 1)
    plain.do(CutGiven("e1", "ab" * 32))
    assert deals == deals_of(plain.state, plain.state.in_play, 1)


def test_online_bots_fill_up_apart_and_take_a_leavers_later_games():
    evening = Evening(9, "carousel", play="online")
    round = evening.draw()
    assert [sum(id.startswith("bot") for id in table) for table in round.tables()] == [1, 1, 1]
    evening.do(Withdrew("e1"))
    assert sum("e1" in match.entrants for match in evening.state.in_play.matches) == 1
    assert not any(place.entrant.startswith("bot") for place in standings(evening.state))
    assert refused(evening.score, 1, 1, 101, 0) == "wrong_phase"
