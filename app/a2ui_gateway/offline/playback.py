"""Plays messages by a conversation's own rules, as one answer, and notes what is wrong and where."""

from collections.abc import Sequence

from msgspec import Struct

from a2ui_gateway.agents.interface import Ui, Unreadable
from a2ui_gateway.conversation.events import Ask, Asked, Entry, Heard
from a2ui_gateway.conversation.rules import Rules
from a2ui_gateway.conversation.state import State
from a2ui_gateway.conversation.view import View, Viewpoint
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.protocol.reader import Found
from a2ui_gateway.rendering.diagnosis import MOST, diagnose, has_root
from a2ui_gateway.rendering.kit import Audience, Kit
from a2ui_gateway.rendering.tree import Tree
from a2ui_gateway.surface.model import Surface

TURN = "file"


class Finding(Struct, frozen=True):
    """A problem and its place. `line` and `message` count from 1, and are None where there is none."""

    line: int | None
    message: int | None
    severity: str
    surface: str
    pointer: str
    code: str
    cause: str

    def describe(self, source: str) -> str:
        """One line, which begins as a compiler's does so that editors can follow it."""
        where = [
            f"message {self.message}" if self.message else "",
            f"surface {self.surface[:80]}" if self.surface else "",
            f"at {self.pointer}" if self.pointer else "",
        ]
        place = ", ".join(filter(None, where))
        text = f"{source}{f':{self.line}' if self.line else ''}: {self.severity}: {self.cause}"
        return printable(f"{text} ({place})" if place else text)


def printable(text: str) -> str:
    """An agent's text must not start a line or steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def unreadable(cause: str) -> Finding:
    return Finding(None, None, "error", "", "", "UNREADABLE", cause)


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
        self.view = View(state, 0, Viewpoint(self.audience), kit, _unrelayed, "a")
        self.shows = any(has_root(tree.surface) for tree in self.view.trees.values())
        for surface, first in self._first.values():
            self._diagnose(surface, first)
        if not state.surfaces.live and not self.findings:
            cause = "every surface is deleted by the end" if self._first else "no surface is created"
            self._note(Problem("", "", f"there is nothing to show: {cause}", warning=True), 0)
        self.findings.sort(key=lambda finding: finding.message or 0)

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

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
        tree = self.view.trees.get(surface.number) or Tree(surface, self.kit, self.audience, _unrelayed, "a")
        problems = diagnose(tree)
        for problem in problems:
            self._note(problem, first)
        if len(problems) >= MOST:
            cause = f"only this surface's first {MOST} problems are listed"
            self._note(Problem(surface.id, "", cause, warning=True), len(self._messages))

    def _note(self, problem: Problem, otherwise: int) -> None:
        number = problem.message or otherwise
        line = self._messages[number - 1].line if number else 0
        severity = "warning" if problem.warning else "error"
        self.findings.append(
            Finding(
                line or None,
                number or None,
                severity,
                problem.surface,
                problem.pointer,
                problem.code,
                problem.cause,
            )
        )


def _unrelayed(url: str, audience: Audience) -> str:
    return url
