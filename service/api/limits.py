"""Rates and caps for each caller.

Each worker counts by itself, and swaps counts with Redis in the background, so a request pays no
round trip. A caller on many workers can overshoot by what they send between two swaps.
"""

from collections import Counter
from functools import lru_cache
from ipaddress import IPv6Address, ip_network
from math import ceil

from manille.domain.refusal import Refusal
from manille.domain.sentences import Sentence, say
from manille.infra.redis.link import RedisLink
from manille.service.api.caller import Caller
from manille.service.runtime.clock import Clock, now_ms
from manille.service.runtime.settings import Settings

WINDOW_SECONDS = 10
SHARE_SECONDS = 0.1

TYPED_GAMES_RATE = 20
OPEN_TABLES_FOR_A_PLAYER = 20
OPEN_TABLES_FOR_AN_APP = 10_000
LISTENERS_FOR_A_PLAYER = 20
LISTENERS_FOR_AN_ADDRESS = 200
LISTENERS_FOR_AN_APP = 10_000
WEBHOOKS_FOR_AN_APP = 10

_REQUESTS = say("limit.requests", "requests")
_APP_REQUESTS = say("limit.app_requests", "requests from this app")
_ADDRESS_REQUESTS = say("limit.address_requests", "requests from this address")
_SIGN_UPS = say("limit.sign_ups", "sign-ups from this address")
_TYPED_GAMES = say("limit.typed_games", "typed-in games")


class RateLimited(Refusal):
    def __init__(self, detail: Sentence, retry_after: int = WINDOW_SECONDS) -> None:
        super().__init__("rate_limited", detail)
        self.retry_after = retry_after


@lru_cache(maxsize=4096)
def network_of(address: str) -> str:
    """One household has a whole IPv6 /64, so that counts as one address."""
    try:
        six = IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(six.ipv4_mapped or ip_network((int(six), 64), strict=False))


class Limits:
    def __init__(self, settings: Settings, redis: RedisLink | None, clock: Clock = now_ms) -> None:
        self.on = settings.rate_limits
        self._settings = settings
        self._redis = redis
        self._clock = clock
        self._window = 0
        self._used = Counter[str]()
        self._unshared = Counter[str]()

    def spend_request(self, caller: Caller, address: str) -> None:
        """Count one request, or refuse it.

        An app's backend speaks for many players from one address, so only the app's rate binds it.
        """
        if caller.by_key:
            self._spend(f"app:{caller.app}", self._settings.app_rate, _APP_REQUESTS)
            return
        if caller.credential:
            self._spend(f"token:{caller.credential}", self._settings.token_rate, _REQUESTS)
        self._spend(
            f"address:{network_of(address)}",
            self._settings.address_rate,
            _ADDRESS_REQUESTS,
        )

    def spend_signup(self, address: str) -> None:
        name = f"signup:{network_of(address)}"
        self._spend(name, self._settings.signup_rate, _SIGN_UPS)

    def spend_typed_game(self, caller: Caller) -> None:
        """One request stores a whole game, so it has a rate of its own."""
        self._spend(f"typed:{caller.player or caller.app}", TYPED_GAMES_RATE, _TYPED_GAMES)

    def cap(self, count: int, most: int, things: Sentence) -> None:
        """Refuse one more, where the caller already has `count`."""
        if self.on and count >= most:
            raise RateLimited(
                say(
                    "limit.reached",
                    "You have reached the limit of {limit} {things}: close one first",
                    limit=most,
                    things=things,
                )
            )

    async def share(self) -> None:
        if not self._redis or not self._unshared:
            return
        window, amounts, self._unshared = self._window, self._unshared, Counter()
        totals = await self._redis.count(
            {f"rate:{window}:{name}": amount for name, amount in amounts.items()},
            2 * WINDOW_SECONDS,
        )
        if totals and window == self._window:
            for name, total in zip(amounts, totals, strict=True):
                self._used[name] = max(self._used[name], total + self._unshared[name])

    def _spend(self, name: str, rate: int, what: Sentence) -> None:
        if not self.on:
            return
        window, into = divmod(self._clock() / 1000, WINDOW_SECONDS)
        if window != self._window:
            self._window, self._used, self._unshared = int(window), Counter(), Counter()
        if self._used[name] >= rate:
            wait = ceil(WINDOW_SECONDS - into)
            raise RateLimited(
                say(
                    "limit.too_many",
                    "Too many {things}: the limit is {limit} in {seconds} seconds",
                    things=what,
                    limit=rate,
                    seconds=WINDOW_SECONDS,
                ),
                wait,
            )
        self._used[name] += 1
        self._unshared[name] += 1
