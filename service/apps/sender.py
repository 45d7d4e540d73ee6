"""Sending webhooks, at least once each.

Every webhook has its own allowance of requests under way, so a slow receiver holds up only itself.
No database connection is held while one is.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from random import Random

import msgspec

from manille.domain.chain import Entry, Snapshot
from manille.infra.db.appends import ABSENT_AFTER_MS
from manille.infra.db.database import Database
from manille.infra.outbound.addresses import AddressGuard
from manille.infra.outbound.webhook_client import Answer, WebhookClient
from manille.infra.stores import held_turns, webhooks
from manille.infra.stores.webhooks import (
    Attempt,
    DeliveryStatus,
    StoredDelivery,
    StoredWebhook,
    Unsent,
)
from manille.service.apps.sifting import Json, Sifter
from manille.service.apps.signatures import key_for, signed_headers
from manille.service.runtime.background import Background, guarded
from manille.service.runtime.clock import Clock
from manille.service.runtime.metrics import WEBHOOK_ATTEMPTS, WEBHOOK_LAG

AT_ONCE = 16  # for each webhook, on each worker
RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 2 * 3600, 6 * 3600, 12 * 3600, 24 * 3600)
LONGEST_RETRY_AFTER = 3600
POLL_SECONDS = 1.0  # for retries, and for what another node left behind
RELEASE_SECONDS = 0.5
_PAUSE_SECONDS = 0.025  # so that a busy worker's deliveries share their commits
_CLAIM_MARGIN_SECONDS = 3
_LONGEST_PAUSE_MS = 60_000  # between two looks at a player who is present and has to move
_RELEASED_AT_ONCE = 500
_GONE = 410


def after_attempt(
    answer: Answer, attempts: int, now: int, random: Random
) -> tuple[DeliveryStatus, int | None]:
    """A delivery's status, and when to try it next."""
    if 200 <= answer.status < 300:
        return "delivered", None
    if answer.status == _GONE or attempts > len(RETRY_SECONDS):
        return "failed", None
    # Jitter, so that deliveries that failed together are not all retried together.
    wait = RETRY_SECONDS[attempts - 1] * random.uniform(1, 1.2)
    return "pending", now + int(1000 * max(wait, min(answer.retry_after, LONGEST_RETRY_AFTER)))


class Sender:
    def __init__(
        self,
        database: Database,
        sifter: Sifter,
        background: Background,
        guard: AddressGuard,
        timeout: float,
        clock: Clock,
        random: Random,
    ) -> None:
        self._database = database
        self._sifter = sifter
        self._background = background
        self._clock = clock
        self._random = random
        self._client = WebhookClient(guard, timeout)
        self._claim_ms = int(1000 * (timeout + _CLAIM_MARGIN_SECONDS))
        self._news = asyncio.Event()
        self._under_way = Counter[str]()
        self._unsettled: list[Attempt] = []
        self._unsent: list[Unsent] = []

    def wake(self) -> None:
        self._news.set()

    def close(self) -> None:
        self._client.close()

    def on_commit(self, snapshot: Snapshot, entries: Sequence[Entry]) -> None:
        if snapshot.game.created.app:
            self.wake()

    async def keep_sending(self) -> None:
        while True:
            self._news.clear()
            await guarded(self._take_turn())
            await asyncio.sleep(_PAUSE_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._news.wait()

    async def release_turns(self) -> None:
        """Those that were held back under `only_absent`, and have not been played in time."""
        while found := await held_turns.release_due(
            self._database, self._clock(), _RELEASED_AT_ONCE
        ):
            self.wake()
            if found < _RELEASED_AT_ONCE:
                return

    async def _take_turn(self) -> None:
        """Store how attempts ended and claim the next, in one commit. When idle, only one read."""
        now = self._clock()
        due = await webhooks.with_deliveries_due(self._database, now)
        due = [webhook for webhook in due if self._under_way[webhook.id] < AT_ONCE]
        ended, unsent, claimed = self._unsettled[:], self._unsent[:], []
        if not (due or ended or unsent):
            return
        async with self._database.transaction() as tx:
            await webhooks.settle(tx, ended)
            if unsent:
                await webhooks.set_aside(tx, unsent)
            for webhook in due:
                room = AT_ONCE - self._under_way[webhook.id]
                for delivery in await webhooks.claim(
                    tx, webhook.id, now, now + self._claim_ms, room
                ):
                    claimed.append((webhook, delivery))
        del self._unsettled[: len(ended)]
        del self._unsent[: len(unsent)]
        for webhook, delivery in claimed:
            self._under_way[webhook.id] += 1
            self._background.start(self._send(webhook, delivery))

    async def _send(self, webhook: StoredWebhook, delivery: StoredDelivery) -> None:
        try:
            notice = msgspec.json.decode(delivery.payload)
            if await self._put_off(webhook, delivery, notice):
                return
            # This node's cache may still have the erased player, and must not copy their id again.
            if notice["type"] != "player.erased":
                await self._sifter.complete(webhook.app, notice["data"])
            body = msgspec.json.encode(notice)
            key = key_for(self._database.secret, webhook.id)
            headers = signed_headers(key, delivery.id, self._clock() // 1000, body)
            answer = await self._client.post(webhook.url, headers, body)
            now = self._clock()
            status, next_at = after_attempt(answer, delivery.attempts, now, self._random)
            if answer.status == _GONE:
                await webhooks.set_active(self._database, webhook.id, False)
            self._unsettled.append(
                Attempt(status, next_at, answer.result, webhook.id, delivery.id, delivery.next_at)
            )
            if notice["type"] == "player.erased" and status != "pending":
                await self._forget_erased(webhook.id, delivery.id, notice)
            WEBHOOK_ATTEMPTS.labels("retried" if next_at else status).inc()
            if status == "delivered":
                WEBHOOK_LAG.observe(max(now - delivery.created_at, 0) / 1000)
        finally:
            self._under_way -= Counter([webhook.id])
            self.wake()

    async def _put_off(
        self, webhook: StoredWebhook, delivery: StoredDelivery, notice: Json
    ) -> bool:
        """Whether it is not to be sent, or not yet. One that has been tried is seen through."""
        if delivery.last_result is not None:
            return False
        verdict = await self._sifter.verdict(webhook, notice)
        if verdict != "send":
            now = self._clock()
            pause = min(max((now - delivery.created_at) // 2, ABSENT_AFTER_MS), _LONGEST_PAUSE_MS)
            next_at = now + pause if verdict == "later" else None
            self._unsent.append(Unsent(webhook.id, delivery.id, delivery.next_at, next_at))
        return verdict != "send"

    async def _forget_erased(self, webhook: str, delivery: str, notice: Json) -> None:
        """An erased player's outside id was kept only for this delivery."""
        if notice["data"].pop("external_id", None):
            payload = msgspec.json.encode(notice).decode()
            await webhooks.replace_payload(self._database, webhook, delivery, payload)
            await self._database.scrub()
