"""The SQLite file: where it is, who may read it, and what happens when it is wrong."""

import asyncio
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from a2ui_gateway.store.interface import Log, StoreError
from a2ui_gateway.store.opening import open_store

pytestmark = pytest.mark.anyio


@pytest.fixture
def url(file):
    return f"sqlite:///{file}"


@pytest.fixture
async def store(start):
    store = await start(secret=None)
    await store.create("a", "ann@example.com", b"private label")
    await store.append("a", b"private entry")
    return store


def master(url, secret=None, name="agent"):
    return open_store(url, secret, name=name, keep_seconds=60)[1]


def sql(file, script):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(script)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused_untouched(file, cause):
    before = contents(file.parent)
    with pytest.raises(StoreError, match=cause):
        master(f"sqlite:///{file}")
    assert contents(file.parent) == before


def test_each_agent_has_a_private_file_in_the_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert master(None) == master(None) != master(None, name="other agent")
    assert len(master(None)) == 32
    assert len(list(tmp_path.glob("a2ui-gateway/*.db"))) == 2
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("x.db", "x.db"),
        ("new/x.db", "new/x.db"),
        ("~/x.db", "home/x.db"),
        ("/{here}/new/x.db", "new/x.db"),
        ("{here}/x.db", "x.db"),
        ("a b?#%41.db", "a b?#%41.db"),
    ],
)
def test_a_path_is_read_as_it_was_meant(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    master("sqlite:///" + typed.format(here=str(tmp_path)[1:]))
    assert list(tmp_path.rglob("*.db")) == [tmp_path / meant]


@pytest.mark.parametrize("typed", ["x.db", "sqlite://x.db", "sqlite:///", "postgres://ann:4711@127.0.0.1/db"])
def test_other_urls_are_told_the_forms(typed):
    with pytest.raises(StoreError, match="sqlite:///FILE") as caught:
        master(typed)
    assert "4711" not in str(caught.value)


@pytest.mark.parametrize("url", ["sqlite:///:memory:"])
async def test_a_store_in_memory_stands_alone(store, url):
    assert await store.read("a", 0) == Log(1, [b"private entry"])
    assert await store.alive("one") and not await store.alive("two")
    assert master(url) != master(url)


def test_workers_that_start_together_agree_on_a_secret(url):
    code = (
        "from a2ui_gateway.store.opening import open_store; print(flush=True); input();"
        f"print(open_store({url!r}, None, name='agent', keep_seconds=60)[1].hex())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    workers = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(4)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write(b"\n")
    assert {worker.communicate()[0].decode().strip() for worker in workers} == {master(url).hex()}


async def test_the_files_are_private_and_hold_nothing_in_clear(store, tmp_path):
    await store.compact("a", 1, b"private snapshot")
    assert (tmp_path / "store.db-wal").exists()
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}
    stored = b"".join(contents(tmp_path).values())
    assert b"private" not in stored and b"example.com" not in stored


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.write_text("my notes\n" * 100), "corrupt"),
        (lambda file: os.truncate(file, 10_000), "corrupt"),
        (lambda file: file.write_bytes(file.read_bytes()[:-8192] + b"\xff" * 8192), "corrupt"),
        (lambda file: sql(file, "PRAGMA user_version = 2"), "has format 2"),
        (lambda file: Path(f"{file}.secret").unlink(), "secret .* is missing"),
        (lambda file: Path(f"{file}.secret").write_text("other"), "store.db.secret is not the one"),
    ],
)
async def test_a_store_that_cannot_be_read_is_refused_untouched(store, file, damage, cause):
    await store.close()
    damage(file)
    assert_refused_untouched(file, cause)


def test_another_programs_database_is_refused_untouched(file):
    sql(file, "CREATE TABLE recipes (name)")
    assert_refused_untouched(file, "another program's database")


def test_a_folder_is_no_store(file):
    file.mkdir()
    assert_refused_untouched(file, "Cannot open")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("UPDATE entries SET data = x'00'", "does not decrypt"),
        ("UPDATE entries SET data = 'text'", "does not decrypt"),
        (
            "UPDATE entries SET data = (SELECT data FROM entries ORDER BY conversation DESC)",
            "does not decrypt",
        ),
        ("UPDATE entries SET data = (SELECT label FROM conversations WHERE key = 'a')", "does not decrypt"),
        ("DELETE FROM entries", "lacks some of its entries"),
    ],
)
async def test_a_damaged_or_moved_record_is_an_error(store, file, damage, cause):
    await store.create("b", "bob", b"")
    await store.append("b", b"another's entry")
    sql(file, damage)
    with pytest.raises(StoreError, match=cause):
        await store.read("a", 0)


async def test_a_full_disk_fails_only_the_write_that_does_not_fit(store):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000, limits[1]))
    try:
        entries = [b"before", bytes(21_000_000), b"after"]
        outcomes = await asyncio.gather(*(store.append("a", e) for e in entries), return_exceptions=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcomes[::2] == [2, 3] and isinstance(outcomes[1], StoreError)
    assert await store.read("a", 1) == Log(3, [b"before", b"after"])
    assert await store.append("a", entries[1]) == 4


async def test_a_locked_file_fails_writes_until_it_is_free(start, file, monkeypatch):
    monkeypatch.setattr("a2ui_gateway.store.sqlite.LOCK_SECONDS", 0.05)
    store = await start()
    await store.create("a", "ann", b"")
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        write, read = await asyncio.gather(
            store.append("a", b"x"), store.read("a", 0), return_exceptions=True
        )
    assert "locked" in str(write) and read == Log(0)
    assert await store.append("a", b"x") == 1


async def test_compaction_frees_space_for_reuse(store, file):
    for _ in range(20):
        numbers = await asyncio.gather(*(store.append("a", bytes(1000)) for _ in range(300)))
        await store.compact("a", max(numbers), b"snapshot")
    await store.close()
    assert file.stat().st_size < 1_000_000


async def test_a_process_that_fell_behind_hears_that_it_missed_some(store, file, until):
    sql(file, "INSERT INTO changes VALUES (9000, 'a', 'two')")
    await until(lambda: store.heard == [None])


async def test_a_stored_sample_of_format_1_opens(start, file):
    shutil.copy(Path(__file__).with_name("format-1.db"), file)
    store = await start(keep_seconds=1e10)
    assert await store.read("a", 0) == Log(3, [b"third"], b"first and second")
    assert [summary.label for summary in await store.owned("ann")] == [b"label"]
