"""An app's webhooks, and looking after their deliveries."""

import asyncio
from dataclasses import dataclass
from random import Random

import msgspec
from msgspec.structs import asdict

from manille.domain.refusal import Refusal
from manille.domain.sentences import say
from manille.infra.db.database import Database, Sql, Transaction
from manille.infra.outbound.addresses import AddressGuard, RefusedAddress, host_of
from manille.infra.stores import apps, webhooks
from manille.infra.stores.webhooks import StoredWebhook
from manille.service.api.idempotency import IdempotencyKey, Outcome, first_outcome, run_once
from manille.service.api.limits import WEBHOOKS_FOR_AN_APP, Limits
from manille.service.api.paging import NEWEST, BigInt, cut_page, read_cursor
from manille.service.apps.schemas import (
    DeliveriesQuery,
    Delivery,
    DeliveryPage,
    NewWebhook,
    WebhookList,
    WebhookRequest,
    shown_delivery,
    shown_webhook,
)
from manille.service.apps.sender import Sender
from manille.service.apps.signatures import as_secret, key_for
from manille.service.runtime.clock import Clock
from manille.service.runtime.ids import Id, new_id

KEPT_DAYS = 7
_LOOK_UP_SECONDS = 5
_PURGED_AT_ONCE = 1000
# An append that began before a webhook was deleted may still add a delivery, but not this late.
_STRAGGLERS_MS = 600_000


@dataclass
class Webhooks:
    database: Database
    limits: Limits
    guard: AddressGuard
    sender: Sender
    clock: Clock
    random: Random

    async def create(
        self, app: str, request: WebhookRequest, key: IdempotencyKey | None
    ) -> NewWebhook:
        new = StoredWebhook(
            new_id(self.random),
            app,
            request.url,
            " ".join(request.types),
            True,
            self.clock(),
            bool(request.only_absent),
        )

        async def work(tx: Transaction) -> Outcome:
            await apps.lock_app(tx, app)
            count = len(await webhooks.webhooks_of(tx, app))
            self.limits.cap(count, WEBHOOKS_FOR_AN_APP, say("limit.webhooks", "webhooks"))
            await webhooks.insert_webhook(tx, new)
            return Outcome(f"{new.id} {new.created_at}")

        if not (outcome := await first_outcome(self.database, key)):
            await self._check_address(request.url)
            outcome = await run_once(self.database, key, self.clock(), work)
        id, created_at = outcome.answer.split()
        made = shown_webhook(new._replace(id=id, created_at=int(created_at)))
        return NewWebhook(**asdict(made), secret=as_secret(key_for(self.database.secret, id)))

    async def of_app(self, app: str) -> WebhookList:
        return WebhookList(list(map(shown_webhook, await webhooks.webhooks_of(self.database, app))))

    async def delete(self, app: str, webhook_id: str) -> None:
        await _check_owner(self.database, app, webhook_id)
        await webhooks.delete_webhook(self.database, webhook_id, self.clock())

    async def deliveries(self, app: str, webhook_id: str, query: DeliveriesQuery) -> DeliveryPage:
        before = read_cursor(query.cursor, tuple[BigInt, Id], (NEWEST, ""))
        await _check_owner(self.database, app, webhook_id)
        found = await webhooks.list_deliveries(
            self.database, webhook_id, query.status, before, query.limit + 1
        )
        page, cursor = cut_page(found, query.limit, lambda stored: (stored.created_at, stored.id))
        return DeliveryPage(list(map(shown_delivery, page)), cursor)

    async def resend(
        self, app: str, webhook_id: str, delivery_id: str, key: IdempotencyKey | None
    ) -> Delivery:
        async def work(tx: Transaction) -> Outcome:
            await _check_owner(tx, app, webhook_id)
            stored = await webhooks.send_again(tx, webhook_id, delivery_id, self.clock())
            if stored is None:
                raise Refusal(
                    "not_found",
                    say(
                        "delivery.not_found",
                        "No such delivery: they are kept for {days} days",
                        days=KEPT_DAYS,
                    ),
                )
            await webhooks.set_active(tx, webhook_id, True)
            return Outcome(msgspec.json.encode(shown_delivery(stored)).decode())

        outcome = await run_once(self.database, key, self.clock(), work)
        self.sender.wake()
        return Delivery(**msgspec.json.decode(outcome.answer))

    async def purge(self) -> None:
        now = self.clock()
        for id, deleted_at in await webhooks.every_webhook(self.database):
            before = NEWEST if deleted_at else now - KEPT_DAYS * 24 * 3600_000
            while await webhooks.purge_deliveries(self.database, id, before, _PURGED_AT_ONCE):
                await asyncio.sleep(0.01)
            if deleted_at and deleted_at < now - _STRAGGLERS_MS:
                await webhooks.purge_webhook(self.database, id)

    async def _check_address(self, url: str) -> None:
        """For a clear refusal now. What protects us is the same check at each connection."""
        try:
            await asyncio.wait_for(self.guard.resolve(host_of(url)), _LOOK_UP_SECONDS)
        except (RefusedAddress, TimeoutError):
            raise Refusal(
                "invalid_request",
                say(
                    "webhook.refused_address",
                    "{field}: the host does not resolve to public addresses alone. "
                    "The server's operator can allow others, with MANILLE_WEBHOOK_ALLOWED_NETWORKS",
                    field="url",
                ),
            ) from None


async def _check_owner(sql: Sql, app: str, webhook_id: str) -> None:
    if all(webhook.id != webhook_id for webhook in await webhooks.webhooks_of(sql, app)):
        raise Refusal("not_found", say("webhook.not_found", "There is no such webhook"))
