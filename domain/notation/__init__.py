"""A game as text that people read and type, as PGN is for chess."""

from manille.domain.notation.lexicon import LANGUAGES, Language
from manille.domain.notation.mistakes import Misplay
from manille.domain.notation.parse import MAX_DEALS, MAX_NOTATION_BYTES
from manille.domain.notation.referee import TypedGame, read_notation
from manille.domain.notation.write import seat_names, write_notation

__all__ = [
    "LANGUAGES",
    "MAX_DEALS",
    "MAX_NOTATION_BYTES",
    "Language",
    "Misplay",
    "TypedGame",
    "read_notation",
    "seat_names",
    "write_notation",
]
