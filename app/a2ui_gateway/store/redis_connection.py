"""Reaching Redis: its URL, its errors, and the check at start-up."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import redis
import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.connection import parse_url

from .interface import StoreError
from .redis_scripts import FORMAT

CONNECTIONS = 32
TIMEOUT_SECONDS = 3


class RedisAddress:
    """No message of this class holds the URL, which may hold a password."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            if not parts.hostname or not re.fullmatch(r"/?\d*/?", parts.path) or parts.fragment:
                raise ValueError
            if url.count("@") != parts.netloc.count("@"):
                raise ValueError
            self._url = re.sub(r"^\w+", "rediss" if parts.scheme == "rediss" else "redis", url)
            self.place = f"{parts.hostname}:{parts.port or 6379}"
            self.database = parse_url(self._url).get("db", 0)  # type: ignore[no-untyped-call]
        except ValueError:
            raise StoreError(
                "The store's URL must read redis://[USER:PASSWORD@]HOST[:PORT][/NUMBER], "
                "with any / ? # @ or % in the password percent-encoded."
            ) from None
        self._options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
        }

    def client(self) -> redis.asyncio.Redis:
        # No command is tried again: an append whose answer was lost may well be stored.
        return redis.asyncio.Redis.from_pool(
            redis.asyncio.BlockingConnectionPool.from_url(
                self._url,
                max_connections=CONNECTIONS,
                timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
                **self._options,
            )
        )

    def claim(self, check_key: str, check: str, keep_ms: int) -> None:
        """Refuse a Redis whose data this gateway cannot read."""
        try:
            with self.failures(), redis.Redis.from_url(self._url, **self._options) as client:
                version = _first_value(client, "a2ui:format", FORMAT, None)
                if version != FORMAT:
                    raise StoreError(
                        f"Redis at {self.place} holds format {version.decode(errors='replace')}, and this "
                        f"a2ui-gateway reads format {FORMAT.decode()}. Upgrade it."
                    )
                if _first_value(client, check_key, check.encode(), keep_ms) != check.encode():
                    raise StoreError(
                        f"The given secret is not the one that the conversations in Redis at {self.place} "
                        "were written with. Give every replica that one, or use another Redis database."
                    )
        except TypeError as error:
            raise StoreError(f"The store's URL has an option that is not known: {error}.") from None

    @contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OSError) as error:
            cause = str(error).rstrip(".") or "it did not answer in time"
            raise StoreError(f"Redis at {self.place} failed: {cause}.") from error


def _first_value(client: redis.Redis, key: str, value: bytes, keep_ms: int | None) -> bytes:
    # Reading first lets a gateway start on a full Redis.
    found: Any = client.get(key)
    if found is None:
        found = value if client.set(key, value, nx=True, px=keep_ms) else client.get(key)
    return bytes(found)
