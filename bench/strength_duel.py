"""Duplicate play: the same cards twice, with the teams swapped, played through the domain."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from msgspec.structs import replace

from manille.domain import (
    NO_GAME,
    SEATS,
    Action,
    Event,
    Rules,
    Seat,
    View,
    create_game,
    decide,
    evolve,
    replay,
    take_seat,
    view,
)
from manille.domain.events import DealScored, Dealt, GameEnded
from manille.domain.seats import OTHER_TEAM, TEAM, TEAMS, Team

Player = Callable[[View, Sequence[Event], int], Action]


def _played(rules: Rules, players: Mapping[Seat, Player], seed: int) -> Iterator[Event]:
    """The public events of a game, from its first Dealt on. It is played as they are asked for."""
    chance = Random(seed)
    secret = chance.randbytes(32).hex()
    game = evolve(NO_GAME, create_game(rules, secret=secret, salt=secret))
    for seat in SEATS:
        seated = take_seat(game, seat)
        game = replay(seated, game)
    assert isinstance(seated[-1], Dealt)
    events: list[Event] = [replace(seated[-1], sealed=None)]
    yield events[0]
    while game.turn:
        action = players[game.turn](view(game, game.turn), events, chance.getrandbits(63))
        for event in decide(game, game.turn, action):
            events.append(replace(event, sealed=None) if isinstance(event, Dealt) else event)
            yield events[-1]
            game = evolve(game, event)


def play_deal(rules: Rules, players: Mapping[Seat, Player], seed: int) -> list[Event]:
    """The public events of a game's first deal, from its Dealt to its DealScored."""
    events = []
    for event in _played(rules, players, seed):
        events.append(event)
        if isinstance(event, DealScored):
            break
    return events


def _seated(team: Team, ours: Player, theirs: Player) -> dict[Seat, Player]:
    return {seat: ours if TEAM[seat] == team else theirs for seat in SEATS}


def duplicate(rules: Rules, ours: Player, theirs: Player, seed: int) -> tuple[float, float]:
    """Our card points, and what we score less what they score: each the mean of both tables."""
    counted = net = 0
    for team in TEAMS:
        scored = play_deal(rules, _seated(team, ours, theirs), seed)[-1]
        assert isinstance(scored, DealScored)
        counted += scored.points.of(team)
        net += scored.awarded.of(team) - scored.awarded.of(OTHER_TEAM[team])
    return counted / len(TEAMS), net / len(TEAMS)


def duplicate_game(rules: Rules, ours: Player, theirs: Player, seed: int) -> float:
    """The share of two whole games that we win, one with each team's cards."""
    won = 0
    for team in TEAMS:
        *_, ended = _played(rules, _seated(team, ours, theirs), seed)
        assert isinstance(ended, GameEnded)
        won += ended.winner == team
    return won / len(TEAMS)
