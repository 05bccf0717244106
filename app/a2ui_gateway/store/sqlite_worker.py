"""The one thread that talks to SQLite. Jobs that wait together share a transaction."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from .interface import StoreError

T = TypeVar("T")

POLL_SECONDS = 0.02
LARGEST_GROUP = 256


class Job(NamedTuple):
    work: Callable[[sqlite3.Connection], Any]
    writes: bool
    done: asyncio.Future[Any]


class Worker:
    """Runs jobs in order, and `poll` between them. It owns `db`, and closes it."""

    def __init__(self, db: sqlite3.Connection, poll: Callable[[sqlite3.Connection], None]) -> None:
        self._db = db
        self._poll = poll
        self._loop = asyncio.get_running_loop()
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="a2ui-store", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[sqlite3.Connection], T], *, writes: bool) -> asyncio.Future[T]:
        done: asyncio.Future[T] = self._loop.create_future()
        self._jobs.put(Job(work, writes, done))
        return done

    async def stop(self) -> None:
        """Finish the jobs given so far."""
        self._jobs.put(None)
        await asyncio.to_thread(self._thread.join)

    def _serve(self) -> None:
        next_poll = 0.0
        stopping = False
        while not stopping and not self._loop.is_closed():
            group: list[Job] = []
            with suppress(Empty):
                job = self._jobs.get(timeout=POLL_SECONDS)
                while job:
                    group.append(job)
                    if len(group) == LARGEST_GROUP:
                        break
                    job = self._jobs.get_nowait()
                stopping = job is None
            if group:
                outcomes = self._outcomes(group)
                with suppress(RuntimeError):  # The loop has closed.
                    self._loop.call_soon_threadsafe(_deliver, group, outcomes)
            if not group or time.monotonic() > next_poll:
                next_poll = time.monotonic() + POLL_SECONDS / 4
                # The next poll makes up for one that fails.
                with suppress(sqlite3.Error, RuntimeError):
                    self._poll(self._db)
        self._db.close()

    def _outcomes(self, group: list[Job]) -> list[Any]:
        try:
            self._db.execute("BEGIN IMMEDIATE" if any(job.writes for job in group) else "BEGIN")
            results = [job.work(self._db) for job in group]
            self._db.execute("COMMIT")
            return results
        except Exception as error:
            with suppress(sqlite3.Error):
                self._db.rollback()
            # Nothing was stored, so each job can try alone and only the one at fault fails.
            # Writers do not each wait again for a lock that the group did not get.
            locked = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            return [
                failure(error) if len(group) == 1 or (locked and job.writes) else self._outcomes([job])[0]
                for job in group
            ]


def failure(error: Exception) -> Exception:
    if isinstance(error, sqlite3.Error | OSError):
        return StoreError(f"The SQLite store failed: {error}.")
    return error


def _deliver(group: list[Job], outcomes: list[Any]) -> None:
    for job, outcome in zip(group, outcomes, strict=True):
        if job.done.cancelled():
            continue
        if isinstance(outcome, Exception):
            job.done.set_exception(outcome)
        else:
            job.done.set_result(outcome)
