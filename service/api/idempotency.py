"""Idempotency keys: a request that succeeded is never carried out twice."""

from collections.abc import Awaitable, Callable
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.infra.db.database import Database, Sql, Transaction
from manille.infra.stores import idempotency
from manille.service.api.caller import Caller

MAX_KEY_LENGTH = 255
_PREFIXES, _KEYS_IN_A_PREFIX = 2**20, 2**44


class IdempotencyKey(Struct, frozen=True, gc=False):
    """A key within its caller's scope, and the request that it came with, as 64 bits each."""

    key: int
    fingerprint: int


class Outcome(NamedTuple):
    """Enough to give the first answer again. It holds no name and no token."""

    answer: str  # each use case has its own form: ids, or JSON
    version: int = 0  # of the game that the answer showed


def key_for_request(secret: bytes, caller: Caller, key: bytes, request: bytes) -> IdempotencyKey:
    if not 0 < len(key) <= MAX_KEY_LENGTH:
        raise Refusal(
            "invalid_request",
            say(
                "idempotency.key_length",
                "Idempotency-Key has 1 to {limit} characters",
                limit=MAX_KEY_LENGTH,
            ),
        )
    scope = f"{caller.app} {caller.player}".encode()
    digest = blake2b(b"%b\n%b\n" % (scope, key), key=secret, digest_size=8)
    scoped = int.from_bytes(digest.digest(), signed=True)
    if caller.player:
        # A player's keys share their top bits, so that their moves write to the same index page.
        prefix = crc32(scope) % _PREFIXES - _PREFIXES // 2
        scoped = prefix * _KEYS_IN_A_PREFIX + scoped % _KEYS_IN_A_PREFIX
    digest.update(request)
    return IdempotencyKey(scoped, int.from_bytes(digest.digest(), signed=True))


async def first_outcome(sql: Sql, key: IdempotencyKey | None) -> Outcome | None:
    """What this request did before, if it is a repeat."""
    if key is None or (row := await idempotency.find(sql, key.key)) is None:
        return None
    fingerprint, version, answer = row
    if fingerprint != key.fingerprint:
        raise Refusal(
            "idempotency_key_reused",
            say("idempotency.key_reused", "This Idempotency-Key was used for another request"),
        )
    return Outcome(answer or "", version)


async def run_once(
    database: Database,
    key: IdempotencyKey | None,
    now: int,
    work: Callable[[Transaction], Awaitable[Outcome]],
) -> Outcome:
    """Do `work` and keep the key in one transaction, or give the outcome of the first time."""
    async with database.transaction() as tx:
        while key and not await idempotency.claim(tx, key.key, key.fingerprint, now):
            if first := await first_outcome(tx, key):
                return first
        outcome = await work(tx)
        if key:
            await idempotency.settle(tx, key.key, outcome.version, outcome.answer)
        return outcome
