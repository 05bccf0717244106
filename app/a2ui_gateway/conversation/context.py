"""What all conversations with one agent share."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from secrets import token_urlsafe
from typing import Any, ParamSpec, TypeVar

from a2ui_gateway.agents.interface import Agent
from a2ui_gateway.rendering.kit import Kit, MediaPolicy
from a2ui_gateway.store.interface import Store

P = ParamSpec("P")
T = TypeVar("T")
MOMENT = 0.002
"""Seconds for which the event loop may stand still for one piece of work."""


class Process:
    """This process's name among the replicas, its background tasks and its threads."""

    def __init__(self) -> None:
        self.id = token_urlsafe(9)
        self.counts: Counter[tuple[str, str]] = Counter()
        """By name and label, for the metrics."""
        self._tasks: set[asyncio.Task[Any]] = set()
        self._threads = ThreadPoolExecutor(32, "a2ui-render")
        self._long_jobs = 0

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def compute(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For work that may be long, and must then not hold up other conversations.

        A few bytes from an agent can ask for seconds of rendering, so the length cannot be told beforehand.
        Nearly all work is short, though, and waiting a moment for it is cheaper than being called back.
        """
        job = self._threads.submit(work, *args, **kwargs)
        if self._long_jobs:  # it would wait for the GIL
            return await asyncio.wrap_future(job)
        with suppress(TimeoutError):
            return job.result(MOMENT)
        self._long_jobs += 1
        try:
            return await asyncio.wrap_future(job)
        finally:
            self._long_jobs -= 1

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
