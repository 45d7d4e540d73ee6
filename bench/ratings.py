"""How much of Manille is luck, and how soon ratings rank players well: `python -m bench.ratings`.

A player of skill s, from 0 to 1, plays `club`'s card with probability s and a random legal card
otherwise. Whole games between such players give the luck. Leagues too large to play card by card
then draw their results from that fit, and are rated as the server rates.
"""

import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

import click
from openskill.models import BradleyTerryFull

from manille import bots
from manille.domain import (
    NO_GAME,
    PRESETS,
    SEATS,
    Event,
    Seat,
    create_game,
    decide,
    evolve,
    replay,
    take_seat,
    view,
)
from manille.domain.events import Dealt
from manille.domain.ratings import RatedResult
from manille.domain.seats import TEAM, Team
from manille.service.ratings import model

WELL = 0.8  # the share of pairs of players that ratings must put in the right order
STEP = 10  # games a player, between two looks at a league
Seating = dict[Seat, int]  # players by their number


class Played(NamedTuple):
    seating: Seating
    winner: Team | None


def field(players: int) -> list[float]:
    """Skills, evenly spread. A higher number is a better player."""
    return [(number + 0.5) / players for number in range(players)]


def rounds(players: int, count: int, chance: Random) -> Iterator[Seating]:
    for _ in range(count):
        order = chance.sample(range(players), players)
        for first in range(0, players, len(SEATS)):
            yield dict(zip(SEATS, order[first:], strict=False))


def play(seating: Seating, skills: Sequence[float], chance: Random) -> Played:
    """A game to 101, under the default rules."""
    secret = chance.randbytes(32).hex()
    game = evolve(NO_GAME, create_game(PRESETS["full"], secret=secret, salt=secret))
    events: list[Event] = []
    for seat in SEATS:
        events = take_seat(game, seat)
        game = replay(events, game)
    while not game.ended:
        assert game.turn
        seen = view(game, game.turn)
        if seen.phase == "playing" and chance.random() > skills[seating[game.turn]]:
            action = chance.choice(seen.legal_actions)
        else:
            action = bots.choose("club", seen, events, 0)
        for event in decide(game, game.turn, action):
            events = [event] if isinstance(event, Dealt) else [*events, event]
            game = evolve(game, event)
    return Played(seating, game.ended.winner)


def edge(seating: Seating, skills: Sequence[float]) -> float:
    """North and South's skill, less East and West's."""
    return sum(
        skills[p] if TEAM[seat] == "north_south" else -skills[p] for seat, p in seating.items()
    )


def odds(slope: float, ahead: float) -> float:
    return 1 / (1 + math.exp(-slope * ahead))


def fit(games: Sequence[Played], skills: Sequence[float]) -> tuple[float, float]:
    """The slope of a logistic regression of winning on the edge, and its standard error."""
    seen = [(edge(g.seating, skills), g.winner == "north_south") for g in games if g.winner]
    slope = information = 0.0
    for _ in range(20):  # Newton's method
        information = sum(x * x * odds(slope, x) * odds(slope, -x) for x, _ in seen)
        slope += sum(x * (won - odds(slope, x)) for x, won in seen) / information
    return slope, information**-0.5


def luck_of(slope: float, skills: Sequence[float]) -> float:
    """OpenSkill divides the teams' difference by beta times the root of 2."""
    return model.SPREAD / statistics.pstdev(skills) / slope / math.sqrt(2)


def drawn_league(players: int, count: int, slope: float, chance: Random) -> Iterator[Played]:
    skills = field(players)
    for seating in rounds(players, count, chance):
        won = chance.random() < odds(slope, edge(seating, skills))
        yield Played(seating, "north_south" if won else "east_west")


def rightly_ordered(games: Iterable[Played], players: int, by: BradleyTerryFull) -> list[float]:
    """After every STEP games a player, the share of pairs whose better player is rated higher."""
    skills, shares = [model.NEWCOMER] * players, []
    for number, (seating, winner) in enumerate(games, 1):
        results: dict[Seat, RatedResult] = {
            seat: "drawn" if not winner else "won" if TEAM[seat] == winner else "lost"
            for seat in SEATS
        }
        before = {seat: skills[player] for seat, player in seating.items()}
        for seat, skill in model.rate(before, results, by).items():
            skills[seating[seat]] = skill
        if number * len(SEATS) % (STEP * players) == 0:
            shares.append(statistics.mean(a.mu < b.mu for a, b in combinations(skills, 2)))
    return shares


@click.command()
@click.option("--players", default=48, help="Of the league that is played card by card.")
@click.option("--games", default=200, help="For each player of any league.")
@click.option("--drawn-players", default=1000, help="Of the league whose results are drawn.")
@click.option("--seed", default=1)
def main(players: int, games: int, drawn_players: int, seed: int) -> None:
    """Fit the ratings' luck, and count the games that a rating needs."""
    if players % len(SEATS) or drawn_players % len(SEATS):
        raise click.UsageError("Players come in fours.")
    chance, skills = Random(seed), field(players)
    played = [play(seating, skills, chance) for seating in rounds(players, games, chance)]
    slope, error = fit(played, skills)
    luck = luck_of(slope, skills)
    print(
        f"{len(played):,} games: slope {slope:.3f} ± {1.96 * error:.3f}, luck {luck:.0f}",
        flush=True,
    )

    drawn = list(drawn_league(drawn_players, games, slope, chance))
    fitted = model.model_with(round(luck, -1))
    stock = BradleyTerryFull(model.START, model.SPREAD, model.SPREAD / 2, tau=model.SPREAD / 100)
    columns = {
        "played": rightly_ordered(played, players, fitted),
        "drawn": rightly_ordered(drawn, drawn_players, fitted),
        "unfitted": rightly_ordered(drawn, drawn_players, stock),
    }
    print(f"{'games':>6}" + "".join(f"{name:>10}" for name in columns))
    for step, shares in enumerate(zip(*columns.values(), strict=True), 1):
        print(f"{step * STEP:>6}" + "".join(f"{share:>10.1%}" for share in shares))
    enough = [step * STEP for step, share in enumerate(columns["drawn"], 1) if share >= WELL]
    print(f"{WELL:.0%} of pairs are in order after {min(enough, default='more')} games")


if __name__ == "__main__":
    main()
