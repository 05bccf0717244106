"""A rendered instance of a component, and its HTML."""

import re
from collections.abc import Container, Iterator, Sequence

from a2ui_gateway.protocol.changes import Path
from a2ui_gateway.rendering.plans import Plan, Shell
from a2ui_gateway.rendering.slots import OWN_ID, Hole
from a2ui_gateway.surface.scope import Scope

FIRST_TAG = re.compile(r"<([a-zA-Z][^\s/>]*)")


class Node:
    """Its id depends only on the surface's state, so every process names it alike."""

    __slots__ = (
        "controls",
        "depth",
        "groups",
        "hole",
        "id",
        "parent",
        "place",
        "plan",
        "prefix",
        "reads",
        "scope",
        "shell",
    )

    def __init__(self, plan: Plan, scope: Scope, prefix: str, parent: "Node | None", hole: Hole) -> None:
        self.id = f"{prefix}{plan.number}"
        self.plan = plan
        self.scope = scope
        self.prefix = prefix
        self.parent = parent
        self.hole = hole
        self.depth: int = parent.depth + 1 if parent else 0
        self.place: str = hole.place or (parent.place if parent else "")
        self.shell: Shell = ()
        """Its own HTML. The odd parts are holes, each filled by one of `groups`. Empty once it is gone."""
        self.groups: Sequence[list[Node]] = ()
        self.reads: Sequence[Path] = ()
        self.controls: Sequence[str] = ()

    @property
    def outer_id(self) -> str:
        return f"{self.id}-item" if self.hole.wrapper else self.id

    def walk(self) -> Iterator["Node"]:
        """In the page's order."""
        yield self
        for group in self.groups:
            for child in group:
                yield from child.walk()

    def write(self, out: list[str], kept: Container["Node"] = ()) -> None:
        """Children in `kept` are only named: the page has them already."""
        shell = self.shell
        out.append(shell[0].replace(OWN_ID, self.id))
        for number, group in enumerate(self.groups, 1):
            for child in group:
                if kept and child in kept:
                    first = FIRST_TAG.search(child.shell[0])
                    tag = child.hole.wrapper or (first[1] if first else "div")
                    out.append(f'<{tag} id="{child.outer_id}" data-keep></{tag}>')
                elif child.hole.wrapper:
                    child.write_wrapped(out)
                else:
                    child.write(out)
            out.append(shell[2 * number].replace(OWN_ID, self.id))

    def write_wrapped(self, out: list[str]) -> None:
        wrapper = self.hole.wrapper
        out.append(wrapper and f'<{wrapper} id="{self.id}-item">')
        self.write(out)
        out.append(wrapper and f"</{wrapper}>")
