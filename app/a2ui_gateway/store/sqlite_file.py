"""The SQLite file and its secret: made once, and checked at each start."""

import os
import secrets
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from .encrypted import key_check, master_key
from .interface import StoreError

APPLICATION_ID = int.from_bytes(b"A2UI")
FORMAT = 1
START_SECONDS = 20
SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE key_check (value TEXT NOT NULL)",
    # The snapshot stands for the entries up to `base`.
    """CREATE TABLE conversations (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, owner TEXT NOT NULL, label BLOB NOT NULL,
        updated REAL NOT NULL, base INTEGER NOT NULL DEFAULT 0, last INTEGER NOT NULL DEFAULT 0,
        mark INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX by_owner ON conversations (owner)",
    "CREATE INDEX by_age ON conversations (updated)",
    # Apart from its conversation's row, which every append rewrites.
    """CREATE TABLE snapshots (
        conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, data BLOB NOT NULL)""",
    """CREATE TABLE entries (
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, number INTEGER NOT NULL,
        data BLOB NOT NULL, PRIMARY KEY (conversation, number))""",
    # The latest writes, for other processes to hear. The newest row always stays, so ids have no gaps.
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, key TEXT NOT NULL, process TEXT NOT NULL)",
)


def create_tables(db: sqlite3.Connection) -> None:
    for statement in SCHEMA:
        db.execute(statement)


def prepare(path: Path, secret: str | None) -> bytes:
    """Make or check the file, and give the master key. A file that is refused is left as it was."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Never opened when it exists: closing any descriptor would drop this process's SQLite locks.
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
        with closing(sqlite3.connect(path, timeout=START_SECONDS, isolation_level=None)) as db:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError("database disk image is malformed")
            # The write lock also settles which of several workers makes the secret.
            db.execute("BEGIN IMMEDIATE")
            master = _claim(db, path, secret)
            for file in (path, _beside(path, "-wal"), _beside(path, "-shm"), _beside(path, ".secret")):
                _make_private(file)
            db.execute("COMMIT")
            _use_wal(db)
            return master
    except (sqlite3.OperationalError, OSError) as error:
        raise StoreError(f"Cannot open the store {path}: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"The store {path} is corrupt ({error}). Restore it from a backup, or move it away to start anew."
        ) from error


def _claim(db: sqlite3.Connection, path: Path, secret: str | None) -> bytes:
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    secret_file = _beside(path, ".secret")
    if not (application or version or db.execute("SELECT 1 FROM sqlite_master").fetchone()):
        master = master_key(secret or _saved_secret(secret_file) or _new_secret(secret_file))
        create_tables(db)
        db.execute("INSERT INTO key_check VALUES (?)", (key_check(master),))
        return master
    if application != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database. Name a different file with --store.")
    if version != FORMAT:
        raise StoreError(
            f"The store {path} has format {version}, and this a2ui-gateway reads format {FORMAT}. Upgrade it."
        )
    source = "The given secret" if secret else f"The secret in {secret_file}"
    if not (secret := secret or _saved_secret(secret_file)):
        raise StoreError(
            f"The secret of the store {path} is missing. Give it with --secret, or restore {secret_file}."
        )
    master = master_key(secret)
    if db.execute("SELECT value FROM key_check").fetchall() != [(key_check(master),)]:
        raise StoreError(
            f"{source} is not the one that the store {path} was written with. "
            "Use that one, or name a different file with --store."
        )
    return master


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def _saved_secret(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace").strip()
    except FileNotFoundError:
        return ""


def _new_secret(file: Path) -> str:
    secret = secrets.token_urlsafe(32)
    with open(file, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        print(secret, file=stream, flush=True)
        os.fsync(stream.fileno())
    return secret


def _make_private(file: Path) -> None:
    with suppress(FileNotFoundError):
        if file.stat().st_mode & 0o077:
            file.chmod(0o600)


def _use_wal(db: sqlite3.Connection) -> None:
    # While another worker is starting, SQLite may refuse this at once instead of waiting its turn.
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
