"""A surface's component tree, with long lists cut short."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.json import encode

from a2ui_gateway.protocol.pointers import format_pointer
from a2ui_gateway.rendering.nodes import Node
from a2ui_gateway.rendering.tree import Tree

ROWS = 5
BRANCHES = 1500
"""The most that one surface's outline shows."""


class Branch(Struct):
    element: str
    type: str
    id: str
    row: str
    """The data that a template's instance stands for."""
    props: str
    faulty: bool
    children: list["Branch"]
    omitted: int


def outline(tree: Tree) -> Branch:
    """Its top stands for the surface itself."""
    return _branch(tree, tree.frame, iter(range(BRANCHES, 0, -1)))


def _branch(tree: Tree, node: Node, allowance: Iterator[int]) -> Branch:
    component, base = node.plan.component, node.scope.base
    children = [
        _branch(tree, child, allowance)
        for group in node.groups
        for child in (group[:ROWS] if group and group[0].scope.base != base else group)
        if next(allowance, 0)
    ]
    props = " ".join(
        f"{name}={_value(value)}"
        for name, value in component.props.items()
        if name not in ("child", "children")
    )
    return Branch(
        node.id,
        component.type or "?",
        component.id,
        format_pointer(base) if node.parent and base != node.parent.scope.base else "",
        props[:400],
        node in tree.faults,
        children,
        sum(map(len, node.groups)) - len(children),
    )


def _value(value: object) -> str:
    if isinstance(value, dict) and "@path" in value:
        return f"{{{value['@path']}}}"
    return encode(value).decode()
