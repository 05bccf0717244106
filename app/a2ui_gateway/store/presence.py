"""Which processes of this machine are alive, told by a lock that the system frees when its holder dies.

Unlike a heartbeat, a lock writes nothing while idle, and outlasts a full disk or a sleeping laptop.
SQLite's own locks serve, since they work on every platform.
"""

import hashlib
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path


class Presence:
    def __init__(self, database: Path) -> None:
        self._folder = database.with_name(database.name + ".locks")
        self._held: tuple[Path, sqlite3.Connection] | None = None

    def enter(self, process: str) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        for file in self._folder.glob("*.lock"):
            # A young file may belong to a process that is about to lock it.
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - 60 and not _locked(file):
                    file.unlink()
        file = self._file(process)
        file.touch(mode=0o600)
        lock = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        self._held = file, lock
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")

    def alive(self, process: str) -> bool:
        return _locked(self._file(process))

    def leave(self) -> None:
        if self._held:
            (file, lock), self._held = self._held, None
            lock.close()
            with suppress(OSError):
                file.unlink()

    def _file(self, process: str) -> Path:
        return self._folder / f"{hashlib.sha256(process.encode()).hexdigest()[:32]}.lock"


def _locked(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0)) as probe:
            probe.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return True
        if file.exists():
            raise
    return False
