"""Setting a table for the bots' tests."""

from copy import copy
from random import Random

from hypothesis import strategies as st
from msgspec.structs import replace

from manille import bots
from manille.domain import (
    NO_GAME,
    SEATS,
    create_game,
    decide,
    evolve,
    house_rules,
    replay,
    take_seat,
    view,
)
from manille.domain.cards import DECK
from manille.domain.events import DealScored
from manille.domain.rules import NOT_WITH

FLEMISH = house_rules("flemish")
LEVELS = ["easy", "club", "expert"]
SEEDS = st.integers(0, 2**32)


def _without_conflict(**options):
    for option, others in NOT_WITH.items():
        options |= dict.fromkeys(others if options[option] else (), False)
    return house_rules(**options)


RULES = st.builds(
    _without_conflict,
    en_face=st.booleans(),
    double_tap_no_trump=st.booleans(),
    turned_card=st.sampled_from([False, False, True]),
    target=st.sampled_from([1, 101]),
    no_trump=st.booleans(),
    tapping=st.booleans(),
    blind=st.booleans(),
    max_multiplier=st.sampled_from([None, 1, 4]),
    trick_points=st.booleans(),
    sweep_bonus=st.booleans(),
    must_beat=st.booleans(),
    must_cut_partner=st.booleans(),
    undercut=st.sampled_from(["required", "allowed", "forbidden"]),
)


def random_hands(chance, size=8):
    deck = chance.sample(DECK, 4 * size)
    return {seat: tuple(deck[place::4]) for place, seat in enumerate(SEATS)}


def hands_with(**given):
    """The given hands, and the rest of the deck shared out."""
    hands = {seat: tuple(cards.split()) for seat, cards in given.items()}
    rest = [card for card in DECK if not any(card in hand for hand in hands.values())]
    others = [seat for seat in SEATS if seat not in hands]
    return hands | {seat: tuple(rest[place :: len(others)]) for place, seat in enumerate(others)}


class Table:
    """A game's first deal, with north dealing. `events` are the public ones."""

    def __init__(self, rules, hands):
        self.hands, self.moves = hands, []
        self.game = evolve(NO_GAME, create_game(rules, secret="00", salt="00", deals=[hands]))
        for seat in SEATS:
            seated = take_seat(self.game, seat)
            self.game = replay(seated, self.game)
        self.events = [replace(seated[-1], sealed=None)]

    @property
    def view(self):
        return view(self.game, self.game.turn)

    @property
    def scored(self):
        return isinstance(self.events[-1], DealScored)

    def do(self, *actions):
        for action in actions:
            self.moves.append(action)
            for event in decide(self.game, self.game.turn, action):
                if not self.scored:
                    self.game = evolve(self.game, event)
                    self.events.append(event)
        return self

    def branch(self):
        """A copy that can go its own way."""
        other = copy(self)
        other.moves, other.events = self.moves[:], self.events[:]
        return other

    def ask(self, level, seed=0, **limit):
        return bots.choose(level, self.view, self.events, seed, **limit)


def played_at_random(rules, seed, moves=99):
    chance = Random(seed)
    table = Table(rules, random_hands(chance))
    while not table.scored and len(table.moves) < moves:
        table.do(chance.choice(table.view.legal_actions))
    return table
