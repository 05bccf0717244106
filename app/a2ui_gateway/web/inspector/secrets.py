"""What must not be shown: obscured values and credentials, wherever they turn up."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from a2ui_gateway.conversation.events import Edited
from a2ui_gateway.conversation.state import Said, State, Told
from a2ui_gateway.protocol.changes import Component, Path
from a2ui_gateway.protocol.pointers import parse_pointer
from a2ui_gateway.surface import data
from a2ui_gateway.surface.model import Surface
from a2ui_gateway.surface.scope import MASK

SHORT = 4
"""A secret shorter than this is masked only as a whole word."""
_DATA = {"value", "dataModel", "context", "surfaces", "args"}
_NAMES = {
    *("id", "surfaceId", "catalogId", "componentId", "sourceComponentId", "component", "version", "variant"),
    *("root", "child", "children", "explicitList", "path", "@path", "call", "@call", "key", "role", "kind"),
}
"""Outside data, these name things. A password such as "root" must not break them, or be given away."""


class Secrets:
    def __init__(self) -> None:
        self._known: set[str] = set()
        self._pattern: re.Pattern[str] | None = None
        self._typed: dict[str, str] = {}
        self._paths: defaultdict[str, set[Path]] = defaultdict(set)
        self._row_paths: defaultdict[str, set[Path]] = defaultdict(set)
        """By surface, the ends of the paths that obscured fields in a template are bound to."""

    def add(self, values: Iterable[object]) -> None:
        if (
            new := {str(each).strip() for each in values if type(each) in (str, int)}
            - self._known
            - {"", MASK}
        ):
            self._known |= new
            self._pattern = None

    def typed(self, edit: Edited) -> None:
        """What is half typed is masked by its place alone: "h" must not mask every h."""
        self._typed[edit.control] = edit.value
        if edit.path is not None:
            self._paths[edit.surface].add(edit.path)

    def sent(self) -> None:
        self.add(self._typed.values())

    def watch(self, surface: Surface, components: Iterable[Component]) -> None:
        """Notes the obscured fields among `components`, and what the agent has put in any such field."""
        for component in components:
            value = component.props.get("value") if component.props.get("variant") == "obscured" else None
            if isinstance(value, dict) and isinstance(pointer := value.get("@path"), str):
                paths = self._paths if pointer.startswith("/") else self._row_paths
                with suppress(ValueError):
                    paths[surface.id].add(parse_pointer(pointer))
            else:
                self.add([value])
        held = (data.read(surface.data, path) for path in self._places(surface))
        self.add(value for value in held if value not in self._typed.values())

    def restore(self, state: State) -> None:
        """For a conversation whose beginning has been compacted away."""
        for surface in state.surfaces.live.values():
            self._paths[surface.id].update(draft.path for draft in surface.drafts if draft.secret)
            self.watch(surface, surface.components.values())

    def text(self, text: str) -> str:
        return self._finder().sub(MASK, text) if self._known else text

    def value(self, value: Any, is_data: bool = False) -> Any:
        """A copy of any JSON, masked."""
        if not self._known:
            return value
        try:
            return self._value(value, is_data)
        except RecursionError:
            return "(nested too deeply to show)"

    def data_of(self, surface: Surface) -> Any:
        model = surface.data
        for path in self._places(surface):
            if data.read(model, path) not in (None, ""):
                model = data.replaced(model, path, MASK)
        return self.value(model, is_data=True)

    def surface(self, surface: Surface) -> Surface:
        return replace(
            surface,
            data=self.data_of(surface),
            components={
                name: replace(each, props=self.value(each.props)) for name, each in surface.components.items()
            },
            theme=self.value(surface.theme),
            view={
                name: MASK if name in self._typed else self.value(each, True)
                for name, each in surface.view.items()
            },
            answers={
                name: replace(each, value=self.value(each.value, True))
                for name, each in surface.answers.items()
            },
        )

    def state(self, state: State) -> State:
        live = {name: self.surface(surface) for name, surface in state.surfaces.live.items()}
        items = {
            number: replace(item, text=self.text(item.text)) if isinstance(item, Said | Told) else item
            for number, item in state.items.items()
        }
        return replace(state, items=items, surfaces=replace(state.surfaces, live=live))

    def chunks(self, chunks: Sequence[str]) -> list[str]:
        """Masks a streamed text, in which a secret may be cut in pieces."""
        masked = list(chunks)
        ends = list(accumulate(map(len, chunks)))
        for match in reversed(list(self._finder().finditer("".join(chunks)))) if self._known else ():
            for index, end in enumerate(ends):
                start = end - len(chunks[index])
                if start < match.end() and match.start() < end > start:
                    low, high = max(match.start(), start) - start, min(match.end(), end) - start
                    masked[index] = masked[index][:low] + MASK + masked[index][high:]
        return masked

    def _places(self, surface: Surface) -> Iterator[Path]:
        yield from self._paths[surface.id]
        if ends := self._row_paths[surface.id]:
            leaves = _leaves(surface.data, ())
            yield from (path for path in leaves if any(path[-len(end) :] == end for end in ends))

    def _value(self, value: Any, is_data: bool) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self._value(each, is_data) for each in value]
        if not isinstance(value, dict):
            return MASK if is_data and type(value) is int and str(value) in self._known else value
        is_binding = len(value) == 1 and str(value.get("path", value.get("@path"))).startswith("/")
        return {
            self._key(key) if is_data else key: each
            if key in _NAMES and (is_binding or not is_data) and not isinstance(each, dict)
            else self._value(each, is_data or key in _DATA)
            for key, each in value.items()
        }

    def _key(self, key: str) -> str:
        if key not in self._known or any(key in path for paths in self._paths.values() for path in paths):
            return key
        return MASK

    def _finder(self) -> re.Pattern[str]:
        if self._pattern is None:
            forms = {form for secret in self._known for form in _spellings(secret)}
            self._pattern = re.compile(
                "|".join(
                    re.escape(form) if len(form) >= SHORT else rf"(?<!\w){re.escape(form)}(?!\w)"
                    for form in sorted(forms, key=len, reverse=True)
                )
            )
        return self._pattern


def _spellings(secret: str) -> set[str]:
    """As it is, and as it stands in JSON or in a URL."""
    quoted = (json.dumps(secret, ensure_ascii=plain)[1:-1] for plain in (True, False))
    return {secret, *quoted, quote(secret, safe=""), quote_plus(secret)}


def _leaves(value: Any, path: Path) -> Iterator[Path]:
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(each, (*path, str(key)))
    else:
        yield path
