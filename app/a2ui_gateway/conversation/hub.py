"""The conversations that this process holds in memory."""

import asyncio
from contextlib import suppress
from hashlib import blake2b
from time import monotonic

from msgspec.json import decode, encode

from a2ui_gateway.agents.interface import Agent, TransportError
from a2ui_gateway.conversation.context import Context, Process
from a2ui_gateway.conversation.conversation import Conversation, Label
from a2ui_gateway.store.interface import Store, StoreError

TICK = 1.0


class Hub:
    def __init__(self, process: Process, store: Store, agents: list[Agent], idle_seconds: float) -> None:
        self.process = process
        self.store = store
        self.loaded: dict[str, Conversation] = {}
        self._agents = agents
        self._idle_seconds = idle_seconds
        self._starting = asyncio.Lock()
        self._keeper: asyncio.Task[None] | None = None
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
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])

    def open(self, context: Context, visitor: str, conversation_id: str) -> Conversation:
        """The key is made from the visitor, so nobody can name another's conversation."""
        owner = _digest(context.address, visitor)
        key = _digest(owner, conversation_id)
        if key not in self.loaded:
            self.loaded[key] = Conversation(conversation_id, key, owner, context)
        self.loaded[key].used = monotonic()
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
            else:
                await conversation.turns.adopt_orphans()

        async def attempt() -> None:
            with suppress(StoreError):  # the next tick tries again
                await journal.exclusive(work)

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
                self._tick()
        finally:
            await self.process.stop()
            for agent in self._agents:
                await agent.close()
            await self.store.close()

    def _tick(self) -> None:
        now = monotonic()
        for key, conversation in list(self.loaded.items()):
            journal, running = conversation.journal, conversation.turns.running
            if journal.behind or len(journal.state.turns) > len(running):
                self._tend(conversation)
            if journal.users or running:
                conversation.used = now
            elif now - conversation.used > self._idle_seconds and not journal.behind:
                del self.loaded[key]


async def _greet(agent: Agent) -> None:
    with suppress(TransportError):  # the gateway may start before its agent
        await agent.card()


def _digest(*parts: str) -> str:
    return blake2b(encode(parts), digest_size=16).hexdigest()
