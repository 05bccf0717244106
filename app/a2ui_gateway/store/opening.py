"""From the `--store` and `--secret` settings to a store."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_state_path

from .encrypted import EncryptedStore, key_check, master_key
from .interface import Store, StoreError
from .sqlite import SqliteStore
from .sqlite_file import prepare


def open_store(url: str | None, secret: str | None, *, name: str, keep_seconds: float) -> tuple[Store, bytes]:
    """Give a checked store, to `start` before use, and the 32-byte master key of its secret.

    `name` keeps the gateways of different agents apart. Nothing is held open until `start`.
    """
    secret = (secret or "").strip()
    name = hashlib.sha256(name.encode()).hexdigest()[:16]
    url = (url or "").strip() or f"sqlite:///{user_state_path('a2ui-gateway', appauthor=False) / name}.db"
    scheme, _, rest = url.partition("://")
    store: Store
    match scheme.lower():
        case "sqlite" if rest == "/:memory:":
            store, master = SqliteStore(None, keep_seconds), os.urandom(32)
        case "sqlite" if rest.startswith("/") and not rest.endswith("/"):
            path = _sqlite_path(rest[1:])
            store, master = SqliteStore(path, keep_seconds), prepare(path, secret)
        case "redis" | "rediss" | "valkey":
            if not secret:
                raise StoreError(
                    "A Redis store needs --secret, the same on every replica. "
                    "To make one: openssl rand -hex 32"
                )
            from .redis import RedisStore  # Slow to import, and most gateways do without it.

            master = master_key(secret)
            store = RedisStore(url, name, key_check(master), keep_seconds)
        case _:
            # The URL may hold a password, so it is not repeated.
            raise StoreError(
                "The store must be sqlite:///FILE (with three slashes), redis://HOST, rediss://HOST "
                "or valkey://HOST."
            )
    return EncryptedStore(store, master), master


def _sqlite_path(text: str) -> Path:
    path = Path(os.path.expanduser(text))
    # sqlite:///tmp/x.db is relative by the rule, but people type it for /tmp/x.db.
    if not os.path.isdir(path.parent) and os.path.isdir("/" / path.parent):
        path = "/" / path
    return path.resolve()
