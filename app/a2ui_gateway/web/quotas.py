"""What one visitor may use of this process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_network
from math import ceil
from time import monotonic

from starlette.exceptions import HTTPException

from a2ui_gateway.rendering.language import N_
from a2ui_gateway.settings import Settings

MINUTE = 60


class Quotas:
    """Each method raises a 429 past its limit. Counts are dropped every minute, so they stay few."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._requests: Counter[str] = Counter()
        self._minute_ends = 0.0
        self._streams: Counter[str] = Counter()

    def count_request(self, visitor: str) -> None:
        now = monotonic()
        if now >= self._minute_ends:
            self._requests, self._minute_ends = Counter(), now + MINUTE
        self._requests[visitor] += 1
        if self._requests[visitor] > self._settings.max_requests:
            wait = {"retry-after": str(ceil(self._minute_ends - now))}
            raise HTTPException(429, N_("Too many requests. Wait a minute, then try again."), wait)

    def count_newcomer(self, address: str) -> None:
        """Only first visits count against an address, which a whole office may share."""
        if ":" in address and "." not in address:
            with suppress(ValueError):
                address = str(ip_network((address, 64), strict=False))
        self.count_request(f"address:{address}")

    @contextmanager
    def stream(self, visitor: str) -> Iterator[None]:
        if self._streams[visitor] >= self._settings.max_streams:
            advice = N_("You have too many pages open. Close some, then try again.")
            raise HTTPException(429, advice, {"retry-after": "5"})
        self._streams[visitor] += 1
        try:
            yield
        finally:
            self._streams[visitor] -= 1
            if not self._streams[visitor]:
                del self._streams[visitor]
