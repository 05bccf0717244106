"""What the decoders of all versions require of JSON, and how they say where it is wrong."""

from collections.abc import Callable
from math import isfinite
from typing import Any, TypeVar

from .changes import Component, Json, Path
from .limits import Limits
from .pointers import format_pointer, parse_pointer

T = TypeVar("T")

_NAMES = {
    str: "a string",
    list: "a list",
    dict: "an object",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    type(None): "null",
}


class Malformed(Exception):
    """A fault, whose path grows as it rises, so that correct input pays nothing for pointers."""

    def __init__(self, cause: str, *path: object) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path

    def under(self, *path: object) -> "Malformed":
        self.path = path + self.path
        return self

    @property
    def pointer(self) -> str:
        return format_pointer(tuple(str(segment)[:200] for segment in self.path))


class Refused(Malformed):
    """A fault that costs the whole message, even when it lies inside one component."""


def kind_of(value: object) -> str:
    return _NAMES.get(type(value), f"a Python {type(value).__name__}")


def required(holder: Json, key: str, kind: type[T]) -> T:
    value = holder.get(key)
    if isinstance(value, kind):
        return value
    if key not in holder:
        raise Malformed(f"{key} is missing; it must be {_NAMES[kind]}", key)
    raise Malformed(f"{key} must be {_NAMES[kind]}, not {kind_of(value)}", key)


def optional(holder: Json, key: str, kind: type[T]) -> T | None:
    return None if holder.get(key) is None else required(holder, key, kind)


def path_at(holder: Json, key: str, parse: Callable[[str], Path] = parse_pointer) -> Path:
    try:
        return parse(required(holder, key, str))
    except ValueError as error:
        raise Malformed(str(error), key) from None


def too_deep(limits: Limits) -> Refused:
    return Refused(f"nested more than {limits.depth} levels deep (max-depth)")


def check_data(value: object, above: int, limits: Limits, *where: object) -> None:
    """Refuse what is not JSON, or is too deep once it hangs `above` levels below the root."""
    level: list[Any] = [value]
    for _ in range(above, limits.depth + 1):
        below: list[Any] = []
        for each in level:
            kind = type(each)
            if kind is str or kind is int or kind is bool or each is None:
                continue
            if isinstance(each, dict):
                below += each.values()
            elif isinstance(each, list):
                below += each
            elif not isinstance(each, str | int | float):
                raise Refused(f"{kind_of(each)} is not JSON", *where)
            elif isinstance(each, float) and not isfinite(each):
                raise Refused(f"{each} is not a JSON number", *where)
        if not below:
            return
        level = below
    raise too_deep(limits).under(*where)


def escape_key(key: str) -> str:
    return "@" + key if key[:1] == "@" else key


def literal(value: Any) -> Any:
    """Plain data, written so that no part of it reads as a binding or a call."""
    if isinstance(value, dict):
        return {escape_key(key): literal(each) for key, each in value.items()}
    if isinstance(value, list):
        return [literal(each) for each in value]
    return value


def theme_of(theme: object) -> Json:
    if not isinstance(theme, dict):
        return {}
    names = ("primaryColor", "font", "iconUrl", "agentDisplayName")
    return {name: theme[name] for name in names if isinstance(theme.get(name), str)}


def components_of(
    body: Json, limits: Limits, number: int, read: Callable[[str, Json], tuple[str, Json, str | None]]
) -> list[Component]:
    """Decode `components` with `read`, which gives an entry's type, properties and catalog."""
    entries = required(body, "components", list)
    if len(entries) > limits.components:
        raise Refused(f"more than {limits.components} components (max-components)", "components")
    components = []
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict):
            raise Refused(f"a component must be an object, not {kind_of(entry)}", "components", index)
        id_ = entry.get("id")
        if not isinstance(id_, str) or not id_:
            raise Refused("a component needs an id, as a string", "components", index, "id")
        try:
            type_, props, catalog = read(id_, entry)
            if not type_:
                raise Malformed("the component's type is empty", "component")
        except Refused as error:
            raise error.under("components", index) from None
        except Malformed as error:
            type_, props, catalog = "", {"cause": error.cause, "pointer": error.pointer}, None
        components.append(Component(id_, type_, props, index, catalog, number))
    return components
