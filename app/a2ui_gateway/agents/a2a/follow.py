"""Following a task whose stream has ended before it did."""

import asyncio
import time
from contextlib import aclosing, suppress

from a2ui_gateway.agents.a2a.calls import UNSUPPORTED, Batches, Calls
from a2ui_gateway.agents.a2a.turn import Turn
from a2ui_gateway.agents.a2a.wire import Refusal
from a2ui_gateway.agents.interface import AgentEvent, TransportError

PATIENCE = 15.0
"""Seconds to wait for an agent that cannot be reached, or that seems no longer to be running the task."""


class Follower:
    """A 0.3 agent that has crashed, and any that has forgotten to finish, leave their task working for ever.

    Neither can be told from one that is thinking, so a silent task is believed for `trust` seconds only.
    """

    def __init__(self, calls: Calls, turn: Turn, *, subscribes: bool, trust: float) -> None:
        self._calls = calls
        self._turn = turn
        self._subscribes = subscribes
        self._trust = min(trust, calls.timeout)
        self._progressed = self._attended = time.monotonic()

    async def follow(self) -> Batches:
        """Ends when the task has an outcome, or shows no life. Raises Refusal if it cannot be read."""
        turn, pause = self._turn, 0.05
        while True:
            progress, failure = turn.progress, None
            try:
                yield await self._poll()
                if self._subscribes and not turn.settled:
                    async with aclosing(self._watch()) as batches:
                        async for batch in batches:
                            yield batch
            except TransportError as error:
                if error.failure == "unauthorized":
                    raise
                failure = error
            if turn.settled:
                return
            if turn.outcome:
                self._trust = min(self._trust, PATIENCE)
            now = time.monotonic()
            if turn.progress != progress:
                self._progressed, self._attended, pause = now, now, 0.05
            elif not (failure or self._subscribes):
                self._attended = now
            if now - self._progressed >= self._trust or now - self._attended > PATIENCE:
                if failure:
                    raise TransportError("interrupted", str(failure))
                return
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 2.0)

    async def _poll(self) -> list[AgentEvent]:
        turn = self._turn
        task = await self._calls.task("get", turn.position.task)
        if not (turn.accepted or turn.is_in(task)):
            raise Refusal(None, "the task does not have the message")
        return turn.batch(turn.catch_up(task))

    async def _watch(self) -> Batches:
        """One subscription. However it ends, the task is read next."""
        turn, began = self._turn, time.monotonic()
        progress = turn.progress
        async with aclosing(self._subscription()) as batches:
            try:
                with suppress(TimeoutError, TransportError):
                    while not turn.settled:
                        left = self._progressed + self._trust - time.monotonic()
                        async with asyncio.timeout(left if turn.progress == progress else None):
                            batch = await anext(batches, None)
                        if batch is None:
                            break
                        yield batch
            except Refusal as refusal:
                self._subscribes = refusal.code not in UNSUPPORTED
        if (lasted := time.monotonic() - began) > 1:
            self._attended = began + lasted
            if turn.progress != progress:
                self._trust = max(self._trust, min(trust_after(lasted), self._calls.timeout))

    async def _subscription(self) -> Batches:
        """1.0 begins a subscription with the task. In 0.3 it is read once nothing more can be missed."""
        calls, turn = self._calls, self._turn
        async with calls.open("subscribe", {"id": turn.position.task}) as reply:
            if calls.dialect.modern:
                turn.subscribing = True
            else:
                yield await self._poll()
                turn.may_overlap()
            async with aclosing(calls.read(reply, turn)) as batches:
                async for batch in batches:
                    yield batch


def trust_after(lasted: float) -> float:
    """A stream that had lasted long was more likely cut by a proxy than by a crash."""
    return max(PATIENCE, 3 * lasted)
