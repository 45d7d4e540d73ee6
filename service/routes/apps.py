"""For an app's backend."""

from manille.service.apps.feed import FeedPage, FeedQuery, feed_page
from manille.service.apps.schemas import (
    DeliveriesQuery,
    Delivery,
    DeliveryPage,
    NewWebhook,
    WebhookList,
    WebhookRequest,
)
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.http.replies import Reply
from manille.service.runtime.ids import Id


@operation("GET /v1/feed", who="app", answer=FeedPage)
async def read_feed(call: Call, query: FeedQuery) -> Reply:
    """Pull all the events of the app's games.

    Without a cursor, the feed starts at its beginning. An empty page means that you are up to
    date: keep `next`, and ask again later.
    """
    return Reply(await feed_page(call.node.database, call.app, query))


@operation("POST /v1/webhooks", who="app", status=201)
async def create_webhook(call: Call, body: WebhookRequest) -> NewWebhook:
    """Have notices of the app's games posted to you.

    Each is signed by Standard Webhooks and comes at least once, in no fixed order. Answer with any
    2xx status; anything else is tried again, for about two days. An address that is not public is
    refused, and a redirect is not followed. An app has at most 10 webhooks.
    """
    return await call.node.webhooks.create(call.app, body, call.once)


@operation("GET /v1/webhooks", who="app")
async def list_webhooks(call: Call) -> WebhookList:
    """List the app's webhooks.

    Their secrets are not shown again. To change one, create a second webhook and delete the first.
    """
    return await call.node.webhooks.of_app(call.app)


@operation("DELETE /v1/webhooks/{webhook_id}", who="app", status=204, errors="not_found")
async def delete_webhook(call: Call, webhook_id: Id) -> None:
    """Delete a webhook.

    Its deliveries go with it, also those that are still pending.
    """
    await call.node.webhooks.delete(call.app, webhook_id)


@operation("GET /v1/webhooks/{webhook_id}/deliveries", who="app", errors="not_found")
async def list_deliveries(call: Call, webhook_id: Id, query: DeliveriesQuery) -> DeliveryPage:
    """List a webhook's deliveries, newest first.

    They are kept for 7 days. `last_result` says how the latest attempt went.
    """
    return await call.node.webhooks.deliveries(call.app, webhook_id, query)


@operation(
    "POST /v1/webhooks/{webhook_id}/deliveries/{delivery_id}/resend",
    who="app",
    status=202,
    errors="not_found",
)
async def resend_delivery(call: Call, webhook_id: Id, delivery_id: Id) -> Delivery:
    """Send a delivery again, now.

    It keeps its `webhook-id`, and gets a whole new round of retries. A webhook that was switched
    off by answering 410 becomes active again.
    """
    return await call.node.webhooks.resend(call.app, webhook_id, delivery_id, call.once)
