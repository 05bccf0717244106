"""A rendered instance of a component, and its HTML."""

import re
from collections.abc import Container, Iterator

from msgspec import Struct

from a2ui_gateway.protocol.changes import Path
from a2ui_gateway.rendering.plans import Plan, Shell
from a2ui_gateway.rendering.slots import OWN_ID, Hole
from a2ui_gateway.surface.scope import Scope

FIRST_TAG = re.compile(r"<([a-zA-Z][^\s/>]*)")


class Node(Struct, eq=False, gc=False):
    """Its id depends only on the surface's state, so every process names it alike.

    A page may have 300,000, and the garbage collector would stop the process to go through them. So it is
    kept from seeing them, and their tree parts them from their children when it is done with them.
    """

    id: str
    plan: Plan
    scope: Scope
    prefix: str
    parent: "Node | None"
    hole: Hole
    depth: int = 0
    place: str = ""
    shell: Shell = ()
    """Its own HTML. The odd parts are holes, each filled by one of `groups`. Empty once it is gone."""
    groups: "Groups" = ()
    reads: tuple[Path, ...] = ()
    controls: tuple[str, ...] = ()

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


def chunked(out: list[str]) -> list[str]:
    """A large surface is never made one text, since no other thread runs while that is copied."""
    return ["".join(out[at : at + 5000]) for at in range(0, len(out), 5000)]


Groups = tuple[tuple[Node, ...], ...]
