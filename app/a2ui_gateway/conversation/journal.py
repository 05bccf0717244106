"""One conversation's log, and the state and views that follow it.

An entry is stored first and applied after, in the store's order. So a page never shows what a crash could
lose, and all replicas agree.

A log can also be replaced: deleted and begun again, or cut short by a store that lost writes. So a place in
it is named by a number that grows with the content of each entry, and not by their count. Neither a replica
nor a page can then take another log for the one that it has followed.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from functools import reduce
from time import monotonic
from typing import TypeVar
from zlib import crc32

from msgspec import DecodeError
from msgspec.json import Decoder, encode
from msgspec.structs import replace

from a2ui_gateway.agents.interface import Checkpoint
from a2ui_gateway.conversation.context import Context
from a2ui_gateway.conversation.events import Adopted, Asked, Entry, Event, Heard
from a2ui_gateway.conversation.rules import Rules
from a2ui_gateway.conversation.state import Dirt, State
from a2ui_gateway.conversation.view import PATCHES_KEPT, SMALL_PATCH, Update, View, Viewpoint
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.store.interface import Log, StoreError

T = TypeVar("T")
logger = logging.getLogger(__name__)
ENTRIES, STATES = Decoder(Entry), Decoder(State)
VIEWS_KEPT = 4
SHORTEST_LOG = 32_000
"""A log is compacted when it has more bytes than this, and more than its snapshot."""
COMPACTION_DELAY = 1.0
"""Lets the other replicas read the entries before they go."""
RETRY_SECONDS = 0.5
FEW_BYTES = 50_000
"""Entries up to this size are read without a thread."""


class Journal:
    """`sync`, `commit` and `view` are for use inside `exclusive`."""

    def __init__(self, key: str, context: Context, changed: Callable[[], None]) -> None:
        self.key = key
        self.context = context
        self.state = State()
        self.number = 0
        """The store's mark, and what a page has seen."""
        self.length = 0
        """How many entries the state stands for."""
        self.views: dict[Viewpoint, View] = {}
        self.behind = True
        """The store may hold entries that were not read."""
        self.claimed: set[str] = set()
        """The turns that this journal is taking, in an entry that it has not yet seen in the log."""
        self.users = 0
        self.used = monotonic()
        self._changed = changed
        self._lock = asyncio.Lock()
        self._moved = asyncio.Event()
        self._log_size = self._snapshot_size = 0
        self._replacements = 0
        self._compacting = False

    @property
    def locked(self) -> bool:
        return self._lock.locked()

    async def exclusive(self, work: Callable[[], Awaitable[T]], use: bool = True) -> T:
        """The work goes on if its caller is cancelled, since a thread may be halfway through the state.

        Work that is no `use` does not keep the conversation in memory.
        """

        async def locked() -> T:
            try:
                async with self._lock:
                    return await work()
            except StoreError:
                self.context.process.counts["store_errors", ""] += 1
                raise
            finally:
                if use:
                    self.users, self.used = self.users - 1, monotonic()

        self.users += use
        return await asyncio.shield(self.context.process.spawn(locked()))

    async def persist(self, work: Callable[[], Awaitable[T]]) -> T:
        """As `exclusive`, for work that must outlast a store that is down."""
        while True:
            with suppress(StoreError):
                return await self.exclusive(work)
            await asyncio.sleep(RETRY_SECONDS)

    def close(self) -> None:
        """Its owner is then freed at once, and not at some later collection of garbage."""
        self._changed = lambda: None

    async def moved(self) -> None:
        await self._moved.wait()

    async def sync(self) -> None:
        self.behind = False
        try:
            log = await self.context.store.read(self.key, self.length)
            # A snapshot does not tell which log it stands for, but it replaces the state in any case.
            replaced = not log.snapshot and reduce(_next_number, log.entries, self.number) != log.mark
            if replaced:
                log = await self.context.store.read(self.key, 0)
            if replaced or log.snapshot or log.entries:
                few = not log.snapshot and sum(map(len, log.entries)) < FEW_BYTES
                compute = self.context.process.compute
                state, entries = _decode(log, replaced) if few else await compute(_decode, log, replaced)
                self._replacements += state is not None
                await self._advance(log, state, entries)
        except StoreError:
            self.behind = True
            raise

    async def commit(self, entry: Entry) -> bool:
        """False if another process has written first. Nothing is then stored, and the state is up to date.

        So an entry always follows the very state that it was made for, and a writer need not read first.
        """
        data = encode(entry)
        # What cannot be read again must not be stored.
        compute = self.context.process.compute
        entry = ENTRIES.decode(data) if len(data) < FEW_BYTES else await compute(ENTRIES.decode, data)
        marks = self.number, _next_number(self.number, data)
        self.claimed |= {event.turn for event in entry.events if isinstance(event, Asked | Adopted)}
        try:
            length = await self.context.store.append(self.key, data, marks)
        except StoreError:
            self.behind = True  # it may have been stored all the same
            raise
        if length:
            await self._advance(Log(length, [data], mark=marks[1]), None, [entry])
            self._consider_compacting()
        else:
            await self.sync()
            if self.number == marks[0]:
                raise StoreError("The conversation was deleted as it began.")
        return bool(length)

    async def view(self, viewpoint: Viewpoint) -> View:
        if viewpoint not in self.views:
            context, prefix = self.context, f"a{self.key[:4]}"
            # The page may have been made for a longer log than this.
            shown = viewpoint if viewpoint.start <= self.state.next_item else replace(viewpoint, start=0)
            view = await context.process.compute(
                View, self.state, self.number, shown, context.kit, context.media, prefix
            )
            self.views = dict([*self.views.items(), (viewpoint, view)][-VIEWS_KEPT:])
        self.views[viewpoint].unread = 0
        return self.views[viewpoint]

    async def watch(self, viewpoint: Viewpoint, seen: int) -> AsyncGenerator[Update, None]:
        """The updates for a page that shows entry `seen`, for as long as the caller reads."""

        async def catch_up() -> list[Update]:
            if self.behind:
                await self.sync()
            view = await self.view(viewpoint)
            updates = view.since(seen)
            return [await self.context.process.compute(view.whole)] if updates is None else updates

        self.users += 1
        try:
            while True:
                moved, view = self._moved, self.views.get(viewpoint)
                updates = view.since(seen) if view else None
                updates = await self.exclusive(catch_up) if updates is None else updates
                if updates and updates[-1].size > SMALL_PATCH:
                    # Every reader down the line holds on to the last thing that it was given.
                    updates.append(Update(updates[-1].number, updates[-1].number))
                while updates:
                    seen = updates[0].number
                    yield updates.pop(0)
                await moved.wait()
        finally:
            self.users -= 1

    async def _advance(self, log: Log, state: State | None, entries: list[Entry]) -> None:
        if state is not None:
            self.state, self.views = state, {}
            self._log_size, self._snapshot_size = 0, len(log.snapshot or b"")
        self.views = {viewpoint: view for viewpoint, view in self.views.items() if view.unread < PATCHES_KEPT}
        compute, size = self.context.process.compute, sum(map(len, log.entries))
        if size > FEW_BYTES or any(_has_content(event) for entry in entries for event in entry.events):
            patches = await compute(lambda: self._patch(self._apply(entries)))
        else:
            dirt = self._apply(entries)
            patches = await compute(self._patch, dirt) if dirt and dirt.draws else self._patch(dirt)
        self.number, self.length = log.mark, log.last
        self.views = {viewpoint: self.views[viewpoint] for viewpoint in patches}
        for viewpoint, pieces in patches.items():
            self.views[viewpoint].publish(self.number, pieces)
        moved, self._moved = self._moved, asyncio.Event()
        moved.set()
        self._changed()
        self.claimed.clear()  # an append that is still on its way now has the wrong mark
        self._log_size += size

    def _apply(self, entries: list[Entry]) -> Dirt | None:
        """None after a fault of ours, which must not end the conversation."""
        rules, whole = Rules(self.state, self.context.kit.limits), True
        for entry in entries:
            try:
                rules.apply(entry)
            except Exception:  # every replica meets it at the same place, so they still agree
                logger.exception("an entry could not be applied whole", extra={"conversation": self.key})
                whole = False
                if turn := self.state.turns.get(entry.turn):
                    turn.problems.append(Problem("", "", "the gateway failed to apply a message"))
        return rules.dirt if whole else None

    def _patch(self, dirt: Dirt | None) -> dict[Viewpoint, list[str]]:
        """A view without a patch is drawn anew."""
        if dirt is None:
            return {}
        patches = {}
        for viewpoint, view in self.views.items():
            try:
                patches[viewpoint] = view.advance(dirt)
            except Exception:
                logger.exception("a view could not be patched", extra={"conversation": self.key})
        return patches

    def _consider_compacting(self) -> None:
        long = self._log_size > max(SHORTEST_LOG, self._snapshot_size)
        if long and self.context.compacts and not self._compacting:
            self._compacting = True
            self.context.process.spawn(self._compact())

    async def _compact(self) -> None:
        async def take() -> tuple[int, int, bytes]:
            snapshot = await self.context.process.compute(_snapshot, self.state)
            self._log_size, self._snapshot_size = 0, len(snapshot)
            return self._replacements, self.length, snapshot

        async def put() -> None:
            await self.sync()
            if self._replacements == replacements:
                await self.context.store.compact(self.key, length, snapshot, self.number)

        try:
            replacements, length, snapshot = await self.exclusive(take)
        except (DecodeError, RecursionError):  # `_compacting` stays set, as another try would fail alike
            logger.exception("a conversation keeps its whole log", extra={"conversation": self.key})
            return
        await asyncio.sleep(COMPACTION_DELAY)
        with suppress(StoreError):  # the log is whole without it
            await self.exclusive(put)
        self._compacting = False
        self._consider_compacting()


def _next_number(number: int, entry: bytes) -> int:
    """It stays within what JavaScript can count for some hundred million entries."""
    return number + 1 + crc32(entry) % 2**22


def _has_content(event: Event) -> bool:
    return isinstance(event, Heard) and not all(isinstance(each, Checkpoint) for each in event.events)


def _decode(log: Log, afresh: bool) -> tuple[State | None, list[Entry]]:
    """What cannot be read is not skipped, since the next snapshot would then erase it."""
    try:
        state = STATES.decode(log.snapshot or b"{}") if afresh or log.snapshot else None
        return state, [ENTRIES.decode(data) for data in log.entries]
    except (DecodeError, RecursionError) as error:
        raise StoreError("A conversation cannot be read. A newer gateway may have written it.") from error


def _snapshot(state: State) -> bytes:
    snapshot = encode(state)
    STATES.decode(snapshot)  # the entries that it replaces will be gone
    return snapshot
