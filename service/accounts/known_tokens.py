"""Which credentials have been good before, as a hint and never as proof.

Once an address has sent too many bad ones, only these are still looked up. So a flood of guesses
costs no query, and does not lock out the players who share its address.
"""

from manille.infra.recent import Recent
from manille.infra.redis.link import RedisLink

_REMEMBERED = 200_000
_SECONDS = 12 * 3600
_HINT_BYTES = 8


class KnownTokens:
    def __init__(self, redis: RedisLink | None) -> None:
        self._redis = redis
        self._hints = Recent[bytes, bool](_REMEMBERED, _SECONDS)

    def note(self, hash: bytes) -> None:
        if self._hints.get(hint := hash[:_HINT_BYTES]) is not True:
            self._hints.put(hint, True)
            if self._redis:
                self._redis.put(f"known:{hint.hex()}", b"1", _SECONDS)

    def note_bad(self, hash: bytes) -> None:
        """A revoked one was good before, but must not be worth a query for ever."""
        if self._hints.get(hint := hash[:_HINT_BYTES]):
            self._hints.put(hint, False)

    async def has(self, hash: bytes) -> bool:
        known = self._hints.get(hint := hash[:_HINT_BYTES])
        if known is None and self._redis and await self._redis.get(f"known:{hint.hex()}"):
            self._hints.put(hint, known := True)
        return bool(known)
