"""What can strike. Each fault ends by putting back what it broke."""

import time
from collections.abc import Callable
from typing import NamedTuple

from tests.chaos.cluster import POOL
from tests.harness import Store, wait_until


class Fault(NamedTuple):
    strike: Callable
    prepare: Callable = lambda cluster: None  # while the games stand still


def _crash(server, strike, heal):
    def fault(cluster, dice):
        target = dice.choice(cluster.nodes) if server == "node" else getattr(cluster, server)
        getattr(target, strike)()
        time.sleep(dice.uniform(0.2, 1.5))
        getattr(target, heal)()

    return Fault(fault)


def _promote(cluster, strike):
    getattr(cluster.postgres.primary, strike)()
    cluster.postgres.promote()
    for node in cluster.nodes:
        wait_until(node.ready, "a node to find the new primary")
    cluster.postgres.rejoin()


def _fall_behind(cluster):
    cluster.lags.append((time.monotonic(), float("inf")))
    cluster.postgres.fall_behind()


def _promote_lagging(cluster, dice):
    name = cluster.store.database_url.rpartition("/")[2].partition("?")[0]
    standby = Store("postgres", cluster.postgres.standby.url(name))

    def feed_is_ahead():
        newest = cluster.backend.newest
        return newest and not standby.query(
            "SELECT FROM events WHERE hash = $1", bytes.fromhex(newest)
        )

    wait_until(feed_is_ahead, "the app to read what will be lost")
    _promote(cluster, "kill")
    began, _ = cluster.lags.pop()
    cluster.lags.append((began, time.monotonic()))


def _lose_standby(cluster, dice):
    logged = {node: len(node.log) for node in cluster.nodes}
    cluster.postgres.standby.kill()
    for node, start in logged.items():
        wait_until(lambda n=node: not n.ready(), "a node to say that it cannot write")
        wait_until(lambda n=node, s=start: "synchronous standby" in n.log[s:], "the cause")
    [(waiting,)] = cluster.store.query(
        "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    )
    if not 0 < waiting < POOL * len(cluster.nodes):
        cluster.findings.append(("the pool's size did not hold", f"{waiting} backends wait"))
    cluster.postgres.standby.start()


def _fail_redis_over(cluster, dice):
    cluster.redis.primary.kill()
    cluster.redis.wait_for_promotion()
    with cluster.redis.primary.client() as client:
        wait_until(
            lambda: len(client.pubsub_channels("*:beat:*")) == len(cluster.nodes),
            "the nodes to follow Sentinel",
        )
    cluster.redis.rejoin()


FAULTS = {
    "kill a node": _crash("node", "kill", "start"),
    "restart Postgres": _crash("postgres", "stop", "start"),
    "crash Postgres": _crash("postgres", "kill", "start"),
    "flush Redis": _crash("redis", "flush", "flush"),
    "freeze Redis": _crash("redis", "freeze", "thaw"),
    "stop Redis": _crash("redis", "stop", "start"),
}
MORE_FAULTS = {
    "drain a node": _crash("node", "stop", "start"),
    "freeze a node": _crash("node", "freeze", "thaw"),
    "freeze Postgres": _crash("postgres", "freeze", "thaw"),
}
# These need a cluster that is `replicated`.
FAILOVERS = {
    "promote a synchronous standby beside a silent primary": Fault(
        lambda cluster, dice: _promote(cluster, "freeze")
    ),
    "promote a lagging standby": Fault(_promote_lagging, _fall_behind),
    "lose the synchronous standby": Fault(_lose_standby),
    "fail Redis over through Sentinel": Fault(_fail_redis_over),
}
MORE_FAILOVERS = {
    "promote a synchronous standby after a crash": Fault(
        lambda cluster, dice: _promote(cluster, "kill")
    ),
}
