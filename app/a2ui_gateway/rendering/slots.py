"""The place in a template where a component's children go."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from a2ui_gateway.surface.bindings import Binding
from a2ui_gateway.surface.scope import Scope

# Text is always escaped, so no agent can write these.
MARK = "<|>"
OWN_ID = "<#>"


def nested(html: str) -> str:
    """For the inside of a button or a link. A parser ends those at the next one, but not across an object."""
    if "<button" not in html and "<a " not in html:
        return html
    inner = html.replace(f'id="{OWN_ID}"', "", 1)
    return f'<object class="a2ui-nested" id="{OWN_ID}">{inner}</object>'


class Hole(NamedTuple):
    """How a template placed a slot."""

    slot: int
    wrapper: str = ""
    place: str = ""
    sets: str = ""


@lru_cache(4096)
def parse_hole(text: str) -> Hole:
    slot, *options = text.split("|")
    return Hole(int(slot), *options)


@lru_cache(4096)
def _varied(hole: Hole, **options: Any) -> Hole:
    return hole._replace(**options)


@lru_cache(4096)
def _marked(hole: Hole) -> str:
    return f"{MARK}{'|'.join(map(str, hole))}{MARK}"


class Slot(Struct):
    """Either fixed children, or one component repeated over the items at `items`."""

    hole: Hole
    pointer: str
    ids: list[str]
    items: Binding | None
    maps: bool

    def children(self, scope: Scope) -> Iterator[tuple[str, Scope]]:
        if self.items is None:
            return ((name, scope) for name in self.ids)
        reader, name, path = scope.reader, self.ids[0], self.items.locate(scope)
        return ((name, Scope(reader, (*path, str(key)), index)) for index, key in enumerate(self.keys(scope)))

    def keys(self, scope: Scope) -> range | dict[str, object]:
        items = scope.reader.keys(self.items.locate(scope)) if self.items else self.ids
        if isinstance(items, dict) and self.maps:
            return items
        return range(len(items) if isinstance(items, list) else 0)

    def each(self, tag: str) -> "Slot":
        """Wrap every child in an element, such as `li`."""
        return self._with(wrapper=tag)

    def within(self, place: str) -> "Slot":
        """Set `ui.place` for everything inside."""
        return self._with(place=place)

    def sets(self, view: str) -> "Slot":
        """An accepted click on any button inside also sets this component's `view` to "1"."""
        return self._with(sets=view)

    def _with(self, **options: str) -> "Slot":
        return Slot(_varied(self.hole, **options), self.pointer, self.ids, self.items, self.maps)

    def __bool__(self) -> bool:
        return bool(self.ids)

    def __html__(self) -> str:
        return _marked(self.hole) if self.ids else ""
