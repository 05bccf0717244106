"""Telling the developer and the agent what was wrong with a turn."""

import logging
from collections.abc import Collection

from a2ui_gateway.conversation.state import State, Turn
from a2ui_gateway.conversation.view import View
from a2ui_gateway.protocol import replies
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.rendering.diagnosis import MOST, diagnose
from a2ui_gateway.rendering.kit import Audience, Kit, as_given
from a2ui_gateway.rendering.tree import Tree
from a2ui_gateway.surface.data import digest

log = logging.getLogger(__name__)
ERRORS_SENT = 10


def in_doubt(state: State, turn: Turn, views: Collection[View]) -> bool:
    """Whether `new_problems` could find any. After most turns that only change some values, it cannot."""
    numbers = (state.surfaces.live[name].number for name in turn.surfaces if name in state.surfaces.live)
    trees = (_tree(views, number) for number in numbers)
    return bool(turn.problems) or any(not tree or tree.reader.doubts for tree in trees)


def _tree(views: Collection[View], number: int) -> Tree | None:
    return next((view.trees[number] for view in views if number in view.trees), None)


def new_problems(state: State, turn: Turn, views: Collection[View], kit: Kit) -> list[Problem]:
    problems, room = list(turn.problems), kit.limits.page_instances
    for name in sorted(turn.surfaces & state.surfaces.live.keys()):
        surface = state.surfaces.live[name]
        tree = _tree(views, surface.number) or Tree(surface, kit, Audience(), as_given, "a")
        problems += diagnose(tree)
        tree.reader.doubts = False
        if (room := room - tree.count) <= 0:
            break
    return [problem for problem in problems[:MOST] if digest(problem) not in state.reported]


def log_problems(conversation: str, problems: list[Problem]) -> None:
    for problem in problems:
        where = {"conversation": conversation, "surface": problem.surface[:80], "pointer": problem.pointer}
        if problem.warning:
            log.warning("doubtful A2UI at %s: %s", problem.pointer, problem.cause, extra=where)
        else:
            log.error("wrong A2UI at %s: %s", problem.pointer, problem.cause, extra=where)


def error_messages(state: State, problems: list[Problem]) -> list[Json]:
    dialects = state.surfaces.dialects()
    errors = [problem for problem in problems if not problem.warning][:ERRORS_SENT]
    return [replies.error(dialects.get(problem.surface, state.dialect), problem) for problem in errors]
