"""The fewest htmx swaps that bring a page up to date."""

from collections.abc import Sequence
from itertools import groupby

from a2ui_gateway.rendering.nodes import Groups, Node, chunked
from a2ui_gateway.rendering.parts import changed_parts
from a2ui_gateway.rendering.plans import Shell

FEW_PIECES = 20


class Patch:
    """htmx finds every target before it swaps any, so deletes go first: an id may come back elsewhere."""

    def __init__(self) -> None:
        self._deletes: list[str] = []
        self._swaps: list[str] = []

    def delete(self, target: str) -> None:
        self._deletes += _swap(target, "delete", [])

    def swap(self, target: str, style: str, *html: str) -> None:
        self._swaps += _swap(target, style, html)

    def redrawn(self, node: Node, shell: Shell, groups: Groups) -> None:
        """`node` had that shell and those children before."""
        if node.shell == shell and node.groups == groups:
            return
        if node.groups == groups and (parts := changed_parts(shell, node.shell, node.id)):
            for id, html in parts:
                self.swap(id, "outerMorph", html)
            return
        kept = {child for group in groups for child in group if child.shell}
        pairs = list(zip(groups, node.groups, strict=True)) if node.shell == shell else []
        if pairs and all(_can_splice(old, new, kept) for old, new in pairs):
            for old, new in pairs:
                self._splice(old, new, kept)
        else:
            out: list[str] = []
            node.write(out, kept)
            # Morphing is slow, and a container that was empty has nothing that it would keep.
            fills = len(out) > FEW_PIECES and not any(groups) and not node.controls
            self.swap(node.id, "outerHTML" if fills else "outerMorph", *chunked(out))

    def _splice(self, old: Sequence[Node], new: Sequence[Node], kept: set[Node]) -> None:
        for child in old:
            if child not in kept:
                self.delete(child.outer_id)
        anchor, side = next((child for child in new if child in kept), None), "beforebegin"
        for stays, run in groupby(new, kept.__contains__):
            if stays:
                *_, anchor = run
                side = "afterend"
            elif anchor:
                out: list[str] = []
                for child in run:
                    child.write_wrapped(out)
                self.swap(anchor.outer_id, side, *chunked(out))

    def pieces(self) -> list[str]:
        return [*self._deletes, *self._swaps]


def _swap(target: str, style: str, html: Sequence[str]) -> list[str]:
    return [f'<template hx type="patch" id="{target}" hx-swap="{style}">', *html, "</template>"]


def _can_splice(old: Sequence[Node], new: Sequence[Node], kept: set[Node]) -> bool:
    """New children need a sibling to be placed by, and the others must keep their order."""
    staying = [child for child in new if child in kept]
    return staying == [child for child in old if child in kept] and (bool(staying) or (not old and not new))
