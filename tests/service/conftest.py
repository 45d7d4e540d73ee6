from contextlib import ExitStack

import pytest

from tests.harness import Node, Store, scratch_folder
from tests.service.backends import Cluster, Receiver


@pytest.fixture(scope="session")
def _pairs():
    with ExitStack() as running:
        yield {}, running


@pytest.fixture(params=["sqlite", "postgres", "postgres+redis"])
def pair(request, _pairs):
    """Two nodes on one database, shared by the whole run. On SQLite they stand for two workers."""
    pairs, running = _pairs
    kind = request.param
    if kind not in pairs:
        servers = [] if kind == "sqlite" else map(request.getfixturevalue, kind.split("+"))
        store = Store.on_sqlite() if kind == "sqlite" else Store.on_postgres(*servers)
        settings = {"rate_limits": "off", "bot_pace": 0, "heartbeat_seconds": 0.2}
        settings["webhook_allowed_networks"] = "127.0.0.1"
        nodes = [Node(**settings, **store.settings).start(wait=False) for _ in range(2)]
        pairs[kind] = [running.enter_context(node) for node in nodes]
    return pairs[kind]


FOR_APPS = {
    "rate_limits": "off",
    "bot_pace": 0,
    "cut_seconds": 600,
    "webhook_allowed_networks": "127.0.0.1",
    "webhook_timeout": 60,
}


@pytest.fixture(scope="session")
def _clusters():
    with ExitStack() as running:
        yield {}, running


@pytest.fixture(params=["sqlite", "postgres"])
def cluster(request, _clusters):
    """Like `pair`, with its store. Webhooks may reach loopback, and matched tables wait."""
    clusters, running = _clusters
    if request.param not in clusters:
        if request.param == "sqlite":
            store = Store.on_sqlite()
        else:
            store = Store.on_postgres(*map(request.getfixturevalue, ("postgres", "redis")))
        settings = {"folder": scratch_folder("cluster"), **FOR_APPS, **store.settings}
        nodes = [running.enter_context(Node(**settings)) for _ in range(2)]
        clusters[request.param] = Cluster(store, *nodes)
    yield clusters[request.param]
    # The test's receivers are gone, and another program may get their ports.
    clusters[request.param].store.query("UPDATE webhooks SET active = false")


@pytest.fixture
def receive():
    """Starts webhook receivers on loopback, for one test."""
    with ExitStack() as running:
        yield lambda *args, **options: running.enter_context(Receiver(*args, **options))
