"""Telling the developer and the agent what was wrong with a turn."""

import logging
from collections.abc import Iterable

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


def new_problems(state: State, turn: Turn, views: Iterable[View], kit: Kit) -> list[Problem]:
    trees = {number: tree for view in views for number, tree in view.trees.items()}
    problems, room = list(turn.problems), kit.limits.page_instances
    for name in sorted(turn.surfaces & state.surfaces.live.keys()):
        surface = state.surfaces.live[name]
        tree = trees.get(surface.number) or Tree(surface, kit, Audience(), as_given, "a")
        problems += diagnose(tree)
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
