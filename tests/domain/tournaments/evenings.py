"""Running a tournament by hand, with nothing but the pure functions."""

from collections import Counter
from itertools import combinations
from random import Random

from manille.domain.rules import PRESETS
from manille.domain.seats import ByTeam
from manille.domain.tournaments.chain import extend, new_chain
from manille.domain.tournaments.creation import create_tournament
from manille.domain.tournaments.decide import decide
from manille.domain.tournaments.draw import draw
from manille.domain.tournaments.events import Entered, GameScored, Paired


class Evening:
    def __init__(self, people=0, format="mixer", rounds=5, seed=0, reserves=0, **options):
        self.random = Random(f"{people} {format} {seed}")
        self.snapshot, self.entries = new_chain("evening"), []
        options = {"play": "paper", "rules": PRESETS["full"]} | options
        secret, salt = self.random.randbytes(32).hex(), self.random.randbytes(32).hex()
        self.do(
            create_tournament(secret=secret, salt=salt, format=format, rounds=rounds, **options)
        )
        for place in range(people):
            id = self.enter()
            if format == "pairs" and place % 2:
                self.do(Paired(id, f"e{place}"))
        self.reserves = [self.enter(reserve=True) for _ in range(reserves)]

    @property
    def state(self):
        return self.snapshot.state

    def do(self, change):
        events = decide(self.state, change)
        self.snapshot, entries = extend(self.snapshot, events, 1_000_000)
        self.entries += entries
        return events

    def enter(self, **fields):
        id = self.state.next_entrant_id()
        if self.state.online:
            fields = {"player": f"player-{id}"} | fields
        self.do(Entered(id, **fields))
        return id

    def draw(self):
        self.do(draw(self.state, self.random.randbytes(8).hex(), 1_000_000))
        return self.state.rounds[-1]

    def score(self, round, number, north_south, east_west):
        score = ByTeam(north_south, east_west)
        return self.do(GameScored(round=round, number=number, score=score))

    def play(self, rounds=1):
        """Few different scores, so that there are draws and shared ranks."""
        for _ in range(rounds):
            round = self.state.in_play or self.draw()
            for match in round.matches:
                self.score(round.number, match.number, *self.random.choices((60, 80, 101), k=2))
        return self

    def partners(self):
        matches = [match.entrants for round in self.state.rounds for match in round.matches]
        return Counter(frozenset(pair) for n, e, s, w in matches for pair in ((n, s), (e, w)))

    def meetings(self, rounds=None):
        tables = [table for round in self.state.rounds[:rounds] for table in round.tables()]
        return Counter(frozenset(two) for table in tables for two in combinations(table, 2))
