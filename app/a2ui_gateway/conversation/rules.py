"""How each event changes the state. No clock, chance or I/O: every replica must reach the same result."""

from contextlib import suppress
from typing import assert_never

from msgspec.structs import replace

from a2ui_gateway.agents.interface import AgentEvent, Checkpoint, File, Text, Ui, Unreadable
from a2ui_gateway.conversation import events as e
from a2ui_gateway.conversation.state import Attached, Dirt, Item, Notice, Said, Shown, State, Told, Turn
from a2ui_gateway.protocol.changes import CallFunction, FunctionResult, ShowRoot, SurfaceChange
from a2ui_gateway.protocol.decode import decode
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import AgentError, Problem
from a2ui_gateway.protocol.versions import dialect_of
from a2ui_gateway.rendering.diagnosis import MOST, has_root
from a2ui_gateway.surface.data import digest
from a2ui_gateway.surface.model import Answer, Surface, Touched

AUTHORS_KEPT = 256
REPORTS_KEPT = 1000
ITEM_SIZE = 1000
"""What a text or a file costs beyond its content."""


class Rules:
    def __init__(self, state: State, limits: Limits) -> None:
        self.state = state
        self.limits = limits
        self.dirt = Dirt()

    def apply(self, entry: e.Entry) -> None:
        if self.admit(entry):
            for event in entry.events:
                self._event(event)

    def admit(self, entry: e.Entry) -> bool:
        """Count the entry to its author. False if it is a repeat, or void."""
        authors = self.state.authors
        if entry.turn:
            turn = self.state.turns.get(entry.turn)
            if not turn or turn.runner != entry.author or entry.count <= turn.count:
                return False
            turn.count = entry.count
        elif entry.author:
            if entry.count <= authors.get(entry.author, 0):
                return False
            authors.pop(entry.author, None)
            authors[entry.author] = entry.count
            if len(authors) > AUTHORS_KEPT:
                del authors[next(iter(authors))]
            self.state.automatic = 0
        return True

    def _event(self, event: e.Event) -> None:
        if isinstance(event, e.Asked):
            self._ask(event)
        elif isinstance(event, e.Reported):
            self.state.reported = [*self.state.reported, *event.problems][-REPORTS_KEPT:]
        elif isinstance(event, e.Dismissed):
            self._remove(event.item)
        elif isinstance(event, e.Edited | e.Refused | e.Submitted):
            surface = self.state.surfaces.live.get(event.surface)
            if surface and (touched := self._use(surface, event)) != Touched():
                self.dirt.surfaces.append((surface, touched))
        elif (turn := self.state.turns.get(event.turn)) is None:
            return
        elif isinstance(event, e.Heard):
            for each in event.events:
                self._hear(turn, each)
        elif isinstance(event, e.Started):
            turn.started, self.state.newest_turn = True, turn.id
        elif isinstance(event, e.Adopted):
            if turn.runner == event.dead:
                turn.runner, turn.inherited = event.runner, turn.started
        elif isinstance(event, e.Ended):
            self._end(turn, event)
        else:
            assert_never(event)

    def _add(self, item: Item) -> int:
        number, self.state.next_item = self.state.next_item, self.state.next_item + 1
        self.state.items[number] = item
        self.dirt.items.add(number)
        return number

    def _remove(self, number: int) -> None:
        self.state.items.pop(number, None)
        self.dirt.items.add(number)

    def _ask(self, event: e.Asked) -> None:
        state, live = self.state, self.state.surfaces.live
        # Several replicas may notice the same calls; the first to say so makes them.
        if any(name not in live or call in live[name].answers for name, call in event.calls):
            return
        if not state.calls.keys() >= set(event.answers):
            return
        for call in event.answers:
            del state.calls[call]
        for name, call in event.calls:
            live[name].answer(call, Answer(pending=True), self.limits)
        state.automatic += event.ask.kind == "call"
        state.turns[event.turn] = Turn(event.turn, event.runner, event.ask, event.calls)
        if event.shown:
            self._add(Said(event.shown))

    def _use(self, surface: Surface, event: e.Edited | e.Refused | e.Submitted) -> Touched:
        if isinstance(event, e.Submitted):
            touched = Touched(surface.sent(event.paths), controls={""} if surface.refused else set())
            surface.refused = set()
            return touched
        if isinstance(event, e.Refused):
            surface.refused.add(event.control)
            return Touched(controls={""})
        surface.entered[event.control] = digest(event.value)
        touched = Touched(controls={event.control})
        if event.path is None:
            surface.view[event.control] = event.value
        else:
            with suppress(ValueError):  # the agent's data has no room for it, and the field will show so
                touched.paths = surface.edit(event.path, event.value, event.secret, self.limits)
        return touched

    def _hear(self, turn: Turn, event: AgentEvent) -> None:
        if isinstance(event, Ui):
            self.state.messages += 1
            self.state.dialect = dialect_of(event.message) or self.state.dialect
            try:
                self._message(turn, event)
            except AgentError as error:
                self._refuse(turn, error.problem)
        elif isinstance(event, Unreadable):
            self.state.messages += 1
            self._refuse(turn, Problem("", "", event.cause))
        elif isinstance(event, Text):
            self._tell(turn, event)
        elif isinstance(event, File):
            if self._has_room(turn, ITEM_SIZE + len(event.url) + len(event.data)):
                turn.answered = True
                self._add(Attached(event))
        elif isinstance(event, Checkpoint):
            turn.checkpoint = event.state
            if turn.id == self.state.newest_turn:
                self.state.checkpoint = event.state

    def _refuse(self, turn: Turn, problem: Problem) -> None:
        if len(turn.problems) < MOST:
            turn.problems.append(replace(problem, message=self.state.messages))

    def _has_room(self, turn: Turn, growth: int) -> bool:
        most = self.limits.conversation_size
        if growth > 0 and self.state.told_size + growth > most:
            self._refuse(turn, Problem("", "", f"texts and files pass {most} bytes (max-conversation-size)"))
            return False
        self.state.told_size += growth
        return True

    def _tell(self, turn: Turn, event: Text) -> None:
        number = turn.texts.get(event.key, -1)
        item = self.state.items.get(number)
        old = item.text if isinstance(item, Told) else ""
        text = old + event.text if event.append else event.text
        if len(text) > self.limits.message_size:
            self._refuse(
                turn, Problem("", "", f"a text passes {self.limits.message_size} bytes (max-message-size)")
            )
        elif not text.strip():
            self._remove(number)
        elif not self._has_room(turn, len(text) - len(old) if old else len(text) + ITEM_SIZE):
            return
        elif isinstance(item, Told):
            item.text = text
            self.dirt.items.add(number)
        else:
            turn.texts[event.key], turn.answered = self._add(Told(text)), True

    def _message(self, turn: Turn, event: Ui) -> None:
        state, live = self.state, self.state.surfaces.live
        changes: list[SurfaceChange] = []
        for change in decode(event.message, self.limits, state.messages, state.surfaces.dialects()):
            if isinstance(change, CallFunction):
                if len(state.calls) < self.limits.agent_calls:
                    state.calls[change.call_id] = change
            elif isinstance(change, FunctionResult):
                for each in live.values():
                    if change.call_id in each.answers:
                        self._answer(each, change.call_id, change.value)
            else:
                changes.append(change)
        if not changes:
            return
        touched = state.surfaces.apply(changes, self.limits)
        name = changes[0].surface
        turn.surfaces.add(name)
        place = state.items.get(state.places.get(name, -1))
        shown = any(isinstance(change, ShowRoot) for change in changes)
        if isinstance(place, Shown) and (name not in live or (shown and place.turn != turn.id)):
            self._remove(state.places.pop(name))
        if surface := live.get(name):
            if touched.frame:
                surface.author = event.author
            self.dirt.surfaces.append((surface, touched))
            if shown and name not in state.places:
                state.places[name] = self._add(Shown(name, turn.id))
        elif place:
            turn.answered = True

    def _answer(self, surface: Surface, call: str, value: object) -> None:
        path = surface.answer(call, Answer(value=value), self.limits)
        self.dirt.surfaces.append((surface, Touched([path])))

    def _end(self, turn: Turn, event: e.Ended) -> None:
        state, live = self.state, self.state.surfaces.live
        del state.turns[turn.id]
        for name, call in turn.calls:
            if name in live and live[name].answers.get(call, Answer()).pending:
                self._answer(live[name], call, None)
        if not turn.ask.by_visitor:
            return
        roots = [has_root(live[name]) for name in turn.surfaces if name in live]
        if event.outcome not in ("completed", "input-required"):
            self._add(Notice(event.outcome, turn.ask))
        elif turn.answered or any(roots):
            if turn.problems or not all(roots):
                self._add(Notice("partial"))
        elif turn.problems or roots:
            self._add(Notice("unshowable", turn.ask))
        elif turn.ask.kind == "message":
            self._add(Notice("empty", turn.ask))
