"""Properties of whole games, each with its own seeded draw of every option."""

import msgspec
import pytest

from manille.domain import (
    SEATS,
    ChooseTrump,
    Game,
    Look,
    Pass,
    PlayCard,
    Refusal,
    Tap,
    decide,
    legal_actions,
    replay,
)
from manille.domain.cards import DECK, POINTS, TRUMPS
from manille.domain.chain import catch_up, new_stream
from manille.domain.events import CardPlayed, DealScored, Dealt
from manille.domain.scoresheet import states
from manille.domain.seats import TEAM, TEAMS
from tests.domain.games import GAME_ID, any_table, entries_of

EVERY_ACTION = [
    *(Look(), Tap(), Pass()),
    *(ChooseTrump(trump, blind) for trump in TRUMPS for blind in (False, True)),
    *map(PlayCard, DECK),
]


@pytest.fixture(scope="module", params=range(40))
def table(request):
    return any_table(request.param).play()


def accepts(game, seat, action):
    try:
        return bool(decide(game, seat, action))
    except Refusal:
        return False


def test_cards_are_conserved(table):
    played = []
    for event, game in states(table.events):
        if isinstance(event, Dealt):
            played = []
        elif isinstance(event, CardPlayed):
            played.append(event.card)
        if game.deal:
            held = [card for hand in game.deal.hands.values() for card in hand]
            assert sorted(held + played) == sorted(DECK)


def test_the_counts_add_up(table):
    rules, score = table.game.rules, dict.fromkeys(TEAMS, 0)
    whole = 68 if rules.trick_points else 60
    for event in table.events:
        if isinstance(event, Dealt):
            assert max(score.values()) < rules.target or len(set(score.values())) == 1
            last_dealt, dealers = event.sealed.hands[event.dealer][-1], TEAM[event.dealer]
            assert event.turned_card == (last_dealt if rules.turned_card else None)
            count, tricks, trick = dict.fromkeys(TEAMS, 0), dict.fromkeys(TEAMS, 0), 0
        elif isinstance(event, CardPlayed):
            trick += POINTS[event.card]
            if event.trick_winner:
                count[TEAM[event.trick_winner]] += trick + rules.trick_points
                tricks[TEAM[event.trick_winner]] += 1
                trick = 0
        elif isinstance(event, DealScored):
            assert (sum(count.values()), sum(tricks.values())) == (whole, 8)
            assert event.multiplier <= (rules.max_multiplier or event.multiplier)
            for team in TEAMS:
                swept = rules.sweep_bonus and tricks[team] == 8
                due = (whole if swept else max(0, count[team] - whole // 2)) * event.multiplier
                due += POINTS[last_dealt] if rules.turned_card and team == dealers else 0
                score[team] += due
                found = [each.of(team) for each in (event.points, event.awarded, event.score)]
                assert found == [count[team], due, score[team]]
    assert max(score.values()) >= rules.target or table.game.deals_dealt == rules.deal_limit
    assert table.game.ended.winner == table.game.score.leader()


@pytest.mark.parametrize("seed", range(25))
def test_legal_actions_are_exactly_what_decide_accepts(seed):
    table = any_table(seed)
    for _ in range(80):
        game = table.game
        for seat in {game.turn or "north", table.random.choice(SEATS)}:
            accepted = {action for action in EVERY_ACTION if accepts(game, seat, action)}
            assert set(legal_actions(game, seat)) == accepted
            assert bool(accepted) == (seat == game.turn)
        table.play(moves=1)


def test_replay_gives_the_live_state_from_events_and_from_stored_entries(table):
    assert replay(table.events) == table.game
    assert catch_up(new_stream(GAME_ID), entries_of(table.batches)).game == table.game


def test_any_state_survives_the_cache(table):
    for _, game in list(states(table.events))[::7]:
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(game), type=Game) == game
