"""Plays messages by a conversation's own rules, as one answer, and notes what is wrong and where."""

from collections.abc import Sequence

from a2ui_gateway.agents.interface import Ui, Unreadable
from a2ui_gateway.conversation.events import Ask, Asked, Entry, Heard
from a2ui_gateway.conversation.rules import Rules
from a2ui_gateway.conversation.state import State
from a2ui_gateway.conversation.view import View, Viewpoint
from a2ui_gateway.offline.findings import Finding, finding
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.protocol.reader import Found
from a2ui_gateway.rendering.diagnosis import MOST, diagnose, has_root
from a2ui_gateway.rendering.kit import Audience, Kit, as_given
from a2ui_gateway.rendering.tree import Tree
from a2ui_gateway.surface.model import Surface

TURN = "file"


def as_event(found: Found) -> Ui | Unreadable:
    return Unreadable(found.error) if found.error else Ui(found.message)


class Playback:
    def __init__(self, messages: Sequence[Found], kit: Kit, locale: str = "en_US") -> None:
        self.kit = kit
        self.audience = Audience(locale, base=None)
        self.findings: list[Finding] = []
        self._messages = messages
        self._first: dict[int, tuple[Surface, int]] = {}
        """By number, each surface that there ever was, with the message that opened it."""
        state = self._play()
        self.view = View(state, 0, Viewpoint(self.audience), kit, as_given, "a")
        self.shows = any(has_root(tree.surface) for tree in self.view.trees.values())
        for surface, first in self._first.values():
            self._diagnose(surface, first)
        if not state.surfaces.live and not self.findings:
            cause = "every surface is deleted by the end" if self._first else "no surface is created"
            self._note(Problem("", "", f"there is nothing to show: {cause}", warning=True), 0)
        self.findings.sort(key=lambda each: each.message or 0)

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.findings)

    @property
    def is_whole(self) -> bool:
        """Whether there is no error, and each surface that is left has its root."""
        return not self.has_errors and all(map(has_root, self.view.state.surfaces.live.values()))

    def _play(self) -> State:
        state = State()
        rules = Rules(state, self.kit.limits)
        rules.apply(Entry([Asked(TURN, "", Ask("message"))]))
        refusals = state.turns[TURN].problems
        for number, found in enumerate(self._messages, 1):
            rules.apply(Entry([Heard(TURN, [as_event(found)])]))
            # Taken as they come, since a turn keeps only its first few.
            while refusals:
                self._note(refusals.pop(0), number)
            for surface, _ in rules.dirt.surfaces:
                self._first.setdefault(surface.number, (surface, number))
            rules.dirt.surfaces.clear()
        return state

    def _diagnose(self, surface: Surface, first: int) -> None:
        tree = self.view.trees.get(surface.number) or Tree(surface, self.kit, self.audience, as_given, "a")
        problems = diagnose(tree)
        for problem in problems:
            self._note(problem, first)
        if len(problems) >= MOST:
            cause = f"only this surface's first {MOST} problems are listed"
            self._note(Problem(surface.id, "", cause, warning=True), len(self._messages))

    def _note(self, problem: Problem, otherwise: int) -> None:
        number = problem.message or otherwise
        line = self._messages[number - 1].line if number else 0
        self.findings.append(finding(problem, number, line))
