"""Two nodes on one database, and receivers of webhooks. tests/conftest.py lists all fixtures."""

from contextlib import ExitStack

import pytest

from manille.infra.signing import new_key
from tests.conftest import STORES, new_store, shared_nodes
from tests.service.backends import Cluster, Receiver

TO_LOOPBACK = {"webhook_allowed_networks": "127.0.0.1"}
FOR_APPS = TO_LOOPBACK | {"cut_seconds": 600, "webhook_timeout": 60}


@pytest.fixture(scope="module", params=[*STORES, "postgres+redis"])
def pair(request):
    """For how nodes hear of each other's moves. On SQLite they stand for two workers."""
    kind, _, redis = request.param.partition("+")
    with (
        new_store(request, kind, with_redis=bool(redis)) as store,
        shared_nodes(request, 2, heartbeat_seconds=0.2, **TO_LOOPBACK, **store.settings) as nodes,
    ):
        yield nodes


@pytest.fixture(scope="module", params=STORES)
def _cluster(request):
    with (
        new_store(request, request.param) as store,
        shared_nodes(request, 2, signing_key=new_key(), **FOR_APPS, **store.settings) as nodes,
    ):
        yield Cluster(store, *nodes)


@pytest.fixture
def cluster(_cluster):
    """For apps: `cluster.app()`, `.one`, `.two`, `.store`. Matched tables wait for their cuts."""
    yield _cluster
    # The test's receivers are gone, and another program may get their ports.
    _cluster.store.query("UPDATE webhooks SET active = false")


@pytest.fixture
def receive():
    """Starts webhook receivers on loopback, for one test."""
    with ExitStack() as running:
        yield lambda *args, **options: running.enter_context(Receiver(*args, **options))
