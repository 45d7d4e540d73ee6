"""The game of Manille as pure functions. The caller supplies every secret, id and time."""

from manille.domain.actions import Action, ChooseTrump, Concede, Look, Pass, PlayCard, Tap
from manille.domain.decide import decide, legal_actions
from manille.domain.events import Event
from manille.domain.evolve import evolve, replay
from manille.domain.game import NO_GAME, Game
from manille.domain.refusal import Refusal
from manille.domain.rules import PRESETS, Rules, house_rules
from manille.domain.seats import SEATS, Seat
from manille.domain.table import create_game, take_seat
from manille.domain.view import View, view

__all__ = [
    "NO_GAME",
    "PRESETS",
    "SEATS",
    "Action",
    "ChooseTrump",
    "Concede",
    "Event",
    "Game",
    "Look",
    "Pass",
    "PlayCard",
    "Refusal",
    "Rules",
    "Seat",
    "Tap",
    "View",
    "create_game",
    "decide",
    "evolve",
    "house_rules",
    "legal_actions",
    "replay",
    "take_seat",
    "view",
]
