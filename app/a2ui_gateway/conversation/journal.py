"""One conversation's log, and the state and views that follow it.

An entry is stored first and applied after, in the store's order. So a page never shows what a crash could
lose, and all replicas agree.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from msgspec.json import Decoder, encode

from a2ui_gateway.conversation.context import Context
from a2ui_gateway.conversation.events import Entry
from a2ui_gateway.conversation.rules import Rules
from a2ui_gateway.conversation.state import State
from a2ui_gateway.conversation.view import Update, View, Viewpoint
from a2ui_gateway.store.interface import Log, StoreError

T = TypeVar("T")
ENTRIES, STATES = Decoder(Entry), Decoder(State)
VIEWS_KEPT = 4
SHORTEST_LOG = 32_000
"""A log is compacted when it has more bytes than this, and more than its snapshot."""
COMPACTION_DELAY = 1.0
"""Lets the other replicas read the entries before they go."""


class Journal:
    """`sync`, `commit` and `view` are for use inside `exclusive`."""

    def __init__(self, key: str, context: Context, changed: Callable[[], None]) -> None:
        self.key = key
        self.context = context
        self.state = State()
        self.number = 0
        self.views: dict[Viewpoint, View] = {}
        self.behind = False
        """The store may hold entries that were not read."""
        self.users = 0
        self._changed = changed
        self._lock = asyncio.Lock()
        self._moved = asyncio.Event()
        self._log_size = self._snapshot_size = 0
        self._compacting = False

    async def exclusive(self, work: Callable[[], Awaitable[T]]) -> T:
        """The work goes on if its caller is cancelled, since a thread may be halfway through the state."""

        async def locked() -> T:
            self.users += 1
            try:
                async with self._lock:
                    return await work()
            finally:
                self.users -= 1

        return await asyncio.shield(self.context.process.spawn(locked()))

    async def moved(self) -> None:
        await self._moved.wait()

    async def sync(self) -> None:
        self.behind = False
        try:
            log = await self.context.store.read(self.key, self.number)
            if lost := log.last < self.number:
                log = await self.context.store.read(self.key, 0)
        except StoreError:
            self.behind = True
            raise
        if lost or log.last != self.number:
            await self._advance(log, lost)

    async def commit(self, entry: Entry) -> None:
        data = encode(entry)
        try:
            number = await self.context.store.append(self.key, data)
        except StoreError:
            self.behind = True  # it may have been stored all the same
            raise
        if number == self.number + 1:
            await self._advance(Log(number, [data]), False)
        else:
            await self.sync()

    async def view(self, viewpoint: Viewpoint) -> View:
        if viewpoint not in self.views:
            context, prefix = self.context, f"a{self.key[:4]}"
            view = await context.process.compute(
                View, self.state, self.number, viewpoint, context.kit, context.media, prefix
            )
            self.views = dict([*self.views.items(), (viewpoint, view)][-VIEWS_KEPT:])
        return self.views[viewpoint]

    async def watch(self, viewpoint: Viewpoint, seen: int) -> AsyncGenerator[Update, None]:
        """The updates for a page that shows entry `seen`, for as long as the caller reads."""

        async def catch_up() -> list[Update]:
            view = await self.view(viewpoint)
            updates = view.since(seen)
            return [await self.context.process.compute(view.whole)] if updates is None else updates

        self.users += 1
        try:
            while True:
                moved, view = self._moved, self.views.get(viewpoint)
                updates = view.since(seen) if view else None
                for update in await self.exclusive(catch_up) if updates is None else updates:
                    seen = update.number
                    yield update
                await moved.wait()
        finally:
            self.users -= 1

    async def _advance(self, log: Log, afresh: bool) -> None:
        if afresh or log.snapshot:
            self.views = {}
        patches = await self.context.process.compute(self._apply, log, afresh)
        self.number = log.last
        for view, html in zip(self.views.values(), patches, strict=True):
            view.publish(log.last, html)
        moved, self._moved = self._moved, asyncio.Event()
        moved.set()
        self._changed()
        self._log_size += sum(map(len, log.entries))
        self._consider_compacting()

    def _apply(self, log: Log, afresh: bool) -> list[str]:
        if afresh or log.snapshot:
            self.state = STATES.decode(log.snapshot or b"{}")
            self._log_size, self._snapshot_size = 0, len(log.snapshot or b"")
        rules = Rules(self.state, self.context.kit.limits)
        for data in log.entries:
            rules.apply(ENTRIES.decode(data))
        return [view.advance(rules.dirt) for view in self.views.values()]

    def _consider_compacting(self) -> None:
        long = self._log_size > max(SHORTEST_LOG, self._snapshot_size)
        if long and self.context.compacts and not self._compacting:
            self._compacting = True
            self.context.process.spawn(self._compact())

    async def _compact(self) -> None:
        async def take() -> tuple[int, bytes]:
            snapshot = await self.context.process.compute(encode, self.state)
            self._log_size, self._snapshot_size = 0, len(snapshot)
            return self.number, snapshot

        number, snapshot = await self.exclusive(take)
        await asyncio.sleep(COMPACTION_DELAY)
        with suppress(StoreError):  # the log is whole without it
            if number <= self.number:
                await self.context.store.compact(self.key, number, snapshot)
        self._compacting = False
        self._consider_compacting()
