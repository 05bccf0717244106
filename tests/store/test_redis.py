"""Redis when it is down, frozen, full or shared."""

import asyncio
import traceback

import pytest

from a2ui_gateway.store.interface import Log, StoreError
from a2ui_gateway.store.opening import open_store
from redis_server import redis_server

pytestmark = pytest.mark.anyio


@pytest.fixture
def url(redis):
    return redis.url


@pytest.fixture
async def store(start):
    store = await start()
    await store.create("a", "ann@example.com", b"private label")
    await store.append("a", b"private entry")
    return store


def refusal(url, secret="secret"):
    with pytest.raises(StoreError) as caught:
        open_store(url, secret, name="agent", keep_seconds=60)
    assert "4711" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


async def test_service_resumes_after_a_restart(store, redis, start, until):
    redis.kill()
    with pytest.raises(StoreError, match=f"Redis at 127.0.0.1:{redis.port} failed"):
        await store.append("a", b"refused")
    redis.start()
    await until(lambda: None in store.heard)
    assert await store.read("a", 0) == Log(1, [b"private entry"])
    other = await start("two")
    await other.create("b", "ann", b"")
    await other.append("b", b"x")
    await until(lambda: "b" in store.heard)


async def test_idle_connections_that_a_restart_broke_fail_no_call(store, redis, until):
    await asyncio.gather(*(store.ping() for _ in range(50)))
    redis.restart()
    await until(lambda: None in store.heard)
    assert sorted(await asyncio.gather(*(store.append("a", b"x") for _ in range(50)))) == list(range(2, 52))


async def test_a_living_process_is_not_dead_after_an_outage(store, redis, start, monkeypatch):
    monkeypatch.setattr("a2ui_gateway.store.redis.BEAT_SECONDS", 3600)
    await start("slow to beat")
    redis.command("FLUSHALL")
    assert await store.alive("slow to beat")
    await start("first to beat again")
    assert await store.alive("slow to beat")


async def test_an_append_that_timed_out_is_stored_once_and_its_process_told(store, redis, until):
    await asyncio.gather(*(store.ping() for _ in range(5)))
    with redis.frozen(), pytest.raises(StoreError, match="Timeout"):
        await store.append("a", b"late")
    await until(lambda: "a" in store.heard)
    assert await store.read("a", 1) == Log(2, [b"late"])


async def test_a_full_redis_refuses_only_growth(store, redis, start):
    redis.command("CONFIG SET", "maxmemory", 1)
    for growth in (store.append("a", b"x"), store.create("b", "ann", b"")):
        with pytest.raises(StoreError, match="maxmemory"):
            await growth
    other = await start("two")
    assert await other.read("a", 0) == Log(1, [b"private entry"])
    await other.compact("a", 1, b"snapshot")
    await other.close()
    assert not await store.alive("two")
    redis.command("CONFIG SET", "maxmemory", 0)
    assert await store.append("a", b"x") == 2
    assert await store.read("a", 0) == Log(2, [b"x"], b"snapshot")


async def test_evicted_entries_are_an_error_not_a_shorter_log(store, redis):
    redis.command("DEL", "a2ui:log:a")
    with pytest.raises(StoreError, match="lacks some of its entries"):
        await store.read("a", 0)


async def test_nothing_is_in_clear_and_all_but_the_format_expires(store, redis):
    await store.compact("a", 1, b"private snapshot")
    await store.append("a", b"private entry")
    keys = redis.command("KEYS", "*")
    stored = repr([keys, redis.command("HGETALL", "a2ui:conversation:a")])
    stored += repr(redis.command("XRANGE", "a2ui:log:a", "-", "+"))
    assert "private" not in stored and "example.com" not in stored
    assert [key for key in keys if redis.command("PTTL", key) == -1] == [b"a2ui:format"]


async def test_gateways_for_other_agents_may_have_other_secrets(store, start):
    other = await start("two", secret="another", name="other agent")
    assert await other.owned("ann@example.com") == []


def test_a_newer_format_is_refused(redis):
    redis.command("SET", "a2ui:format", 2)
    assert "format 2" in refusal(redis.url)
    assert redis.command("KEYS", "*") == [b"a2ui:format"]


def test_start_up_errors_name_the_cause_and_never_the_password():
    with redis_server(password="right4711") as redis:
        place = f"127.0.0.1:{redis.port}"
        open_store(f"valkey://:right4711@{place}/2", "secret", name="agent", keep_seconds=60)
        assert "--secret" in refusal(redis.url, secret=None)
        assert "password" in refusal(redis.url.replace("right", "wrong"))
        assert "colour" in refusal(f"{redis.url}?colour=red")
        assert "NUMBER" in refusal(f"{redis.url}/first")
        for mark in "/?#":
            assert "percent-encoded" in refusal(redis.url.replace("right4711", f"4711{mark}x"))
        redis.kill()
        assert f"Redis at {place} failed" in refusal(redis.url)
