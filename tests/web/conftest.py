from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import UNHURRIED
from tests.harness import Node
from tests.harness.process import HOST, program
from tests.web.visitor import LAN_HOST, Visitor

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--host-resolver-rules=MAP {LAN_HOST} {HOST}",
]


# Not for the whole run: while Playwright is up, no other event loop can run in this thread.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=_FLAGS)


@pytest.fixture(scope="session")
def site():
    """One node for the browser tests. The page cannot tell one store from another."""
    with Node(**UNHURRIED) as node:
        yield node


@pytest.fixture
def visit(browser, site):
    """Opens browsers. The test fails if one of them logs an error that it did not expect."""
    with ExitStack() as visitors:

        def open_browser(url=site.url, **options):
            visitor = Visitor(browser, url, **options)
            visitors.callback(visitor.leave)
            return visitor

        yield open_browser
