"""One turn: waiting for its place, sending its message, and storing what the agent says."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from itertools import takewhile
from secrets import token_hex
from time import monotonic
from typing import Literal

from a2ui_gateway.agents.interface import AgentEvent, Checkpoint, Finished, Request, TransportError, Ui, User
from a2ui_gateway.agents.tap import tapped
from a2ui_gateway.conversation import reports, uploads
from a2ui_gateway.conversation.events import Ask, Asked, Ended, Entry, Event, Heard, Reported, Started
from a2ui_gateway.conversation.journal import Journal
from a2ui_gateway.conversation.state import Said, State, Told, Turn
from a2ui_gateway.protocol import replies
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.protocol.versions import text_place
from a2ui_gateway.surface import data

log = logging.getLogger(__name__)
PATIENCE = 3.0
"""Seconds that a message waits for an open turn before it goes as a task of its own."""
HEAD_START = 1.5
"""Further seconds that it waits for the agent to show that it has the message before."""
LINGER = 10.0
"""Seconds that a stopped turn waits to learn which task to cancel."""
GATHER = 0.016
"""In a run of updates, each one after the first few gathers for this long."""
HISTORY_SENT = 200


def ask(state: State, runner: str, what: Ask, shown: str = "") -> list[Event]:
    turn = token_hex(16)
    waits = any(_holds_up(state, earlier) for earlier in state.turns.values())
    return [Asked(turn, runner, what, shown), *([] if waits else [Started(turn)])]


def _holds_up(state: State, turn: Turn) -> bool:
    """A turn that has been overtaken once may never end, so nothing waits for it again."""
    return not turn.started or turn.id == state.newest_turn


async def cancel_task(journal: Journal, checkpoint: Json, user: User | None) -> None:
    try:
        await journal.context.agent.cancel(checkpoint, user)
    except TransportError as error:
        log.warning("could not cancel the agent's task: %s", error, extra={"conversation": journal.key})


class Run:
    def __init__(self, journal: Journal, turn: Turn, sends: bool) -> None:
        """Made under the journal's lock. Unless it `sends`, it follows a task that was begun before."""
        self.journal = journal
        self.context = journal.context
        self.turn = turn
        self._count = turn.count
        self._sends = sends
        self._message = self._request() if sends and turn.started else None
        self._reader: _Reader | None = None
        self._ending = False
        self._where = {"conversation": journal.key}
        self._task = self.context.process.spawn(self._run())

    def leave(self, ended: bool) -> None:
        """The turn has ended, or another process has taken it."""
        if not self._ending:
            self._task.cancel()
        if ended and not self._ending:
            self.context.process.counts["turns", "stopped"] += 1
            self.context.process.spawn(self._withdraw())
        elif self._reader:
            self._reader.task.cancel()

    async def _withdraw(self) -> None:
        checkpoint = self.turn.checkpoint
        if reader := self._reader:
            with suppress(TimeoutError):
                await asyncio.wait_for(reader.began.wait(), 0 if checkpoint else LINGER)
            reader.task.cancel()
            checkpoint = reader.checkpoint or checkpoint
        if checkpoint:
            await cancel_task(self.journal, checkpoint, self.turn.ask.user)

    async def _run(self) -> None:
        agent, began = self.context.agent, monotonic()
        last: list[Event] = []
        try:
            if self._sends:
                request = self._message or await self._wait_for_earlier_turns()
                stream = agent.send(await uploads.attach(self.context.store, request))
            else:
                stream = agent.resume(self.turn.checkpoint, self.turn.ask.user)
            self._reader = _Reader(stream if self.context.compacts else tapped(stream), self.journal)
            async with asyncio.timeout(self.context.kit.limits.call_seconds if self.turn.calls else None):
                outcome, last = await self._listen(self._reader)
        except TimeoutError:
            log.error("the agent did not answer a call (max-call-seconds)", extra=self._where)
            self.context.process.spawn(self._withdraw())
            outcome = "timeout"
        except TransportError as error:
            log.error("the agent failed (%s): %s", error.failure, error, extra=self._where)
            outcome = error.failure
        except Exception:
            log.exception("a turn failed", extra=self._where)
            outcome = "nonsense"
        self._ending = True
        self.context.process.counts["turns", outcome] += 1
        facts = {"outcome": outcome, "resumed": not self._sends, "seconds": round(monotonic() - began, 3)}
        log.info("a turn ended", extra={**self._where, **facts})
        await self.journal.persist(lambda: self._end(outcome, last))

    async def _store(self, *events: Event) -> None:
        """A write that failed may have been stored all the same, which the turn's count then shows."""
        entry = self._entry(*events)

        async def work() -> None:
            while (turn := self._held()) and turn.count < entry.count:
                await self.journal.commit(entry)

        await self.journal.persist(work)

    def _held(self) -> Turn | None:
        turn = self.journal.state.turns.get(self.turn.id)
        return turn if turn and turn.runner == self.context.process.id else None

    def _entry(self, *events: Event) -> Entry:
        self._count += 1
        return Entry(list(events), self.context.process.id, self._count, self.turn.id)

    async def _wait_for_earlier_turns(self) -> Request:
        async def until(condition: Callable[[list[Turn]], bool], seconds: float | None) -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not condition(self._earlier()):
                        await self.journal.moved()

        await until(lambda earlier: not earlier, PATIENCE)
        # Requests that leave together may arrive in either order.
        await until(lambda earlier: not earlier or bool(earlier[-1].checkpoint), HEAD_START)
        await until(lambda earlier: all(turn.started for turn in earlier), None)
        await self._store(Started(self.turn.id))

        async def request() -> Request:
            return self._request()

        return await self.journal.exclusive(request)

    def _earlier(self) -> list[Turn]:
        state = self.journal.state
        before = takewhile(lambda turn: turn.id != self.turn.id, list(state.turns.values()))
        return [turn for turn in before if _holds_up(state, turn)]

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

    async def _listen(self, reader: "_Reader") -> tuple[str, list[Event]]:
        """The outcome, and the last of the answer, which is to be stored with it."""
        run, last = 0, 0.0
        while reader.heard or not reader.task.done():
            reader.wanted.set()
            await asyncio.sleep(0)  # for what the reader has at hand
            await reader.arrived.wait()
            run = run + 1 if monotonic() - last < 2 * GATHER else 0
            if run > 3:
                await reader.gather()
            heard = reader.take()
            checkpoints = [event for event in heard if isinstance(event, Checkpoint)][-1:]
            content: list[AgentEvent] = [
                event for event in heard if not isinstance(event, Checkpoint | Finished)
            ]
            if self.context.compacts:
                content = _without_prefixes(content)
            if heard and isinstance(heard[-1], Finished):
                return heard[-1].outcome, [Heard(self.turn.id, [*content, *checkpoints])]
            if content or checkpoints:
                await self._store(Heard(self.turn.id, [*content, *checkpoints]))
            last = monotonic()
        await reader.task
        return "completed", []

    async def _end(self, outcome: str, last: list[Event]) -> None:
        while turn := self._held():
            ended = await self.journal.commit(self._entry(*last, Ended(turn.id, outcome)))
            if ended and reports.in_doubt(self.journal.state, turn, self.journal.views.values()):
                await self._report(turn)

    async def _report(self, turn: Turn) -> None:
        journal, context = self.journal, self.context
        if not (problems := await context.process.compute(self._problems, turn)):
            return
        events: list[Event] = [Reported(list(map(data.digest, problems)))]
        errors = reports.error_messages(journal.state, problems)
        # Only a visitor's turn is reported on, so a report never answers a report.
        if errors and context.report_errors and turn.ask.by_visitor:
            events += ask(journal.state, context.process.id, Ask("report", ui=errors, user=turn.ask.user))
        reports.log_problems(journal.key, problems)
        for problem in problems:
            context.process.counts["problems", "warning" if problem.warning else "error"] += 1
        while not await journal.commit(Entry(events)) and journal.number:
            pass

    def _problems(self, turn: Turn) -> list[Problem]:
        try:
            journal = self.journal
            return reports.new_problems(journal.state, turn, journal.views.values(), self.context.kit)
        except Exception:  # the turn must end all the same
            log.exception("a turn's surfaces could not be checked", extra=self._where)
            return []


def _without_prefixes(events: list[AgentEvent]) -> list[AgentEvent]:
    """A growing text is sent whole each time, and only the last of a run needs to be stored."""
    places = [text_place(event.message) if isinstance(event, Ui) else None for event in events]
    following = [*places[1:], None]
    return [each for each, at, then in zip(events, places, following, strict=False) if not at or at != then]


class _Reader:
    """Reads the agent in a task of its own, and gets no further ahead than one gathering."""

    def __init__(self, stream: AsyncGenerator[list[AgentEvent], None], journal: Journal) -> None:
        self.heard: list[AgentEvent] = []
        self.checkpoint: Json = {}
        self.began, self.arrived, self.wanted = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.task = journal.context.process.spawn(self._read(stream))
        # Its error counts as seen even if the turn was stopped first.
        self.task.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def gather(self) -> None:
        """For as long as more keeps coming, up to GATHER."""
        for _ in range(4):
            count = len(self.heard)
            await asyncio.wait([self.task], timeout=GATHER / 4)
            if len(self.heard) == count:
                return

    def take(self) -> list[AgentEvent]:
        self.wanted.clear()
        self.arrived.clear()
        heard, self.heard = self.heard, []
        return heard

    async def _read(self, stream: AsyncGenerator[list[AgentEvent], None]) -> None:
        try:
            async with aclosing(stream):
                async for batch in stream:
                    self.heard += batch
                    for event in batch:
                        if isinstance(event, Checkpoint):
                            self.checkpoint = event.state
                    self.began.set()
                    self.arrived.set()
                    await self.wanted.wait()
        finally:
            self.began.set()
            self.arrived.set()
