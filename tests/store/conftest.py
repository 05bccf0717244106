import asyncio
import time

import pytest

from a2ui_gateway.store.opening import open_store
from redis_server import redis_server


@pytest.fixture
def redis():
    with redis_server() as server:
        yield server


@pytest.fixture
def file(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
async def start(url):
    """Start a store on `url` as one more process. Its `heard` lists what `changed` was told."""
    stores = []

    async def start(process="one", keep_seconds=3600, secret="secret", name="agent"):
        store, _ = open_store(url, secret, name=name, keep_seconds=keep_seconds)
        store.heard = []
        await store.start(process, store.heard.append)
        stores.append(store)
        return store

    yield start
    for store in stores:
        await store.close()


@pytest.fixture
def until():
    """Wait for `condition`, which may be async, to give something true."""

    async def until(condition):
        deadline = time.monotonic() + 30
        while not (await result if asyncio.iscoroutine(result := condition()) else result):
            assert time.monotonic() < deadline, "still false"
            await asyncio.sleep(0.02)

    return until
