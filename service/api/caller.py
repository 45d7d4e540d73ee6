"""Who is asking."""

from msgspec import Struct

from manille.domain.refusal import Refusal
from manille.domain.sentences import say


class Caller(Struct, frozen=True, gc=False):
    """A spectator has nothing. A player's `app` is the one that they belong to."""

    player: str | None = None
    app: str | None = None
    credential: str | None = None  # the id of the token or key
    by_key: bool = False

    @property
    def is_app(self) -> bool:
        """The app in its own right, not acting for a player."""
        return self.by_key and self.player is None


SPECTATOR = Caller()


def unauthenticated() -> Refusal:
    return Refusal(
        "unauthenticated",
        say("caller.bad_token", "The token or API key is not valid, or has been revoked"),
    )
