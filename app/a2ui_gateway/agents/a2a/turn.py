"""Where one turn stands in its task, so that nothing is lost or given twice when the task is read again."""

from itertools import islice
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct

from a2ui_gateway.agents.a2a.content import Content
from a2ui_gateway.agents.a2a.wire import Artifact, Event, Id, Message, Status
from a2ui_gateway.agents.interface import AgentEvent, Checkpoint, Finished, Outcome, Request
from a2ui_gateway.agents.repeats import REMEMBERED, encode_sorted
from a2ui_gateway.protocol.changes import Json

_WAITING: tuple[Outcome, ...] = ("input-required", "auth-required")
_OUTCOMES: tuple[Outcome, ...] = (*_WAITING, "completed", "failed", "rejected", "cancelled")
_MARKS = 8


class Position(Struct, omit_defaults=True):
    """The checkpoint."""

    context: str = ""
    task: str = ""
    waiting: bool = False
    """The task will take another message."""
    open: bool = False
    request: str = ""
    last: str = ""
    messages: int = 0
    """How many of the agent's messages this turn has had; `last` is the id of the latest."""
    artifacts: int = 0
    inherited: int = 0
    """How many of the task's `artifacts` come from earlier turns."""
    marks: dict[str, tuple[int, int]] = {}
    """The number and checksum of the parts of the latest artifacts."""
    lead: str = ""
    """The conversation's first author, taken to be the agent itself."""

    @classmethod
    def read(cls, checkpoint: Json) -> "Position":
        """The operator may have changed the transport since it was stored."""
        try:
            return msgspec.convert(checkpoint, cls)
        except msgspec.ValidationError:
            return cls()

    @classmethod
    def before(cls, request: Request) -> "Position":
        old = cls.read(request.checkpoint)
        new = cls(old.context, open=True, request=request.id, lead=old.lead)
        if old.waiting and not request.concurrent:
            new.task, new.marks = old.task, old.marks
            new.artifacts = new.inherited = old.artifacts
        return new


class Turn:
    def __init__(self, position: Position, agent_name: str, limit: int, *, resumed: bool = False) -> None:
        self.position = position
        self.outcome: Outcome | None = None
        self.ended = False
        """The agent has said that nothing more will come."""
        self.accepted = resumed
        """The agent is known to have the message."""
        self.tasked = resumed
        """There is a task to wait for, not just a message."""
        self.subscribing = False
        """A 1.0 subscription is about to give the task, which may hold messages that then come again."""
        self.progress = 0
        """Grows with every message and chunk."""
        self._joined = bool(position.task) and not resumed
        self._name = agent_name
        self._content = Content(limit)
        self._replay = resumed
        self._unmarked = position.artifacts
        self._ids: set[Id] = set()
        self._tails: dict[str, list[Any]] = {}
        self._overlap: dict[str, list[Any]] | None = None
        self._published: tuple[str, str, bool] | None = None

    @property
    def settled(self) -> bool:
        """A task that we joined goes on showing the last turn's wait until the agent stirs."""
        return self.outcome is not None and not (self._joined and self.position.waiting and not self.progress)

    def leave_task(self) -> None:
        self._joined = False
        old = self.position
        self.position = Position(old.context, open=True, request=old.request, lead=old.lead)
        self._unmarked = 0

    def take(self, event: Event) -> list[AgentEvent]:
        position, self.accepted = self.position, True
        is_task = event.is_task
        task = str(event.task_id or (is_task and event.id) or position.task)
        if task != position.task:
            position.task, position.marks = task, {}
            position.artifacts = position.inherited = self._unmarked = 0
        position.context = str(event.context_id or position.context)
        said = event.status.message if isinstance(event.status, Status) else None
        message = Message(parts=[{"text": said}]) if isinstance(said, str) else said
        if state := event.state:
            self.outcome = state if state in _OUTCOMES else None
            self.tasked, position.waiting = True, state in _WAITING
            self._joined &= is_task and position.waiting
            self.ended = self.outcome is not None and (bool(event.final) or not position.waiting)
        if is_task:
            stale = self._overlap is not None and self.outcome is None
            events = [] if stale else self._snapshot(event, message)
            if self.subscribing:
                self.subscribing, self._overlap = False, {}
            return events
        if event.artifact:
            self.tasked = True
            if self._overlaps(event.artifact):
                return []
            return self._artifact(event.artifact, event, bool(event.append), bool(event.last_chunk))
        message = message if event.status else event
        if message is None or (self._overlap is not None and message.message_id in self._ids):
            return []
        self._overlap = None
        return self._message(message, event, closing=self.outcome is not None)

    def batch(self, events: list[AgentEvent]) -> list[AgentEvent]:
        """`events` with a checkpoint, if there is anything to tell."""
        position = self.position
        ids = (position.context, position.task, position.waiting)
        if not self.accepted or not (events or ids != self._published):
            return events
        self._published = ids
        state = msgspec.to_builtins(msgspec.structs.replace(position, marks={}))
        state.pop("marks", None)
        if position.marks:
            latest = islice(reversed(position.marks.items()), _MARKS)
            state["marks"] = {key: list(mark) for key, mark in latest}
        return [*events, Checkpoint(state)]

    def finish(self) -> list[AgentEvent]:
        self.position.open, self._published = False, None
        return [*self.batch(self._content.finish()), Finished(self.outcome or "completed")]

    def catch_up(self, task: Event) -> list[AgentEvent]:
        self.subscribing, self._overlap = False, None
        return self.take(task)

    def may_overlap(self) -> None:
        """What comes next was sent before the task was last read, and may have been in it."""
        self._overlap = self._tails

    def is_in(self, task: Event) -> bool:
        return any(message.message_id == self.position.request for message in task.history or ())

    def _snapshot(self, task: Event, current: Message | None) -> list[AgentEvent]:
        position, history = self.position, task.history or []
        ours = [n for n, message in enumerate(history) if message.message_id == position.request]
        ours = ours or [n for n, message in enumerate(history) if message.from_user]
        start = ours[-1] + 1 if ours else 0
        if (
            current
            and current.message_id
            and any(m.message_id == current.message_id for m in history[:start])
        ):
            current = None
        messages = _distinct([m for m in (*history[start:], current) if m and not m.from_user])
        given = self._given(messages, current)
        artifacts = [
            (artifact, self._parts_given(n, artifact)) for n, artifact in enumerate(task.artifacts or ())
        ]
        if self._replay:
            self._replay = False
            self._recall(messages[:given], artifacts[position.inherited :])

        events: list[AgentEvent] = []
        closing = current if self.outcome and given < len(messages) and messages[-1] is current else None
        for message in messages[given:]:
            if message is not closing and message.message_id not in self._ids:
                events += self._message(message, task, closing=False)
        for artifact, count in artifacts:
            if rest := (artifact.parts or [])[count:]:
                events += self._artifact(
                    msgspec.structs.replace(artifact, parts=rest), task, count > 0, False
                )
        if closing:
            events += self._message(closing, task, closing=True)
        self._tails = {_key(artifact): (artifact.parts or [])[-_MARKS:] for artifact, _ in artifacts}
        return events

    def _given(self, messages: list[Message], current: Message | None) -> int:
        """How many of `messages` the visitor has had already."""
        position = self.position
        ids = [str(message.message_id or "") for message in messages]
        if position.last and position.last in ids:
            return len(ids) - ids[::-1].index(position.last)
        # Either the ids differ from the stream's, or the agent keeps no history and the status is new.
        return min(position.messages, len(messages) - (current is not None))

    def _parts_given(self, index: int, artifact: Artifact) -> int:
        parts, marks, key = artifact.parts or [], self.position.marks, _key(artifact)
        if key not in marks:
            if index >= self._unmarked:
                return 0
            marks[key] = (len(parts), _checksum(parts))
        count, checksum = marks[key]
        return count if _checksum(parts[:count]) == checksum else 0

    def _recall(self, messages: list[Message], artifacts: list[tuple[Artifact, int]]) -> None:
        """Read again, unseen, what another process delivered: texts go on, and repeats are known."""
        for number, message in enumerate(messages):
            self._ids.add(message.message_id or "")
            self._content.message(message.all_parts(), f"m{number}", "", closing=False)
        for artifact, count in artifacts:
            if parts := (artifact.parts or [])[:count]:
                self._content.artifact(parts, _key(artifact), "", append=False, last=False)

    def _overlaps(self, artifact: Artifact) -> bool:
        """A subscription may begin with chunks that the task, read a moment later, already held."""
        held, parts = (self._overlap or {}).get(_key(artifact), []), artifact.parts or []
        if parts and all(part in held for part in parts):
            return True
        self._overlap = None
        return False

    def _message(self, message: Message, carrier: Event, *, closing: bool) -> list[AgentEvent]:
        if message.from_user:
            return []
        position = self.position
        key = f"m{position.messages}"
        position.messages += 1
        self.progress += 1
        position.last = str(message.message_id or "")
        if len(self._ids) > REMEMBERED:
            self._ids.clear()
        self._ids.add(message.message_id or "")
        author = self._author(message.metadata or carrier.metadata, carrier.metadata)
        return self._content.message(message.all_parts(), key, author, closing=closing)

    def _artifact(self, artifact: Artifact, carrier: Event, append: bool, last: bool) -> list[AgentEvent]:
        position, parts, key = self.position, artifact.parts or [], _key(artifact)
        before = position.marks.pop(key, None)
        position.artifacts += before is None
        self.progress += 1
        count, checksum = before if before and append else (0, 0)
        position.marks[key] = (count + len(parts), _checksum(parts, checksum))
        if len(position.marks) > REMEMBERED:
            position.marks = dict(list(position.marks.items())[-_MARKS:])
            self._unmarked = position.artifacts
        author = self._author(artifact.metadata, carrier.metadata)
        return self._content.artifact(parts, key, author, append=append, last=last)

    def _author(self, inner: Json | None, outer: Json | None) -> str:
        """The official orchestrator attaches its sub-agent's card. ADK names every author, the root too."""
        if not (inner or outer):
            return ""
        metadata = (outer or {}) | (inner or {})
        card, author = metadata.get("a2a_subagent"), metadata.get("adk_author")
        name = card.get("name") if isinstance(card, dict) else card
        if isinstance(name, str) and name:
            return name[:200]
        if not isinstance(author, str) or author == "user":
            return ""
        if not self.position.lead:
            # With to_a2a, the root agent gives its name to both the app and the card.
            self.position.lead = self._name if metadata.get("adk_app_name") == self._name else author[:200]
        return "" if author[:200] in (self.position.lead, self._name) else author[:200]


def _key(artifact: Artifact) -> str:
    name = str(artifact.artifact_id or _checksum(artifact.parts or []))
    return "a" + (name if len(name) <= 64 else str(crc32(name.encode())))


def _checksum(parts: list[Any], checksum: int = 0) -> int:
    for part in parts:
        checksum = crc32(encode_sorted(part), checksum)
    return checksum


def _distinct(messages: list[Message]) -> list[Message]:
    """A 0.3 server stores a message once for each stream that carried it. Its last copy is the status."""
    distinct: dict[object, Message] = {}
    for number, message in enumerate(messages):
        distinct[(message.message_id, _checksum(message.all_parts())) if message.message_id else number] = (
            message
        )
    return list(distinct.values())
