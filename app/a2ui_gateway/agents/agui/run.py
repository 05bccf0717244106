"""The events of one AG-UI run, as text and A2UI."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from a2ui_gateway.agents.agui.run_input import RENDER_TOOL, Thread
from a2ui_gateway.agents.framing import parse, too_large
from a2ui_gateway.agents.interface import AgentEvent, Checkpoint, Finished, Outcome, Ui, Unreadable
from a2ui_gateway.agents.prose import Prose
from a2ui_gateway.agents.repeats import Repeats
from a2ui_gateway.protocol.carriage import is_a2ui
from a2ui_gateway.protocol.reader import unwrap

_CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
_OPERATIONS = "a2ui_operations"
_OPERATION_PATH = re.compile(rf"/{_OPERATIONS}(/[^/]+)?")
_OPEN = 32
"""Texts, calls and sub-agents that are followed at once."""


class Event(Struct, rename="camel"):
    type: str
    message_id: str | None = None
    parent_message_id: str | None = None
    role: str | None = None
    delta: Any = None
    tool_call_id: str | None = None
    tool_call_name: str | None = None
    activity_type: str | None = None
    content: Any = None
    patch: list[dict[str, Any]] | None = None
    messages: list[dict[str, Any]] | None = None
    subagent_run_id: str | None = None
    name: str | None = None
    outcome: Any = None
    message: Any = None


class Run:
    def __init__(self, thread: Thread, limit: int) -> None:
        self.outcome: Outcome | None = None
        self.error = ""
        self._thread = Thread(thread.activities)
        self._limit = limit
        self._repeats = Repeats()
        self._texts: dict[str, Prose | None] = {}
        self._begun = 0
        self._arguments: dict[str, bytearray] = {}
        self._authors: dict[str | None, str] = {}
        self._text = self._call = ""  # Chunks name theirs only once.
        self._has_activities = self._gave_up = False

    def take(self, event: Event) -> list[AgentEvent]:
        kind = event.type
        events: list[AgentEvent] = []
        if kind.startswith("TEXT_MESSAGE_"):
            events = self._on_text(event)
        elif kind == "TOOL_CALL_RESULT":
            self._thread.unanswered.pop(event.tool_call_id or "", None)
            events = self._rendered(event.tool_call_id or "") + self._result(event.content)
        elif kind.startswith("TOOL_CALL_"):
            events = self._on_call(event)
        elif kind.startswith("ACTIVITY_") and event.activity_type == "a2ui-surface":
            events = self._on_activity(event)
        elif kind == "MESSAGES_SNAPSHOT" and not self._begun:
            events = self._on_messages(event.messages or [])
        elif kind == "SUBAGENT_STARTED":
            self._authors[event.subagent_run_id] = (event.name or "")[:200]
            _trim(self._authors)
        elif kind == "RUN_ERROR":
            self.outcome, self.error = "failed", str(event.message)
        elif kind == "RUN_FINISHED":
            events = self._on_finish(event.outcome if isinstance(event.outcome, dict) else {})
        # Snapshots are cumulative, and the middleware repeats a tool's result in one.
        events = self._repeats.filter(events, suspect=kind in ("ACTIVITY_SNAPSHOT", "TOOL_CALL_RESULT"))
        author = self._authors.get(event.subagent_run_id) if event.subagent_run_id else ""
        return [Ui(e.message, author) if isinstance(e, Ui) else e for e in events] if author else events

    def finish(self) -> list[AgentEvent]:
        events = [event for call in list(self._arguments) for event in self._rendered(call)]
        events += [event for prose in self._texts.values() if prose for event in prose.feed("", final=True)]
        outcome = "failed" if self._gave_up else self.outcome or "completed"
        return [*events, self.checkpoint(), Finished(outcome)]

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(msgspec.to_builtins(self._thread))

    def _on_text(self, event: Event) -> list[AgentEvent]:
        name = self._text = event.message_id or self._text
        events: list[AgentEvent] = []
        if name not in self._texts:
            self._texts[name] = self._prose() if event.role in (None, "assistant") else None
            if oldest := _trim(self._texts):
                events += oldest.feed("", final=True)
        if prose := self._texts[name]:
            delta = event.delta if isinstance(event.delta, str) else ""
            events += prose.feed(delta, final=event.type == "TEXT_MESSAGE_END")
        return events

    def _on_call(self, event: Event) -> list[AgentEvent]:
        events = (
            self._rendered(self._call) if event.type == "TOOL_CALL_CHUNK" and self._is_next(event) else []
        )
        call = self._call = event.tool_call_id or self._call
        if event.tool_call_name == RENDER_TOOL and call not in self._arguments:
            self._arguments[call] = bytearray()
            self._thread.unanswered[call[:200]] = (event.parent_message_id or call)[:200]
            _trim(self._arguments)
            _trim(self._thread.unanswered)
        arguments = self._arguments.get(call)
        if arguments is not None and isinstance(event.delta, str) and len(arguments) <= self._limit:
            arguments += event.delta.encode()
        return events + (self._rendered(call) if event.type == "TOOL_CALL_END" else [])

    def _is_next(self, event: Event) -> bool:
        return event.tool_call_id not in (None, self._call)

    def _rendered(self, call: str) -> list[AgentEvent]:
        """A finished call of the render tool, unless the middleware is there to convert it."""
        arguments = self._arguments.pop(call, None)
        if arguments is None or self._has_activities:
            return []
        given = too_large(self._limit) if len(arguments) > self._limit else parse(bytes(arguments))
        if not isinstance(given, dict):
            return [given if isinstance(given, Unreadable) else Unreadable(f"{RENDER_TOOL} takes an object.")]
        bodies = {
            "createSurface": {"catalogId": given.get("catalogId") or _CATALOG},
            "updateComponents": {"components": given.get("components")},
        } | ({"updateDataModel": {"path": "/", "value": given["data"]}} if given.get("data") else {})
        surface = {"surfaceId": given.get("surfaceId")}
        return [Ui({"version": "v0.9", kind: surface | body}) for kind, body in bodies.items()]

    def _result(self, content: object) -> list[AgentEvent]:
        if isinstance(content, list):
            content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        for _ in range(2):  # Some frameworks encode a tool's JSON text once more.
            content = parse(content.encode()) if isinstance(content, str) else content
        if isinstance(content, dict) and _OPERATIONS in content:
            return _operations(content[_OPERATIONS])
        return [Ui(message) for message in unwrap(content) if is_a2ui(message)]

    def _on_activity(self, event: Event) -> list[AgentEvent]:
        self._has_activities = self._thread.activities = True
        if isinstance(event.content, dict):
            self._gave_up = event.content.get("status") == "failed"
            return _operations(event.content.get(_OPERATIONS))
        events: list[AgentEvent] = []
        for change in event.patch or ():
            path = str(change.get("path"))
            if _OPERATION_PATH.fullmatch(path) and change.get("op") in ("add", "replace"):
                events += _operations(change.get("value"))
            elif path.startswith(f"/{_OPERATIONS}"):
                events.append(Unreadable("An activity's patch may only add or replace whole operations."))
        return events

    def _on_messages(self, messages: list[dict[str, Any]]) -> list[AgentEvent]:
        """The answer of an agent that streams no text."""
        asked = max((n for n, m in enumerate(messages) if m.get("role") == "user"), default=-1)
        texts = [m.get("content") for m in messages[asked + 1 :] if m.get("role") == "assistant"]
        return [e for t in texts if t and isinstance(t, str) for e in self._prose().feed(t, final=True)]

    def _on_finish(self, outcome: dict[str, Any]) -> list[AgentEvent]:
        self.outcome = "cancelled" if outcome.get("type") == "cancelled" else "completed"
        interrupts = outcome.get("interrupts")
        events: list[AgentEvent] = []
        for interrupt in interrupts[:_OPEN] if isinstance(interrupts, list) else ():
            if isinstance(interrupt, dict):
                self.outcome = "input-required"
                self._thread.interrupts.append(str(interrupt.get("id"))[:200])
                events += self._prose().feed(str(interrupt.get("message") or ""), final=True)
        return events

    def _prose(self) -> Prose:
        self._begun += 1
        return Prose(f"t{self._begun}", self._limit)


def _operations(operations: object) -> list[AgentEvent]:
    return [] if operations is None else [Ui(message) for message in unwrap(operations)]


def _trim(entries: dict[Any, Any]) -> Any:
    """Removes and gives the oldest, if there are too many."""
    return entries.pop(next(iter(entries))) if len(entries) > _OPEN else None
