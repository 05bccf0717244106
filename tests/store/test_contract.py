"""What every store does."""

import asyncio
import random
import sys
import time

import pytest

from a2ui_gateway.store.interface import Log, StoreError

pytestmark = pytest.mark.anyio

WRITER = """
import asyncio, sys
from a2ui_gateway.store.opening import open_store

async def main():
    store, _ = open_store(sys.argv[1], "secret", name="agent", keep_seconds=3600)
    await store.start("writer", lambda key: None)
    number = 0
    while True:
        number = await store.append("a", b"%d" % (number + 1))
        print(number, flush=True)

asyncio.run(main())
"""


@pytest.fixture(params=["sqlite", "redis"])
def url(request, file):
    return f"sqlite:///{file}" if request.param == "sqlite" else request.getfixturevalue("redis").url


@pytest.fixture
async def store(start):
    store = await start()
    await store.create("a", "ann", b"label")
    return store


async def test_a_conversation_that_is_not_there_stays_so(store):
    assert await store.append("b", b"x") == 0
    await store.compact("b", 1, b"x")
    await store.delete("b")
    assert await store.read("b", 0) == await store.read("b", 5) == Log(0)


async def test_creating_again_changes_nothing(store):
    await store.append("a", b"x")
    await store.create("a", "bob", b"other")
    assert await store.read("a", 0) == Log(1, [b"x"])
    assert [summary.label for summary in await store.owned("ann")] == [b"label"]
    assert await store.owned("bob") == []


async def test_any_key_and_any_bytes_are_kept(store):
    key, entries = "a:'\" \0*日本", [b"", bytes(range(256)), random.Random(1).randbytes(5_000_000)]
    await store.create(key, key, b"")
    assert [await store.append(key, entry) for entry in entries] == [1, 2, 3]
    assert await store.read(key, 0) == Log(3, entries)
    assert [summary.key for summary in await store.owned(key)] == [key]


@pytest.mark.parametrize("seed", range(2))
async def test_random_use_by_two_processes_matches_a_list(start, seed):
    chance, stores = random.Random(seed), [await start("one"), await start("two")]
    logs, bases = {}, {}
    for step in range(600):
        store, key = chance.choice(stores), chance.choice("abc")
        entries = logs.get(key, [])
        number = chance.randint(0, len(entries) + 2)
        match chance.choices(["create", "append", "compact", "delete", "read"], [5, 40, 10, 1, 40])[0]:
            case "create":
                await store.create(key, "ann", b"")
                logs.setdefault(key, [])
            case "append":
                entries.append(b"%d" % step)
                assert await store.append(key, entries[-1]) == len(logs.get(key, []))
            case "compact":
                await store.compact(key, number, b" ".join(entries[:number]))
                if bases.get(key, 0) < number <= len(entries):
                    bases[key] = number
            case "delete":
                await store.delete(key)
                logs.pop(key, None)
                bases.pop(key, None)
            case "read":
                base = bases.get(key, 0)
                snapshot = b" ".join(entries[:base]) if number < base else None
                assert await store.read(key, number) == Log(
                    len(entries), entries[max(number, base) :], snapshot
                )


async def test_a_crowd_of_appends_from_two_processes_has_one_order(store, start):
    stores = [store, await start("two")]
    numbers = await asyncio.gather(*(stores[n % 2].append("a", b"%d" % n) for n in range(600)))
    assert sorted(numbers) == list(range(1, 601))
    entries = (await store.read("a", 0)).entries
    assert [entries[number - 1] for number in numbers] == [b"%d" % n for n in range(600)]


async def test_a_cancelled_call_disturbs_no_other(store):
    for pauses in range(20):
        call = asyncio.create_task(store.append("a", b"maybe"))
        for _ in range(pauses):
            await asyncio.sleep(0)
        call.cancel()
        number = await store.append("a", b"%d" % pauses)
        assert (await store.read("a", number - 1)).entries[0] == b"%d" % pauses


async def test_an_owner_sees_their_own_with_the_latest_first(store):
    await store.create("b", "ann", b"second")
    await store.create("c", "bob", b"other")
    assert [summary.key for summary in await store.owned("ann")] == ["b", "a"]
    before = time.time()
    await store.append("a", b"x")
    first, second = await store.owned("ann")
    assert (first.key, first.label, second.key, second.label) == ("a", b"label", "b", b"second")
    assert before - 0.001 <= first.updated <= time.time()
    await store.delete("a")
    assert await store.owned("ann") == [second]


async def test_a_process_hears_the_others_and_not_itself(store, start, until):
    other = await start("two")
    await other.create("b", "ann", b"")
    await store.append("a", b"x")
    await until(lambda: other.heard == ["a"])
    await other.delete("b")
    await until(lambda: store.heard)
    assert store.heard == ["b"]


async def test_a_conversation_expires_after_its_last_append(start, until):
    store = await start(keep_seconds=2)
    await store.create("busy", "ann", b"")
    await store.create("idle", "ann", b"")

    async def only_the_busy_one_is_left():
        assert await store.append("busy", b"x")
        return [summary.key for summary in await store.owned("ann")] == ["busy"]

    await until(only_the_busy_one_is_left)
    assert await store.append("idle", b"x") == 0


async def test_closing_ends_a_process_and_keeps_its_data(store, start):
    other = await start("two")
    await store.append("a", b"x")
    assert await other.alive("one") and await other.alive("two")
    await store.close()
    assert not await other.alive("one")
    assert await other.read("a", 0) == Log(1, [b"x"])
    with pytest.raises(StoreError, match="not running"):
        await store.ping()
    await store.start("three", store.heard.append)
    assert await store.append("a", b"y") == 2


async def test_a_killed_process_loses_nothing_acknowledged_and_is_found_dead(store, url, until):
    writer = await asyncio.create_subprocess_exec(
        sys.executable, "-c", WRITER, url, stdout=asyncio.subprocess.PIPE
    )
    try:
        await writer.stdout.readuntil(b"\n200\n")
        assert await store.alive("writer")
    finally:
        writer.kill()
        rest, _ = await writer.communicate()
    log = await store.read("a", 0)
    assert log.last >= max(map(int, [200, *rest.split()]))
    assert log.entries == [b"%d" % number for number in range(1, log.last + 1)]

    async def dead():
        return not await store.alive("writer")

    await until(dead)
    assert "a" in store.heard


async def test_a_wrong_secret_is_refused_and_harms_nothing(store, start):
    await store.append("a", b"x")
    with pytest.raises(StoreError, match="secret is not the one"):
        await start("two", secret="another")
    assert await (await start("three", secret="secret\n")).read("a", 0) == Log(1, [b"x"])
