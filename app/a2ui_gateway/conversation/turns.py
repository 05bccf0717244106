"""Running the turns that the log gives to this process."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from secrets import token_hex
from time import monotonic
from typing import Literal

from a2ui_gateway.agents.interface import AgentEvent, Checkpoint, Finished, Request, TransportError, User
from a2ui_gateway.conversation import calls, reports
from a2ui_gateway.conversation.events import Adopted, Ask, Asked, Ended, Entry, Event, Heard, Started
from a2ui_gateway.conversation.journal import Journal
from a2ui_gateway.conversation.state import Said, State, Told, Turn
from a2ui_gateway.protocol import replies
from a2ui_gateway.store.interface import StoreError
from a2ui_gateway.surface import data

log = logging.getLogger(__name__)
PATIENCE = 3.0
"""Seconds that a message waits for an open turn before it goes as a task of its own."""
GATHER = 0.016
"""In a run of updates, each one after the first few gathers for this long."""
HISTORY_SENT = 200


def ask(state: State, runner: str, what: Ask, shown: str = "") -> list[Event]:
    turn = token_hex(16)
    return [Asked(turn, runner, what, shown), *([] if state.turns else [Started(turn)])]


class Turns:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.context = journal.context
        self.user: User | None = None
        self.running: dict[str, asyncio.Task[None]] = {}
        self._exchanging = False

    def follow(self) -> None:
        """Start and stop work so that it matches the state. Called under the journal's lock."""
        state, process = self.journal.state, self.context.process
        mine = {turn.id: turn for turn in state.turns.values() if turn.runner == process.id}
        for name in self.running.keys() - mine.keys():
            self.running.pop(name).cancel()
        for name, turn in mine.items():
            if name not in self.running:
                self.user = turn.ask.user
                self.running[name] = process.spawn(_Run(self.journal, turn).run())
        may_call = not self._exchanging and state.automatic < calls.AUTOMATIC_TURNS
        if may_call and (state.calls or calls.wanted(state, self.journal.views.values())):
            self._exchanging = True
            process.spawn(_persist(self.journal, self._exchange))

    async def _exchange(self) -> None:
        journal, process = self.journal, self.context.process
        views, kit = list(journal.views.values()), self.context.kit
        asked = await process.compute(
            calls.exchange, journal.state, views, kit, token_hex(16), process.id, self.user
        )
        if asked:
            await journal.commit(Entry([asked]))
        self._exchanging = False
        self.follow()

    async def adopt_orphans(self) -> None:
        journal, me = self.journal, self.context.process.id
        for turn in list(journal.state.turns.values()):
            if turn.runner != me and not await self.context.store.alive(dead := turn.runner):
                await journal.commit(Entry([Adopted(turn.id, dead, me)]))

    async def cancel(self, turn: Turn) -> None:
        try:
            await self.context.agent.cancel(turn.checkpoint, turn.ask.user)
        except TransportError as error:
            log.warning(
                "could not cancel the agent's task: %s", error, extra={"conversation": self.journal.key}
            )


async def _persist(journal: Journal, work: Callable[[], Awaitable[None]]) -> None:
    """What the agent has said must outlast a store that is down."""
    while True:
        with suppress(StoreError):
            return await journal.exclusive(work)
        await asyncio.sleep(0.5)


class _Run:
    def __init__(self, journal: Journal, turn: Turn) -> None:
        self.journal = journal
        self.context = journal.context
        self.turn = turn
        self.count = turn.count
        self.request = self._request() if turn.started else None

    async def run(self) -> None:
        agent, turn, where = self.context.agent, self.turn, {"conversation": self.journal.key}
        try:
            if self.request is None:
                await self._wait_for_earlier_turns()
            assert self.request
            stream = (
                agent.resume(turn.checkpoint, turn.ask.user) if turn.inherited else agent.send(self.request)
            )
            outcome: str = await self._listen(stream)
        except TransportError as error:
            log.error("the agent failed (%s): %s", error.failure, error, extra=where)
            outcome = error.failure
        except Exception:
            log.exception("a turn failed", extra=where)
            outcome = "nonsense"
        self.context.process.counts["turns", outcome] += 1
        await _persist(self.journal, lambda: self._end(outcome))

    def _entry(self, *events: Event) -> Entry:
        self.count += 1
        return Entry(list(events), self.context.process.id, self.count, self.turn.id)

    async def _wait_for_earlier_turns(self) -> None:
        def earlier() -> list[Turn]:
            turns = list(self.journal.state.turns.values())
            return turns[: next((at for at, turn in enumerate(turns) if turn.id == self.turn.id), 0)]

        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE):
                while earlier():
                    await self.journal.moved()
        while not all(turn.started for turn in earlier()):
            await self.journal.moved()
        entry = self._entry(Started(self.turn.id))

        async def start() -> None:
            await self.journal.commit(entry)
            self.request = self._request()

        await _persist(self.journal, start)

    def _request(self) -> Request:
        """Under the journal's lock."""
        state, what = self.journal.state, self.turn.ask
        history: list[tuple[Literal["user", "agent"], str]] = []
        for number in range(max(0, state.next_item - HISTORY_SENT), state.next_item):
            if isinstance(item := state.items.get(number), Said | Told):
                history.append(("user" if isinstance(item, Said) else "agent", item.text))
        if history[-1:] == [("user", what.text)]:
            history.pop()
        shared = [each for each in state.surfaces.live.values() if each.send_data_model]
        return Request(
            id=self.turn.id,
            conversation=self.journal.key,
            text=what.text,
            ui=what.ui,
            files=what.files,
            metadata=replies.data_models((each.id, each.dialect, data.copy(each.data)) for each in shared),
            checkpoint=state.checkpoint,
            concurrent=any(turn.started and turn.id != self.turn.id for turn in state.turns.values()),
            history=history,
            user=what.user,
        )

    async def _listen(self, stream: AsyncGenerator[list[AgentEvent], None]) -> str:
        heard: list[AgentEvent] = []
        arrived, reading = asyncio.Event(), asyncio.Event()

        async def read() -> None:
            try:
                async with aclosing(stream):
                    async for batch in stream:
                        heard.extend(batch)
                        arrived.set()
                        await reading.wait()  # the agent gets no further ahead than one gathering
            finally:
                arrived.set()

        reader = self.context.process.spawn(read())
        outcome, run, last = "completed", 0, 0.0
        try:
            while heard or not reader.done():
                reading.set()
                await arrived.wait()
                run = run + 1 if monotonic() - last < 2 * GATHER else 0
                if run > 3:
                    await asyncio.wait([reader], timeout=GATHER)
                reading.clear()
                arrived.clear()
                checkpoints = [event for event in heard if isinstance(event, Checkpoint)]
                content = [event for event in heard if not isinstance(event, Checkpoint | Finished)]
                if heard and isinstance(heard[-1], Finished):
                    outcome = heard[-1].outcome
                heard.clear()
                if content or checkpoints:
                    entry = self._entry(Heard(self.turn.id, [*content, *checkpoints[-1:]]))
                    await _persist(self.journal, partial(self.journal.commit, entry))
                last = monotonic()
            await reader
        finally:
            reader.cancel()
        return outcome

    async def _end(self, outcome: str) -> None:
        journal, context = self.journal, self.context
        state, turn = journal.state, journal.state.turns.get(self.turn.id)
        if turn is None:
            return
        problems = []
        if turn.problems or turn.surfaces:
            views = list(journal.views.values())
            problems = await context.process.compute(reports.new_problems, state, turn, views, context.kit)
        events: list[Event] = [Ended(turn.id, outcome, list(map(data.digest, problems)))]
        errors = reports.error_messages(state, problems)
        # Only a visitor's turn is reported on, so a report never answers a report.
        if errors and context.report_errors and turn.ask.by_visitor:
            events += ask(state, context.process.id, Ask("report", ui=errors, user=turn.ask.user))
        await journal.commit(self._entry(*events))
        reports.log_problems(journal.key, problems)
        for problem in problems:
            context.process.counts["problems", "warning" if problem.warning else "error"] += 1
