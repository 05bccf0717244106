"""The embedded store: one SQLite file, which the processes of one machine may share."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from .interface import Log, StoreError, Summary
from .presence import Presence
from .sqlite_file import create_tables
from .sqlite_worker import Worker, failure

T = TypeVar("T")

LOCK_SECONDS = 3
CHANGES_KEPT = 4096
EXPIRED_AT_ONCE = 50


class SqliteStore:
    """`path` is an absolute path that `prepare` has accepted, or None for a store in memory."""

    def __init__(self, path: Path | None, keep_seconds: float) -> None:
        self._path = path
        self._keep_seconds = keep_seconds
        self._presence = Presence(path) if path else None
        self._process = ""
        self._heard = 0
        self._worker: Worker | None = None
        self._expiry: asyncio.Task[None] | None = None

    async def start(self, process: str, changed: Callable[[str | None], None]) -> None:
        loop = asyncio.get_running_loop()

        def poll(db: sqlite3.Connection) -> None:
            for key in self._news(db):
                loop.call_soon_threadsafe(changed, key)

        self._process = process
        try:
            self._worker = Worker(await asyncio.to_thread(self._connect), poll)
        except (sqlite3.Error, OSError) as error:
            raise failure(error) from error
        self._expiry = asyncio.create_task(self._expire())

    async def create(self, key: str, owner: str, label: bytes) -> None:
        def work(db: sqlite3.Connection) -> None:
            db.execute(
                "INSERT OR IGNORE INTO conversations (key, owner, label, updated) VALUES (?, ?, ?, ?)",
                (key, owner, label, time.time()),
            )

        await self._run(work, writes=True)

    async def append(self, key: str, entry: bytes, marks: tuple[int, int] = (0, 0)) -> int:
        def work(db: sqlite3.Connection) -> int:
            conversation, _, last, mark = _find(db, key)
            if not conversation or mark != marks[0]:
                return 0
            db.execute("INSERT INTO entries VALUES (?, ?, ?)", (conversation, last + 1, entry))
            db.execute(
                "UPDATE conversations SET last = ?, mark = ?, updated = ? WHERE id = ?",
                (last + 1, marks[1], time.time(), conversation),
            )
            self._announce(db, key)
            return last + 1

        return await self._run(work, writes=True)

    async def read(self, key: str, after: int) -> Log:
        def work(db: sqlite3.Connection) -> Log:
            conversation, base, last, mark = _find(db, key)
            if after >= last:
                return Log(last, mark=mark)
            snapshot = None
            if after < base:
                (snapshot,) = db.execute(
                    "SELECT (SELECT data FROM snapshots WHERE conversation = ?)", (conversation,)
                ).fetchone()
            rows = db.execute(
                "SELECT data FROM entries WHERE conversation = ? AND number > ? ORDER BY number",
                (conversation, after),
            ).fetchall()
            if len(rows) != last - (after if snapshot is None else base):
                raise StoreError("The SQLite store is corrupt: a conversation lacks some of its entries.")
            return Log(last, [data for (data,) in rows], snapshot, mark)

        return await self._run(work, writes=False)

    async def compact(self, key: str, number: int, snapshot: bytes, mark: int = 0) -> None:
        def work(db: sqlite3.Connection) -> None:
            conversation, base, last, found = _find(db, key)
            if base < number <= last and found == mark:
                db.execute(
                    "DELETE FROM entries WHERE conversation = ? AND number <= ?", (conversation, number)
                )
                db.execute("REPLACE INTO snapshots VALUES (?, ?)", (conversation, snapshot))
                db.execute("UPDATE conversations SET base = ? WHERE id = ?", (number, conversation))

        await self._run(work, writes=True)

    async def owned(self, owner: str) -> list[Summary]:
        query = "SELECT key, label, updated FROM conversations WHERE owner = ? ORDER BY updated DESC"
        return await self._run(
            lambda db: [Summary(*row) for row in db.execute(query, (owner,))], writes=False
        )

    async def delete(self, key: str) -> None:
        def work(db: sqlite3.Connection) -> None:
            if db.execute("DELETE FROM conversations WHERE key = ?", (key,)).rowcount:
                self._announce(db, key)

        await self._run(work, writes=True)

    async def alive(self, process: str) -> bool:
        presence = self._presence
        if process == self._process:
            return self._worker is not None
        return presence is not None and await self._run(lambda _: presence.alive(process), writes=False)

    async def ping(self) -> None:
        await self._run(lambda db: _find(db, ""), writes=False)

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if self._expiry:
            self._expiry.cancel()
        if worker:
            await worker.stop()
        if self._presence:
            self._presence.leave()

    def _run(self, work: Callable[[sqlite3.Connection], T], *, writes: bool) -> asyncio.Future[T]:
        if not self._worker:
            raise StoreError("The store is not running.")
        return self._worker.run(work, writes=writes)

    def _connect(self) -> sqlite3.Connection:
        if self._presence:
            self._presence.enter(self._process)
        address = f"{self._path.as_uri()}?mode=rw" if self._path else ":memory:"
        db = sqlite3.connect(
            address, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        # A commit is with the system before it returns, so it outlives the process. A power cut may lose
        # the last ones but never corrupts the file; waiting for the disk would slow every click.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
        db.execute(f"PRAGMA journal_size_limit = {8 << 20}")
        if not self._path:
            create_tables(db)
        (self._heard,) = db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()
        return db

    def _announce(self, db: sqlite3.Connection, key: str) -> None:
        change = db.execute("INSERT INTO changes VALUES (NULL, ?, ?)", (key, self._process)).lastrowid
        if change and change % 256 == 0:
            db.execute("DELETE FROM changes WHERE id <= ?", (change - CHANGES_KEPT,))

    def _news(self, db: sqlite3.Connection) -> set[str | None]:
        rows = db.execute("SELECT * FROM changes WHERE id > ? ORDER BY id", (self._heard,)).fetchall()
        if not rows:
            return set()
        missed = rows[-1][0] != self._heard + len(rows)
        self._heard = rows[-1][0]
        return {None} if missed else {key for _, key, process in rows if process != self._process}

    async def _expire(self) -> None:
        def work(db: sqlite3.Connection) -> int:
            return db.execute(
                "DELETE FROM conversations WHERE id IN "
                "(SELECT id FROM conversations WHERE updated < ? LIMIT ?)",
                (time.time() - self._keep_seconds, EXPIRED_AT_ONCE),
            ).rowcount

        while True:
            with suppress(StoreError):
                while await self._run(work, writes=True):
                    pass
            await asyncio.sleep(min(60, self._keep_seconds / 10))


def _find(db: sqlite3.Connection, key: str) -> tuple[int, int, int, int]:
    """The conversation's id, base, last and mark, which are all 0 if it is not there."""
    row = db.execute("SELECT id, base, last, mark FROM conversations WHERE key = ?", (key,)).fetchone()
    return row or (0, 0, 0, 0)
