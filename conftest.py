import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from a2ui_gateway import create_app
from puppet import puppet
from replicas import Replica
from servers import program, serving

expect.set_options(timeout=15_000)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """No test touches the user's own conversations."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in [name for name in os.environ if name.startswith("A2UI_GATEWAY_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def agent():
    with puppet() as running:
        yield running


@pytest.fixture
def gateway(agent, tmp_path):
    """Starts a gateway for `agent` with the given settings, and gives its URL."""
    with ExitStack() as stack:

        def start(**settings):
            defaults = {"agent_url": agent.url, "store": f"sqlite:///{tmp_path}/gateway.db"}
            return stack.enter_context(serving(create_app(**defaults | settings))) + "/"

        yield start


@pytest.fixture
def replica(agent):
    """Starts `a2ui-gateway serve` for `agent` with the given options, as a process of its own."""
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(Replica("serve", "--agent", agent.url, *options))


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright holds the thread's event loop, which async tests need."""
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium", "chromium"), args=["--disable-background-networking", offline]
        )


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. The keywords are those of Playwright's new_context."""
    errors = []
    with ExitStack() as stack:

        def open_page(url, **options):
            context = stack.enter_context(browser.new_context(**{"locale": "en-US"} | options))
            context.on("weberror", lambda event: errors.append(event.error))
            page = context.new_page()
            page.goto(url)
            return page

        yield open_page
    assert not errors
