"""For an app's backend."""

from manille.service.apps.feed import FeedPage, FeedQuery, feed_page
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.http.replies import Reply


@operation("GET /v1/feed", who="app", answer=FeedPage)
async def read_feed(call: Call, query: FeedQuery) -> Reply:
    """Pull all the events of the app's games.

    Without a cursor, the feed starts at its beginning. An empty page means that you are up to
    date: keep `next`, and ask again later.
    """
    return Reply(await feed_page(call.node.database, call.app, query))
