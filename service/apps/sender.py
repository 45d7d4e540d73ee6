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
from manille.infra.db.database import Database
from manille.infra.outbound.addresses import AddressGuard
from manille.infra.outbound.webhook_client import Answer, WebhookClient
from manille.infra.recent import Recent
from manille.infra.stores import webhooks
from manille.infra.stores.metadata import read_metadata
from manille.infra.stores.webhooks import Attempt, DeliveryStatus, StoredDelivery, StoredWebhook
from manille.service.accounts.identities import Identities
from manille.service.apps.signatures import key_for, signed_headers
from manille.service.runtime.background import Background, guarded
from manille.service.runtime.clock import Clock
from manille.service.runtime.metrics import WEBHOOK_ATTEMPTS, WEBHOOK_LAG

AT_ONCE = 16  # for each webhook, on each worker
RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 2 * 3600, 6 * 3600, 12 * 3600, 24 * 3600)
LONGEST_RETRY_AFTER = 3600
POLL_SECONDS = 1.0  # for retries, and for what another node left behind
_PAUSE_SECONDS = 0.025  # so that a busy worker's deliveries share their commits
_CLAIM_MARGIN_SECONDS = 3
_GONE = 410
_GAMES_REMEMBERED = 4000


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
        identities: Identities,
        background: Background,
        guard: AddressGuard,
        timeout: float,
        clock: Clock,
        random: Random,
    ) -> None:
        self._database = database
        self._identities = identities
        self._background = background
        self._clock = clock
        self._random = random
        self._client = WebhookClient(guard, timeout)
        self._claim_ms = int(1000 * (timeout + _CLAIM_MARGIN_SECONDS))
        self._news = asyncio.Event()
        self._under_way = Counter[str]()
        self._unsettled: list[Attempt] = []
        self._metadata = Recent[str, dict[str, str]](_GAMES_REMEMBERED)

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

    async def _take_turn(self) -> None:
        """Store how attempts ended and claim the next, in one commit. When idle, only one read."""
        now = self._clock()
        due = await webhooks.with_deliveries_due(self._database, now)
        due = [webhook for webhook in due if self._under_way[webhook.id] < AT_ONCE]
        ended, claimed = self._unsettled[:], []
        if not due and not ended:
            return
        async with self._database.transaction() as tx:
            await webhooks.settle(tx, ended)
            for webhook in due:
                room = AT_ONCE - self._under_way[webhook.id]
                for delivery in await webhooks.claim(
                    tx, webhook.id, now, now + self._claim_ms, room
                ):
                    claimed.append((webhook, delivery))
        del self._unsettled[: len(ended)]
        for webhook, delivery in claimed:
            self._under_way[webhook.id] += 1
            self._background.start(self._send(webhook, delivery))

    async def _send(self, webhook: StoredWebhook, delivery: StoredDelivery) -> None:
        try:
            body = await self._body(webhook, delivery)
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
            WEBHOOK_ATTEMPTS.labels("retried" if next_at else status).inc()
            if status == "delivered":
                WEBHOOK_LAG.observe(max(now - delivery.created_at, 0) / 1000)
        finally:
            self._under_way -= Counter([webhook.id])
            self.wake()

    async def _body(self, webhook: StoredWebhook, delivery: StoredDelivery) -> bytes:
        """The outside id is added only now, so that erasing a player leaves no copy of it."""
        notice = msgspec.json.decode(delivery.payload)
        if player_id := notice["data"].get("player"):
            player = (await self._identities.players([player_id])).get(player_id)
            if player and player.app == webhook.app and player.external_id:
                notice["data"]["external_id"] = player.external_id
        if (game_id := notice["data"].get("game")) and (noted := await self._metadata_of(game_id)):
            notice["data"]["metadata"] = noted
        return msgspec.json.encode(notice)

    async def _metadata_of(self, game_id: str) -> dict[str, str]:
        """That of an app's game never changes."""
        if (noted := self._metadata.get(game_id)) is None:
            noted = (await read_metadata(self._database, [game_id])).get(game_id, {})
            self._metadata.put(game_id, noted)
        return noted
