"""All that follows from a tournament's one secret."""

import hmac

from manille.domain.canonical import canonical
from manille.domain.tournaments.tournament import Tournament

_ID_DIGITS = 24


def derived(state: Tournament, **purpose: object) -> str:
    """32 bytes in hex, which say nothing of the secret or of what is derived for another use."""
    return hmac.digest(bytes.fromhex(state.secret), canonical(purpose), "sha256").hex()


def game_id(state: Tournament, round: int, number: int) -> str:
    return derived(state, round=round, game=number)[:_ID_DIGITS]
