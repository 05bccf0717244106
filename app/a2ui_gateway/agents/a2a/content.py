"""The parts of one turn's messages and artifacts, as the events that are worth showing."""

from itertools import groupby
from typing import Any

from a2ui_gateway.agents.a2a.wire import TOOL_CALL, read_part
from a2ui_gateway.agents.interface import AgentEvent, Text, Ui
from a2ui_gateway.agents.prose import Fingerprint, Prose, fingerprint
from a2ui_gateway.agents.repeats import REMEMBERED, Repeats

_SENTENCE_ENDS = (".", "!", "?", "…", "。")
_OPEN_ARTIFACTS = 64


class _Run:
    """Texts that join into one."""

    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.last = ""
        self.doubted = ""
        """Held back as a repeat. If the run goes on, it was a delta after all."""


class Content:
    """Nothing marks a status's text as a delta, a note of progress or the whole again: its shape decides."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._repeats = Repeats()
        self._status: _Run | None = None
        self._artifacts: dict[str, _Run] = {}
        self._said: set[Fingerprint] = set()
        self._ui_in_text = False

    def message(self, parts: list[Any], key: str, author: str, *, closing: bool) -> list[AgentEvent]:
        """A `closing` message ends the turn, so it is complete, and may well repeat what was streamed."""
        items = [item for part in parts for item in read_part(part)]
        events: list[AgentEvent] = []
        texts = 0
        for item in items:
            if isinstance(item, str):
                if texts:
                    events += self._close_status()
                events += self._status_text(item, f"{key}-{texts}", closing, len(items) > 1)
                texts += 1
            elif item is TOOL_CALL:
                events += self._close_status()
            else:
                events.append(item)
                if self._status:
                    self._status.prose.interrupt()
        suspect = closing or (self._ui_in_text and any(isinstance(item, Ui) for item in items))
        return self._kept(events, author, suspect)

    def artifact(
        self, parts: list[Any], key: str, author: str, *, append: bool, last: bool
    ) -> list[AgentEvent]:
        items = [item for part in parts for item in read_part(part)]
        # ADK's artifact repeats a message part by part. Otherwise, parts are deltas.
        if append or len(items) < 2 or not all(self._was_said(i) for i in items if isinstance(i, str)):
            items = _joined(items)
        events: list[AgentEvent] = []
        texts = [item for item in items if isinstance(item, str)]
        run = self._artifacts.get(key)
        if run and not append:
            if len(texts) == 1 and (rest := run.prose.rest_of(texts[0])) is not None:
                items = [rest if isinstance(item, str) else item for item in items]
            else:
                events += run.prose.retract()
                run = None
                del self._artifacts[key]
        fresh = run is None and not append
        for item in items:
            if isinstance(item, str):
                run = run or _Run(Prose(key, self._limit))
                if fresh and self._was_said(item):
                    run.doubted = item
                else:
                    events += self._feed(run, item if fresh else run.doubted + item)
            elif item is not TOOL_CALL:
                events.append(item)
                if run:
                    run.prose.interrupt()
        if run:
            self._artifacts[key] = run
            events += self._feed(run, "", final=True) if last else []
        if len(self._artifacts) > _OPEN_ARTIFACTS:
            events += self._close(self._artifacts.pop(next(iter(self._artifacts))))
        return self._kept(events, author, not append)

    def finish(self) -> list[AgentEvent]:
        """The text that was held back in case it became A2UI."""
        events = self._close_status()
        for run in self._artifacts.values():
            events += self._close(run)
        return self._kept(events, "", False)

    def _status_text(self, text: str, key: str, closing: bool, accompanied: bool) -> list[AgentEvent]:
        events: list[AgentEvent] = []
        if run := self._status:
            rest = run.prose.rest_of(text) if run.prose.received[0] else None
            if rest == "" and not closing and not accompanied and text == run.last and len(text) < 4:
                run.doubted += text
                return []
            if rest is not None and (not rest or closing or any(map(str.isalpha, run.last))):
                events, run.last = self._feed(run, rest), text
                return events if rest and not closing else events + self._close_status()
            if accompanied and self._ui_in_text and self._was_said(text):
                return []
            if not closing and not _is_next_note(run.last, text):
                run.last = text
                return self._feed(run, run.doubted + text)
            events = self._close_status()
        if closing:
            for artifact in self._artifacts.values():
                events += self._feed(artifact, "", final=True)
        run = _Run(Prose(key, self._limit))
        run.last = text
        if self._was_said(text):
            run.doubted = text
        else:
            new = self._feed(run, text, final=closing)
            said = self._said if closing else ()
            events += [e for e in new if not (isinstance(e, Text) and fingerprint(e.text) in said)]
        self._status = run
        return events + (self._close_status() if closing else [])

    def _was_said(self, text: str) -> bool:
        marks = {fingerprint(text), fingerprint(text.strip())}
        runs = [*self._artifacts.values(), *([self._status] if self._status else [])]
        return bool(marks & self._said) or any(run.prose.has_said(marks) for run in runs)

    def _feed(self, run: _Run, text: str, *, final: bool = False) -> list[AgentEvent]:
        if text:
            run.doubted = ""
        events = run.prose.feed(text, final=final)
        self._ui_in_text = self._ui_in_text or any(isinstance(event, Ui) for event in events)
        return events

    def _close_status(self) -> list[AgentEvent]:
        run, self._status = self._status, None
        return self._close(run) if run else []

    def _close(self, run: _Run) -> list[AgentEvent]:
        events = self._feed(run, "", final=True)
        if len(self._said) > REMEMBERED:
            self._said.clear()
        self._said.update(run.prose.fingerprints())
        return events

    def _kept(self, events: list[AgentEvent], author: str, suspect: bool) -> list[AgentEvent]:
        events = self._repeats.filter(events, suspect=suspect)
        return [Ui(e.message, author) if isinstance(e, Ui) else e for e in events] if author else events


def _is_next_note(before: str, text: str) -> bool:
    """Two whole sentences with no space between them are not deltas."""
    starts = text[0].isalpha() and not text[0].islower()
    return starts and before.endswith(_SENTENCE_ENDS) and (" " in text or text.endswith(_SENTENCE_ENDS))


def _joined(items: list[Any]) -> list[Any]:
    joined: list[Any] = []
    for is_text, group in groupby(items, lambda item: isinstance(item, str)):
        members = list(group)
        joined += ["".join(members)] if is_text else members
    return joined
