"""What all conversations with one agent share."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from secrets import token_urlsafe
from typing import Any, ParamSpec, TypeVar

from a2ui_gateway.agents.interface import Agent
from a2ui_gateway.rendering.kit import Kit, MediaPolicy
from a2ui_gateway.store.interface import Store

P = ParamSpec("P")
T = TypeVar("T")


class Process:
    """This process's name among the replicas, its background tasks and its threads."""

    def __init__(self) -> None:
        self.id = token_urlsafe(9)
        self.counts: Counter[tuple[str, str]] = Counter()
        """By name and label, for the metrics."""
        self._tasks: set[asyncio.Task[Any]] = set()
        self._threads = ThreadPoolExecutor(32, "a2ui-render")

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def compute(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One conversation's work can be long, and must not hold up the others."""
        return await asyncio.wrap_future(self._threads.submit(work, *args, **kwargs))

    async def stop(self) -> None:
        while tasks := self._tasks - {asyncio.current_task()}:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._tasks -= tasks
        self._threads.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class Context:
    process: Process
    store: Store
    kit: Kit
    agent: Agent
    address: str
    """Tells this agent's conversations from another's in the store."""
    media: MediaPolicy
    report_errors: bool = True
    compacts: bool = True
