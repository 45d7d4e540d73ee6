"""Fixtures for every test.

`postgres`, `redis`, `node` and `api` are shared by the whole run. A test that stops or freezes a
server takes `own_postgres`, `own_redis` or `start_node` instead.
"""

from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.harness import Node, Postgres, Redis, Store

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

STORES = ["sqlite", "postgres"]
UNHURRIED = {"rate_limits": "off", "bot_pace": 0}


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def own_postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def own_redis():
    with Redis() as server:
        yield server


def _new_store(kind, request):
    if kind == "sqlite":
        return Store.on_sqlite()
    return Store.on_postgres(request.getfixturevalue("postgres"), request.getfixturevalue("redis"))


@pytest.fixture(params=STORES)
def store(request):
    """A fresh database of each kind: `start_node(**store.settings)`."""
    return _new_store(request.param, request)


@pytest.fixture
def postgres_store(postgres, redis):
    """For what SQLite does not do, such as two nodes."""
    return Store.on_postgres(postgres, redis)


@pytest.fixture(scope="session")
def _shared_nodes():
    # Not a parametrised session fixture, which pytest would restart whenever the store changes.
    with ExitStack() as running:
        yield {}, running


@pytest.fixture(scope="session", params=STORES)
def _shared(request, _shared_nodes):
    nodes, running = _shared_nodes
    if request.param not in nodes:
        store = _new_store(request.param, request)
        nodes[request.param] = store, running.enter_context(Node(**UNHURRIED, **store.settings))
    return nodes[request.param]


@pytest.fixture(scope="session")
def node(_shared):
    """A running node on each store."""
    return _shared[1]


@pytest.fixture(scope="session")
def node_store(_shared):
    """The store of `node`."""
    return _shared[0]


@pytest.fixture(scope="session")
def api(node):
    return node.api


@pytest.fixture
def start_node():
    """Starts nodes for one test. `rate_limits=None` or `bot_pace=None` gives the real default."""
    nodes = []

    def start(*, wait=True, **settings):
        nodes.append(Node(**(UNHURRIED | settings)))
        return nodes[-1].start(wait=wait)

    yield start
    for node in nodes:
        node.kill()
        print(node.log[-4000:])  # pytest shows it if the test failed


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = _refuse_skip((yield))
    if report.failed and (node := getattr(item, "funcargs", {}).get("node")):
        report.sections.append(("end of the node's log", node.log[-4000:]))
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def _refuse_skip(report):
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"A test may not be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report
