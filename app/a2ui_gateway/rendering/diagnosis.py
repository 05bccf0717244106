"""What is wrong with a surface once its messages have all arrived."""

from collections.abc import Iterator
from functools import cache

from a2ui_gateway.protocol.problems import Problem, unknown
from a2ui_gateway.rendering.controls import Field
from a2ui_gateway.rendering.tree import Tree
from a2ui_gateway.surface import data
from a2ui_gateway.surface.data import MISSING
from a2ui_gateway.surface.model import Surface

MOST = 100


def has_root(surface: Surface) -> bool:
    return surface.root in surface.components


def diagnose(tree: Tree) -> list[Problem]:
    """Errors first, then warnings of what is legal but unlikely to be meant."""
    found: dict[Problem, None] = {}
    for problem in _problems(tree):
        found[problem] = None
        if len(found) == MOST:
            break
    return list(found)


def _problems(tree: Tree) -> Iterator[Problem]:
    surface, plans = tree.surface, tree.blueprint.plans
    noted = [problem for plan in [tree.blueprint.frame, *plans.values()] for problem in plan.problems]
    yield from (problem for problem in noted if not problem.warning)
    for problems in tree.faults.values():
        yield from problems
    if surface.root is None:
        yield Problem(surface.id, "", "the surface is never shown; send beginRendering", warning=True)
    elif not has_root(surface):
        cause = f"the surface has no root; give its top component the id {surface.root[:80]}"
        yield Problem(surface.id, "/components", cause, warning=True)
    yield from (problem for problem in noted if problem.warning)

    inputs = cache(lambda: {each.path for each in tree.controls.values() if isinstance(each, Field)})
    for name, nodes in tree.instances.items():
        plan = plans[name]
        for slot in plan.slots if nodes else ():
            for child in slot.ids:
                if child not in plans:
                    known = plans if len(plans) < 1000 else ()
                    yield plan.problem(slot.pointer, unknown("child", child, known), warning=True)
        for pointer, binding in plan.bindings.items() if nodes else ():
            paths = (binding.locate(node.scope) for node in nodes)
            if not any(
                data.read(surface.data, path, MISSING) is not MISSING or path in inputs() for path in paths
            ):
                yield plan.problem(pointer, f"there is no data at {binding.pointer[:80]}", warning=True)
