"""The conversations that this process holds in memory."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from hashlib import blake2b
from time import monotonic

from msgspec.json import decode, encode

from a2ui_gateway.agents.interface import Agent, TransportError
from a2ui_gateway.conversation.context import Context, Process
from a2ui_gateway.conversation.conversation import Conversation, Label
from a2ui_gateway.store.interface import Store, StoreError

TICK = 1.0
STOPPING_SECONDS = 1.0
"""What a stopping process gives to messages on their way, and then again to closing."""


class Hub:
    def __init__(self, process: Process, store: Store, agents: list[Agent], idle_seconds: float) -> None:
        self.process = process
        self.store = store
        self.loaded: dict[str, Conversation] = {}
        self._agents = agents
        self._idle_seconds = idle_seconds
        self._starting = asyncio.Lock()
        self._keeper: asyncio.Task[None] | None = None
        self._dead: set[str] = set()
        self._tending: set[str] = set()

    async def start(self) -> None:
        """Any request may be the first: a mounted app gets no lifespan events."""
        if self._keeper is None:
            async with self._starting:
                if self._keeper is None:
                    await self.store.start(self.process.id, self._changed)
                    self._keeper = asyncio.create_task(self._keep())
                    await asyncio.sleep(0)

    async def stop(self) -> None:
        """Open turns are left to the next process, which can follow only those that have a checkpoint."""
        if self._keeper:
            deadline = monotonic() + STOPPING_SECONDS
            while monotonic() < deadline and any(each.turns.in_flight for each in self.loaded.values()):
                await asyncio.sleep(0.02)
            self._keeper.cancel()
            await asyncio.wait([self._keeper], timeout=STOPPING_SECONDS)

    def open(self, context: Context, visitor: str, conversation_id: str) -> Conversation:
        """The key is made from the visitor, so nobody can name another's conversation."""
        owner = _digest(context.address, visitor)
        key = _digest(owner, conversation_id)
        if key not in self.loaded:
            self.loaded[key] = Conversation(conversation_id, key, owner, context)
        self.loaded[key].journal.used = monotonic()
        return self.loaded[key]

    async def owned(self, context: Context, visitor: str) -> list[tuple[Label, float]]:
        """With the time of each one's last change, newest first."""
        summaries = await self.store.owned(_digest(context.address, visitor))
        return [(decode(summary.label, type=Label), summary.updated) for summary in summaries]

    def _changed(self, key: str | None) -> None:
        for name in list(self.loaded) if key is None else [key]:
            if conversation := self.loaded.get(name):
                conversation.journal.behind = True
                self._tend(conversation)

    def _tend(self, conversation: Conversation) -> None:
        """Read what other processes wrote, and take over the turns of any that died."""
        journal = conversation.journal

        async def work() -> None:
            self._tending.discard(journal.key)
            if journal.behind:
                await journal.sync()
            await conversation.turns.adopt(self._dead)

        async def attempt() -> None:
            with suppress(StoreError):  # the next tick tries again
                await journal.exclusive(work, use=False)

        if journal.key not in self._tending:
            self._tending.add(journal.key)
            self.process.spawn(attempt())

    async def _keep(self) -> None:
        """Runs until the server stops or its loop ends, and then closes everything."""
        try:
            for agent in self._agents:
                self.process.spawn(_greet(agent))
            while True:
                await asyncio.sleep(TICK)
                await self._find_orphans(self._tick())
        finally:
            await self.process.stop()
            for agent in self._agents:
                await agent.close()
            await self.store.close()

    def _tick(self) -> dict[str, list[Conversation]]:
        """Forget what is idle, and give the conversations in which each other process runs a turn."""
        now, elsewhere = monotonic(), defaultdict(list)
        for key, conversation in list(self.loaded.items()):
            journal, running = conversation.journal, conversation.turns.running
            # Reading an empty conversation again costs nothing, and every passing robot opens one.
            idle_seconds = max(TICK, self._idle_seconds if journal.number else 0)
            if journal.users or running or (journal.behind and journal.claimed):
                journal.used = now
            elif now - journal.used > idle_seconds and not journal.locked:
                self.loaded.pop(key).journal.close()
                continue
            if journal.behind:
                self._tend(conversation)
            for view in journal.views.values():
                view.age()
            for turn in list(journal.state.turns.values()):
                if turn.runner != self.process.id:
                    elsewhere[turn.runner].append(conversation)
        return elsewhere

    async def _find_orphans(self, elsewhere: dict[str, list[Conversation]]) -> None:
        self._dead = set()
        with suppress(StoreError):
            self._dead = {runner for runner in elsewhere if not await self.store.alive(runner)}
        for runner in self._dead:
            for conversation in elsewhere[runner]:
                self._tend(conversation)


async def _greet(agent: Agent) -> None:
    with suppress(TransportError):  # the gateway may start before its agent
        await agent.card()


def _digest(*parts: str) -> str:
    return blake2b(encode(parts), digest_size=16).hexdigest()
