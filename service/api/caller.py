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
    read_only: bool = False
    # The apps that keep their tables to their own players, as they were when the request came.
    closed_apps: frozenset[str] = frozenset()

    @property
    def is_spectator(self) -> bool:
        return self.player is None and self.app is None

    @property
    def is_app(self) -> bool:
        """The app in its own right, not acting for a player."""
        return self.by_key and self.player is None

    def is_shut_out_of(self, app: str | None) -> bool:
        return app in self.closed_apps and app != self.app

    def may_invite(self, app: str | None) -> bool:
        """Whether to a table of this caller's, a player of that app or of none can be invited."""
        return app == self.app or (app is None and self.app not in self.closed_apps)


SPECTATOR = Caller()


def unauthenticated() -> Refusal:
    return Refusal(
        "unauthenticated",
        say("caller.bad_token", "The token or API key is not valid, or has been revoked"),
    )
