"""The computer players, which turn a view into an action, and the solver."""

import math
from collections.abc import Sequence
from time import monotonic

from manille.bots import club, easy
from manille.bots.extra import INSTALL_HINT, need_solver, solver_installed
from manille.domain.actions import Action
from manille.domain.events import Event
from manille.domain.seats import BotLevel
from manille.domain.view import View

__all__ = ["INSTALL_HINT", "choose", "solver_installed"]


def choose(
    level: BotLevel, view: View, events: Sequence[Event], seed: int, *, seconds: float | None = None
) -> Action:
    """The move of the seat whose `view` this is. `events` reach back at least to its Dealt.

    The same arguments give the same move, unless `seconds` cuts the expert's sampling short.
    """
    if not view.legal_actions:
        raise ValueError("A bot needs the view of the seat whose turn it is")
    if level == "easy":
        return easy.choose(view, events, seed)
    if level == "club":
        return club.choose(view, events)
    until = math.inf if seconds is None else monotonic() + seconds
    need_solver()
    from manille.bots import expert

    return expert.choose(view, events, seed, until)
