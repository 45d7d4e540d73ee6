"""The views of one version of a game, for all its listeners."""

import msgspec
from msgspec.structs import astuple, replace

from manille.domain.game import Game
from manille.domain.view import OwnPart, View, own_part

_encode = msgspec.json.Encoder().encode
_GAP = b"\0"  # JSON never has this byte
_GAPS = dict.fromkeys(OwnPart.__struct_fields__, msgspec.Raw(_GAP))


class Drawn:
    """A spectator's view is encoded once, with gaps that each reader's own part fills.

    `generation` is that of the identities, from which the view has its names.
    """

    __slots__ = ("_game", "_generation", "_shared")

    def __init__(self, public: View, game: Game, generation: int) -> None:
        self._game, self._generation = game, generation
        self._shared = _encode(replace(public, **_GAPS)).replace(b"%", b"%%").replace(_GAP, b"%b")

    def is_of(self, version: int, generation: int) -> bool:
        return version == self._game.version and generation == self._generation

    def json_for(self, player: str | None) -> bytes:
        own = own_part(self._game, self._game.seat_of(player))
        return self._shared % tuple(map(_encode, astuple(own)))
