"""A conversation's log, read again one change at a time."""

import asyncio
from collections.abc import Callable
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from a2ui_gateway.agents.interface import AgentEvent, File, Text, Ui, Unreadable, Wire
from a2ui_gateway.conversation import events as e
from a2ui_gateway.conversation import reports
from a2ui_gateway.conversation.conversation import Conversation
from a2ui_gateway.conversation.journal import ENTRIES, STATES
from a2ui_gateway.conversation.rules import Rules
from a2ui_gateway.conversation.state import State
from a2ui_gateway.offline.findings import Finding, finding
from a2ui_gateway.protocol.pointers import format_pointer
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.store.interface import Log
from a2ui_gateway.surface.scope import MASK
from a2ui_gateway.web.inspector.secrets import Secrets

T = TypeVar("T")
Kind = Literal["said", "sent", "typed", "told", "message", "note"]
UNEVENTFUL = ("completed", "input-required", "stopped")


class Step(Struct):
    """One change. A run of keystrokes or of streamed words is one. `content` is not masked."""

    kind: Kind
    title: str
    content: Any
    end: int
    """How many of the history's events make the state after it."""
    run: str = ""
    message: int = 0
    refused: bool = False


class History:
    """With `diagnoses`, each turn's surfaces are rendered at its end to find their problems."""

    def __init__(self, kit: Kit, diagnoses: bool) -> None:
        self.kit = kit
        self.number = 0
        self.state = State()
        self.steps: list[Step] = []
        self.traffic: list[tuple[str, Wire]] = []
        """With the turn of each."""
        self.secrets = Secrets()
        self.snapshot: bytes | None = None
        self._diagnoses = diagnoses
        self._problems: dict[Problem, None] = {}
        self._events: list[e.Event] = []

    def extend(self, log: Log) -> None:
        if log.snapshot:
            self.snapshot, self.state = log.snapshot, STATES.decode(log.snapshot)
            self.secrets.restore(self.state)
        rules = Rules(self.state, self.kit.limits)
        for entry in map(ENTRIES.decode, log.entries):
            for event in entry.events if rules.admit(entry) else ():
                if isinstance(event, e.Heard):
                    for each in event.events:
                        self._hear(rules, event, each)
                else:
                    self._take(rules, event)
        self.number = log.last

    def findings(self) -> list[Finding]:
        text = self.secrets.text
        return [
            finding(replace(each, cause=text(each.cause), pointer=text(each.pointer)), each.message)
            for each in self._problems
        ]

    def state_at(self, step: int | None = None) -> State:
        """Masked. `step` counts from 1; with none it is the present."""
        if step is None or step >= len(self.steps):
            return self.secrets.state(self.state)
        state = STATES.decode(self.snapshot or b"{}")
        Rules(state, self.kit.limits).apply(e.Entry(self._events[: self.steps[step - 1].end if step else 0]))
        return self.secrets.state(state)

    def _apply(self, rules: Rules, event: e.Event) -> None:
        self._events.append(event)
        rules.dirt.surfaces.clear()
        rules.apply(e.Entry([event]))

    def _step(self, kind: Kind, title: str, content: Any = None, run: str = "") -> Step:
        if run and self.steps and self.steps[-1].run == run:
            self.steps.pop()
        self.steps.append(Step(kind, title, content, len(self._events), run))
        return self.steps[-1]

    def _take(self, rules: Rules, event: e.Event) -> None:
        if isinstance(event, e.Ended) and self._diagnoses and (turn := self.state.turns.get(event.turn)):
            self._problems |= dict.fromkeys(reports.new_problems(self.state, turn, [], self.kit))
        self._apply(rules, event)
        if isinstance(event, e.Asked):
            self.secrets.sent()
            self.secrets.add([event.ask.user and event.ask.user.token])
            if event.ask.text:
                self._step("said", "", event.ask.text)
            for message in event.ask.ui:
                self._step("sent", _title(message), message)
        elif isinstance(event, e.Edited):
            if event.secret:
                self.secrets.typed(event)
            place = f"{event.surface} {format_pointer(event.path) if event.path else '(view)'}"
            self._step("typed", place, MASK if event.secret else event.value, event.control)
        elif isinstance(event, e.Refused):
            self._step("note", f"a check on {event.surface} refused the click")
        elif isinstance(event, e.Ended) and event.outcome not in UNEVENTFUL:
            cause = f"turn {event.turn[:6]} ended as {event.outcome}"
            self._problems[Problem("", "", cause, "TURN_FAILED")] = None
            self._step("note", cause).refused = True
        elif self.steps:
            self.steps[-1].end = len(self._events)

    def _hear(self, rules: Rules, heard: e.Heard, event: AgentEvent) -> None:
        if isinstance(event, Wire):
            self.traffic.append((heard.turn, event))
            return
        if (turn := self.state.turns.get(heard.turn)) is None:
            return
        known = len(turn.problems)
        self._apply(rules, replace(heard, events=[event]))
        self._problems |= dict.fromkeys(turn.problems[known:])
        for surface, touched in rules.dirt.surfaces:
            self.secrets.watch(surface, [surface.components[name] for name in touched.components])
        if isinstance(event, Ui | Unreadable):
            content = event.message if isinstance(event, Ui) else event.cause
            step = self._step("message" if isinstance(event, Ui) else "note", _title(content), content)
            step.message, step.refused = self.state.messages, len(turn.problems) > known
        elif isinstance(event, Text):
            told = self.state.items.get(turn.texts.get(event.key, -1))
            self._step("told", "", getattr(told, "text", ""), f"{turn.id} {event.key}")
        elif isinstance(event, File):
            self._step("note", f"the file {event.name}")


def _title(message: Any) -> str:
    """Such as "updateDataModel main /name"."""
    for kind, body in message.items() if isinstance(message, dict) else ():
        if isinstance(body, dict):
            names = (body.get(key) for key in ("name", "surfaceId", "path"))
            return " ".join([kind, *(name for name in names if isinstance(name, str))])
    return "an unreadable message"


_kept: WeakKeyDictionary[Conversation, History] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Conversation, asyncio.Lock] = WeakKeyDictionary()


async def consult(conversation: Conversation, read: Callable[[History], T]) -> T:
    """Call `read`, off the event loop, on the history as the store now has it.

    A log that is never compacted is read once, and its history stays while its conversation is loaded.
    """
    context, key = conversation.context, conversation.journal.key
    async with _locks.setdefault(conversation, asyncio.Lock()):
        history = _kept.pop(conversation, None)
        log = await context.store.read(key, history.number) if history else None
        if history is None or log is None or log.snapshot or log.last < history.number:
            history, log = History(context.kit, not context.compacts), await context.store.read(key, 0)
        history.secrets.add(context.agent.secrets())
        await context.process.compute(history.extend, log)
        result = await context.process.compute(read, history)
        if not context.compacts:
            _kept[conversation] = history
        return result
