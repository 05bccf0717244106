"""The contract of a store. It keeps opaque bytes in order; several processes may share one."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct


class StoreError(Exception):
    """The store is down, full, corrupt or of another format. The message names the cause."""


class Summary(Struct, frozen=True):
    key: str
    label: bytes
    updated: float
    """Seconds since the epoch."""


class Log(Struct, frozen=True):
    """What a reader lacks: the entries up to `last`, after a snapshot if it cannot do without one."""

    last: int
    """The number of the newest entry, counted from 1. It is 0 when nothing is stored."""
    entries: list[bytes] = []
    snapshot: bytes | None = None
    mark: int = 0
    """What the newest entry's writer said that the log then was. A new log's is 0."""


class Store(Protocol):
    """Any method may raise StoreError, and works again once the cause is gone."""

    async def start(self, process: str, changed: Callable[[str | None], None]) -> None:
        """Keep `process` alive until `close`, and expire old conversations.

        `changed` hears the key of each conversation that another process appends to or deletes, and None
        when it may have missed some.
        """

    async def create(self, key: str, owner: str, label: bytes) -> None:
        """Begin an empty log and list it under `owner`. Does nothing if the key is there."""

    async def append(self, key: str, entry: bytes, marks: tuple[int, int] = (0, 0)) -> int:
        """Store `entry` durably, change the log's mark from the first to the second, and give its number.

        Gives 0 and stores nothing if the conversation is not there, or has another mark.
        """

    async def read(self, key: str, after: int) -> Log:
        """Everything past entry `after`, as of one moment."""

    async def compact(self, key: str, number: int, snapshot: bytes, mark: int = 0) -> None:
        """Replace the entries up to `number` by `snapshot`, if the log has `mark` and no later snapshot."""

    async def owned(self, owner: str) -> list[Summary]:
        """The most recently appended first."""

    async def delete(self, key: str) -> None: ...

    async def alive(self, process: str) -> bool:
        """False at once after its `close`, and within a few seconds of its death."""

    async def ping(self) -> None: ...

    async def close(self) -> None: ...
