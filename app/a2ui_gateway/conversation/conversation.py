"""What the web layer can do with one conversation."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import replace

from a2ui_gateway.conversation import posts, uploads
from a2ui_gateway.conversation.context import Context
from a2ui_gateway.conversation.events import Ask, Dismissed, Edited, Ended, Entry, Event
from a2ui_gateway.conversation.journal import Journal
from a2ui_gateway.conversation.posts import Post, Receipt, Verdict
from a2ui_gateway.conversation.run import ask
from a2ui_gateway.conversation.state import Notice
from a2ui_gateway.conversation.turns import Turns
from a2ui_gateway.conversation.view import View, Viewpoint
from a2ui_gateway.rendering.kit import Audience
from a2ui_gateway.store.interface import StoreError

T = TypeVar("T")
OPEN_TURNS = 50
PAGE_ITEMS = 50
"""A page begins with between this many items and twice as many."""


class Label(Struct, frozen=True):
    id: str
    title: str


class Conversation:
    def __init__(self, id: str, key: str, owner: str, context: Context) -> None:
        self.id = id
        self.owner = owner
        self.context = context
        self.journal: Journal = Journal(key, context, lambda: self.turns.follow())
        self.turns: Turns = Turns(self.journal)

    async def look(self, audience: Audience, start: int | None, read: Callable[[View, Viewpoint], T]) -> T:
        """Call `read` on the current view. With no `start`, it shows the latest items."""

        async def work() -> T:
            await self.journal.sync()
            latest = max(0, self.journal.state.next_item // PAGE_ITEMS - 1) * PAGE_ITEMS
            viewpoint = Viewpoint(audience, latest if start is None else start)
            view = await self.journal.view(viewpoint)
            self.turns.follow()
            return await self.context.process.compute(read, view, viewpoint)

        return await self.journal.exclusive(work)

    async def settle(self, seconds: float) -> None:
        """Wait a while for the open turns to end."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.journal.state.turns:
                    await self.journal.moved()
                    await self.journal.exclusive(lambda: asyncio.sleep(0))  # an end may bring a report

    async def submit(self, post: Post, viewpoint: Viewpoint) -> Receipt:
        return await self.journal.exclusive(lambda: self._submit(post, viewpoint))

    async def _submit(self, post: Post, viewpoint: Viewpoint) -> Receipt:
        """A post is two entries, since its click is judged on the state that its edits make.

        It is judged on the state in memory, and again whenever the store proves to hold a later one.
        """
        journal = self.journal
        self.turns.user = post.user
        edited, overtaken = "", False
        if fresh := journal.behind:
            await journal.sync()
        while (done := journal.state.authors.get(post.author, 0)) < 2 * post.count:
            if post.fields and not edited:
                overtaken, edits = await self._weigh(_edits, viewpoint, post)
                if edits and done < 2 * post.count - 1:
                    fresh = True
                    if not await journal.commit(Entry(list(edits), post.author, 2 * post.count - 1)):
                        continue
                    edited = edits[-1].control.partition(".")[0]
            turns = list(journal.state.turns.values())
            events, verdict, anchor = await self._judge(post, viewpoint, overtaken)
            if events:
                fresh = True
                if not await journal.commit(Entry(events, post.author, 2 * post.count)):
                    continue
            elif not fresh:
                fresh = True
                await journal.sync()
                continue
            if post.stop:
                self.turns.cancel(turns)
            if verdict == "refused":
                anchor = await self._weigh(posts.first_invalid, viewpoint, post) or anchor
            return Receipt(journal.number, verdict, anchor or edited, posts.action_sent(events))
        return Receipt(journal.number)

    async def _judge(
        self, post: Post, viewpoint: Viewpoint, overtaken: bool
    ) -> tuple[list[Event], Verdict, str]:
        journal, process = self.journal, self.context.process
        if post.stop:
            return [Ended(turn, "stopped") for turn in journal.state.turns], "done", ""
        speaks = post.say or post.retry is not None
        if overtaken and not speaks:
            return [], "changed", ""
        if not (speaks or post.click):
            return [], "done", ""
        if len(journal.state.turns) >= OPEN_TURNS:
            return [], "busy", ""
        if speaks:
            return await self._say(post), "done", ""
        return await self._weigh(partial(posts.click, runner=process.id), viewpoint, post)

    async def _weigh(self, work: Callable[[View, Post], T], viewpoint: Viewpoint, post: Post) -> T:
        view = await self.journal.view(viewpoint)
        quick = posts.is_quick(view, post)
        return work(view, post) if quick else await self.context.process.compute(work, view, post)

    async def _say(self, post: Post) -> list[Event]:
        journal, me = self.journal, self.context.process.id
        if post.retry is not None:
            notice = journal.state.items.get(post.retry)
            if not isinstance(notice, Notice) or not notice.retry:
                return []
            return [Dismissed(post.retry), *ask(journal.state, me, replace(notice.retry, user=post.user))]
        if not journal.number:
            await self.context.store.create(journal.key, self.owner, encode(Label(self.id, post.say[:120])))
        return ask(journal.state, me, Ask("message", post.say, user=post.user), post.say)

    async def delete(self) -> None:
        async def work() -> None:
            with suppress(StoreError):  # a damaged conversation can be deleted too
                await self.journal.sync()
            await uploads.forget(self.context.store, self.journal.key)
            await self.context.store.delete(self.journal.key)
            self.turns.cancel(self.journal.state.turns.values())
            await self.journal.sync()

        await self.journal.exclusive(work)


def _edits(view: View, post: Post) -> tuple[bool, list[Edited]]:
    return posts.overtaken(view, post), posts.edits(view, post)
