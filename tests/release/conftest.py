from contextlib import contextmanager
from importlib import import_module

import pytest

from tests.harness import Node, Store
from tests.harness.release import release_program
from tests.release.compare import Pair
from tests.release.scene import Scene
from tests.release.wire import ORIGIN
from tests.service.backends import Receiver


@contextmanager
def side_by_side(store, **settings):
    """As in a rolling upgrade: the release runs, and the new code starts on its database."""
    usual = {"rate_limits": "off", "bot_pace": 0, "webhook_allowed_networks": "127.0.0.1/32"}
    settings = usual | store.settings | settings
    with (
        Node(program=release_program(), **settings) as release,
        Node(folder=release.folder, **settings) as new,  # where the signing key is
    ):
        yield Pair(release, new)


@pytest.fixture(scope="session")
def _store(postgres, redis):
    return Store.on_postgres(postgres, redis)


@pytest.fixture(scope="session")
def pair(_store):
    with side_by_side(_store) as nodes:
        yield nodes


@pytest.fixture(scope="session")
def guarded_pair(_store, scene):
    """A second pair on that database, with CORS and rate limits, and closed to sign-ups."""
    settings = {"rate_limits": "on", "token_rate": 100_000, "address_rate": 100_000}
    with side_by_side(_store, cors_origins=ORIGIN, open_signup="off", **settings) as nodes:
        yield nodes


@pytest.fixture(scope="session")
def scene(pair):
    with Receiver() as receiver:
        yield Scene(pair.release, receiver.url)


@pytest.fixture(scope="session")
def analysed(pair, scene):
    """The release finds this analysis in Redis, which spares it from compiling its solver."""
    import_module("manille.bots.solver")  # compiled here, where no request is timing it
    scene.ended.on(pair.new.api).analysis(1)
