"""The servers of one run."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from manille.infra.signing import new_key
from tests.chaos.backend import Backend
from tests.harness import Node, Postgres, Redis, Store
from tests.harness.process import HOST
from tests.harness.replicas import PostgresPair, RedisPair
from tests.service.backends import App, Receiver

POOL = 6


@dataclass
class Cluster:
    postgres: Postgres | PostgresPair
    redis: Redis | RedisPair
    store: Store
    nodes: list[Node]
    backend: Backend
    # By the monotonic clock: from when a standby fell behind until it had been promoted.
    lags: list[tuple[float, float]] = field(default_factory=list)
    findings: list[tuple[str, str]] = field(default_factory=list)


@contextmanager
def cluster(*, replicated=False):
    with ExitStack() as running:
        postgres = running.enter_context(PostgresPair() if replicated else Postgres())
        redis = running.enter_context(RedisPair() if replicated else Redis())
        if replicated:
            url = postgres.with_both_hosts(postgres.primary.create_database())
        else:
            url = postgres.create_database()
        settings = {
            "database_url": url,
            "database_pool": POOL,
            "redis_url": redis.url,
            "rate_limits": "off",
            "access_log": "off",
            "signing_key": new_key(),
            "webhook_allowed_networks": HOST,
            "webhook_timeout": 5,
        }
        nodes = [Node(**settings).start(wait=False) for _ in range(2)]
        nodes = [running.enter_context(node) for node in nodes]
        store = Store("postgres", f"{url}?target_session_attrs=read-write")
        key, ports = App.on(nodes[0].api, store).key, [node.port for node in nodes]
        backend = Backend(ports, key, running.enter_context(Receiver()))
        yield Cluster(postgres, redis, store, nodes, backend)
