"""Shows what goes over the wire during a turn, as events of that turn."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from contextvars import ContextVar

from a2ui_gateway.agents.interface import AgentEvent, Unreadable, Wire

_listener: ContextVar[Callable[[Wire], None] | None] = ContextVar("listener", default=None)


def listening() -> bool:
    return _listener.get() is not None


def note(sent: bool, head: str = "", body: bytes | Unreadable = b"") -> None:
    if listener := _listener.get():
        text = f"({body.cause})" if isinstance(body, Unreadable) else body.decode(errors="replace")
        listener(Wire(sent, head, text))


async def tapped(turn: AsyncGenerator[list[AgentEvent], None]) -> AsyncGenerator[list[AgentEvent], None]:
    """The turn is read by a task of its own, so that a request is seen before its answer comes."""
    waiting: list[AgentEvent] = []
    arrived, taken = asyncio.Event(), asyncio.Event()

    def add(*events: AgentEvent) -> None:
        waiting.extend(events)
        arrived.set()

    async def read() -> None:
        _listener.set(add)
        async with aclosing(turn):
            async for batch in turn:
                taken.clear()
                add(*batch)
                await taken.wait()

    reader = asyncio.create_task(read())
    reader.add_done_callback(lambda _: arrived.set())
    try:
        while waiting or not reader.done():
            await arrived.wait()
            arrived.clear()
            batch, waiting = waiting, []
            taken.set()
            if batch:
                yield batch
        await reader
    finally:
        reader.cancel()
