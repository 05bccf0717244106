"""v0.8 messages, decoded into the newest vocabulary."""

import re
from copy import deepcopy
from functools import lru_cache
from typing import Any

import msgspec

from .changes import BASIC_CATALOG, Change, Json, OpenSurface, Path, SetComponents, SetData, ShowRoot
from .limits import Limits
from .pointers import allowed, format_pointer
from .shapes import (
    Malformed,
    check_data,
    components_of,
    escape_key,
    kind_of,
    literal,
    optional,
    path_at,
    required,
    theme_of,
    too_deep,
)
from .versions import canonical_catalog

_FLEX = {"distribution": "justify", "alignment": "align"}
RENAMED = {
    "Text": {"usageHint": "variant"},
    "Image": {"usageHint": "variant", "altText": "description"},
    "Row": _FLEX,
    "Column": _FLEX,
    "List": {"alignment": "align"},
    "Tabs": {"tabItems": "tabs"},
    "Modal": {"entryPointChild": "trigger", "contentChild": "content"},
    "TextField": {"text": "value", "textFieldType": "variant"},
    "MultipleChoice": {"selections": "value", "variant": "displayStyle"},
    "Slider": {"minValue": "min", "maxValue": "max"},
}
_LITERALS = ("literalString", "literalNumber", "literalBoolean", "literalArray", "literalObject", "literal")
_BOUND_KEYS = frozenset({"path", *_LITERALS})
_SEPARATOR = re.compile(r"[./]|\[([0-9]+)\]")


def decode_v0_8(kind: str, body: Json, surface: str, limits: Limits, number: int) -> list[Change]:
    if kind == "beginRendering":
        catalog = canonical_catalog(optional(body, "catalogId", str) or BASIC_CATALOG)
        opened = OpenSurface(surface, "v0.8", catalog, theme_of(body.get("styles")))
        return [opened, ShowRoot(surface, required(body, "root", str))]
    implied = OpenSurface(surface, "v0.8", BASIC_CATALOG, if_missing=True)
    if kind == "surfaceUpdate":
        reader = _ComponentReader(surface, limits)
        components = components_of(body, limits, number, reader.read)
        return [implied, SetComponents(surface, components), *reader.seeds]
    path = path_at(body, "path", _split) if body.get("path") is not None else ()
    value = body.get("contents")
    if not isinstance(value, dict):
        value = _entries(body, "contents", len(path), limits)
    check_data(value, len(path), limits, "contents")
    return [implied, SetData(surface, path, value, through_scalars=True)]


def _split(text: str) -> Path:
    """v0.8 paths have no escapes, and may be written `a.b[0].c`."""
    return _split_short(text) if len(text) <= 200 else _split_any(text)


def _split_any(text: str) -> Path:
    return allowed(tuple(filter(None, _SEPARATOR.split(text))))


_split_short = lru_cache(maxsize=4096)(_split_any)


def _entries(holder: Json, name: str, depth: int, limits: Limits) -> Any:
    """The value of a list of `{key, value…}` entries."""
    entries = required(holder, name, list)
    if depth > limits.depth:
        raise too_deep(limits).under(name)
    result: Json = {}
    for index, entry in enumerate(entries):
        try:
            if not isinstance(entry, dict):
                raise Malformed(f"an entry must be an object with a key, not {kind_of(entry)}")
            path = path_at(entry, "key", _split)
            value = _entry_value(entry, depth, limits)
            if path:
                _put(result, path, value)
            elif len(entries) == 1:
                return value
            else:
                raise Malformed('the key "." names the path itself, so it must be the only entry', "key")
        except Malformed as error:
            raise error.under(name, index) from None
    return result


def _entry_value(entry: Json, depth: int, limits: Limits) -> Any:
    for name, value in entry.items():
        if value is None or not name.startswith("value"):
            continue
        if name == "valueMap" and isinstance(value, list):
            return _entries(entry, name, depth + 1, limits)
        if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
            try:
                return msgspec.json.decode(value)
            except (msgspec.DecodeError, RecursionError):
                return value
        # A later entry may write into an object, and the message must stay as it came.
        return deepcopy(value) if isinstance(value, dict | list) else value
    return None


def _put(target: Json, path: Path, value: Any) -> None:
    for segment in path[:-1]:
        inner = target.get(segment)
        if isinstance(inner, list):
            inner = {str(index): each for index, each in enumerate(inner)}
        elif not isinstance(inner, dict):
            inner = {}
        target[segment] = inner
        target = inner
    target[path[-1]] = value


class _ComponentReader:
    def __init__(self, surface: str, limits: Limits) -> None:
        self.surface = surface
        self.limits = limits
        self.seeds: list[SetData] = []
        self.found: list[tuple[Path, Any]] = []

    def read(self, id_: str, entry: Json) -> tuple[str, Json, None]:
        wrapper = entry.get("component")
        if not isinstance(wrapper, dict) or len(wrapper) != 1:
            raise Malformed('in v0.8, component must hold exactly one type, as {"Text": {...}}', "component")
        (type_,) = wrapper
        self.found.clear()
        try:
            written = required(wrapper, type_, dict)
        except Malformed as error:
            raise error.under("component") from None
        renamed = RENAMED.get(type_, {})
        props = {}
        for name, value in written.items():
            if isinstance(value, dict | list | float):
                try:
                    check_data(value, 0, self.limits)
                    value = self.value(value, name)
                except Malformed as error:
                    raise error.under("component", type_, name) from None
            if value is not None:
                props[renamed.get(name) or escape_key(name)] = value
        if entry.get("weight") is not None:
            check_data(entry["weight"], 0, self.limits, "weight")
            props["weight"] = literal(entry["weight"])
        if type_ == "Button" and "action" in props and not _is_action(written["action"], "action"):
            raise Malformed("an action must be an object with a name", "component", type_, "action")
        for path, value in self.found:
            self.seeds.append(SetData(self.surface, path, value, through_scalars=True, seed_of=id_))
        return _modernise(type_, props), props, None

    def value(self, value: Any, name: str = "") -> Any:
        if isinstance(value, list):
            return [self.value(each) for each in value]
        if not isinstance(value, dict) or not value:
            return value
        if value.keys() <= _BOUND_KEYS:
            return self.bound(value)
        if value.keys() <= {"explicitList", "template"}:
            if isinstance(value.get("template"), dict):
                return _template(value["template"])
            if "explicitList" in value:
                return literal(required(value, "explicitList", list))
        if _is_action(value, name):
            return self.action(value)
        return {escape_key(key): self.value(each, key) for key, each in value.items()}

    def bound(self, value: Json) -> Any:
        given = next((value[name] for name in _LITERALS if value.get(name) is not None), None)
        if value.get("path") is None or (value["path"] == "" and given is not None):
            return literal(given)
        path = path_at(value, "path", _split)
        if given is not None and path:
            check_data(given, len(path), self.limits)
            self.found.append((path, given))
        return _scoped("@path", path, value["path"])

    def action(self, value: Json) -> Json:
        event: Json = {"name": value["name"]}
        if context := context_of(value):
            event["context"] = {escape_key(key): self.value(each) for key, each in context.items()}
        return {"event": event}


def context_of(action: Json) -> Json:
    """An action's context as an object, whether or not it was written as `[{key, value}]`."""
    context = action.get("context")
    if not isinstance(context, list):
        return optional(action, "context", dict) or {}
    for index, entry in enumerate(context):
        if not isinstance(entry, dict) or not isinstance(entry.get("key"), str):
            raise Malformed("a context entry must be an object with a key and a value", "context", index)
    return {entry["key"]: entry.get("value") for entry in context}


def _is_action(value: object, name: str) -> bool:
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        return False
    if name == "action":
        return True
    named_so = name.endswith("Action") or (name.startswith("on") and name[2:3].isupper())
    return value.keys() <= {"name", "context"} and (named_so or isinstance(value.get("context"), list))


def _scoped(key: str, path: Path, written: str) -> Json:
    """In a v0.8 template, a leading slash still means the item."""
    binding: Json = {key: format_pointer(path)[1:]}
    if path and written.startswith("/"):
        binding["@orRoot"] = True
    return binding


def _template(template: Json) -> Json:
    try:
        path = path_at(template, "dataBinding", _split)
        component = required(template, "componentId", str)
    except Malformed as error:
        raise error.under("template") from None
    return {"componentId": component, **_scoped("path", path, template["dataBinding"]), "@maps": True}


def _modernise(type_: str, props: Json) -> str:
    """Rewrite the properties that changed by more than their name, and give the type's present name."""
    if type_ == "Button" and props.pop("primary", None) is True:
        props["variant"] = "primary"
    elif type_ == "Image" and props.get("fit") == "scale-down":
        props["fit"] = "scaleDown"
    elif type_ == "MultipleChoice":
        single = props.get("maxAllowedSelections") == 1
        props["variant"] = "mutuallyExclusive" if single else "multipleSelection"
        return "ChoicePicker"
    return type_
