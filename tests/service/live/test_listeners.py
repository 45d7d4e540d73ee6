"""What open connections cost a node."""

from contextlib import ExitStack

import pytest

from tests.harness import ok, refusal, wait_until
from tests.service.deals import CONCEDE
from tests.service.watching import send_get, wait_for_listeners

pytestmark = pytest.mark.served


def test_all_is_freed_when_listeners_leave(pair, redis):
    node = pair[0]
    table = node.api.table()
    wait_for_listeners(node, 0)

    def channels():
        with redis.client() as client:
            return client.pubsub_channels(f"*{table.id}")

    with ExitStack() as connections:
        for tail in ["/stream", "?after=6&wait=120"] * 10:
            connections.enter_context(send_get(node, table.path + tail))
        wait_for_listeners(node, 20)
        if node.settings["redis_url"]:
            wait_until(channels, "a subscription")
    wait_for_listeners(node, 0)
    wait_until(lambda: not channels(), "the subscription to end")


def test_listeners_hold_no_database_connection_and_are_limited(postgres_store, start_node):
    node = start_node(**postgres_store.settings, database_pool=2, max_listeners=60, max_requests=70)
    tables = [node.api.table() for _ in range(3)]
    with ExitStack() as connections:
        for table in tables:
            for tail in ["/stream", "?after=6&wait=120"] * 10:
                connections.enter_context(send_get(node, table.path + tail))
        wait_for_listeners(node, 60)
        assert refusal(tables[0].get("/stream")) == (503, "unavailable")
        [(held,)] = postgres_store.query(
            """SELECT count(*) FROM pg_stat_activity
               WHERE datname = current_database() AND application_name = 'manille'"""
        )
        assert 0 < held <= 2
        ok(tables[0].act("north", CONCEDE))
        wait_for_listeners(node, 40)
