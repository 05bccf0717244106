"""A surface as the few messages that make it, in the version in which it came."""

from collections.abc import Iterable
from typing import Any

from msgspec.json import encode

from .changes import BASIC_CATALOG, Component, Json, OpenSurface
from .v0_8 import RENAMED
from .versions import BASIC_IDS, V1_0

_LITERALS = {str: "literalString", bool: "literalBoolean", list: "literalArray"}
_BOUND_IN_V0_8 = {"text", "url", "label", "value", "name", "title", "description"}


def surface_messages(
    opened: OpenSurface, root: str | None, components: Iterable[Component], data: Any
) -> list[Json]:
    name, dialect = {"surfaceId": opened.surface}, opened.dialect
    if dialect == "v0.8":
        shown = {"root": root, "styles": opened.theme, "catalogId": _catalog(opened.catalog, "v0.8")}
        # v0.8 has no lists and splits keys at dots, but reads a string of JSON as it is.
        contents = [{"key": ".", "valueString": encode(data).decode()}]
        return [
            {"surfaceUpdate": name | {"components": list(map(_v0_8_component, components))}},
            {"dataModelUpdate": name | {"path": "/", "contents": contents}},
            *([{"beginRendering": name | _given(shown)}] if root else []),
        ]
    prefixed = dialect in V1_0
    settings = {
        "catalogId": _catalog(opened.catalog, "v1.0" if prefixed else "v0.9"),
        "theme": opened.theme,
        "sendDataModel": opened.send_data_model,
    }
    entries = [
        _given({"id": each.id, "component": each.type, "catalogId": each.catalog})
        | ((each.props if prefixed else _unprefixed(each.props)) if each.type else {})
        for each in components
    ]
    return [
        {"version": dialect, "createSurface": name | _given(settings)},
        {"version": dialect, "updateComponents": name | {"components": entries}},
        {"version": dialect, "updateDataModel": name | {"path": "/", "value": data}},
    ]


def _given(values: Json) -> Json:
    return {key: value for key, value in values.items() if value}


def _catalog(catalog: str | None, version: str) -> str | None:
    return BASIC_IDS[version][0] if catalog == BASIC_CATALOG else catalog


def _unprefixed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.removeprefix("@"): _unprefixed(each) for key, each in value.items()}
    return list(map(_unprefixed, value)) if isinstance(value, list) else value


def _v0_8_component(component: Component) -> Json:
    kind, props = component.type, dict(component.props)
    if not kind:
        return {"id": component.id}
    if kind == "ChoicePicker":
        kind = "MultipleChoice"
        if props.pop("variant", None) == "mutuallyExclusive":
            props["maxAllowedSelections"] = 1
    elif kind == "Button" and props.get("variant") == "primary":
        props["primary"] = bool(props.pop("variant"))
    weight = _given({"weight": props.pop("weight", None)})
    names = {new: old for old, new in RENAMED.get(kind, {}).items()}
    written = {
        names.get(key, key.removeprefix("@")): {"explicitList": value}
        if key == "children" and isinstance(value, list)
        else _v0_8_value(value, key in _BOUND_IN_V0_8)
        for key, value in props.items()
    }
    return {"id": component.id, **weight, "component": {kind: written}}


def _v0_8_value(value: Any, bound: bool) -> Any:
    if not isinstance(value, dict):
        if bound and value is not None:
            return {_LITERALS.get(type(value), "literalNumber"): _unprefixed(value)}
        return [_v0_8_value(each, False) for each in value] if isinstance(value, list) else value
    slash = "/" * bool(value.get("@orRoot"))
    if "@path" in value:
        return {"path": slash + value["@path"] or "."}
    if "@maps" in value:
        return {
            "template": {"componentId": value["componentId"], "dataBinding": slash + value["path"] or "."}
        }
    if isinstance(event := value.get("event"), dict) and "name" in event:
        pairs = event.get("context", {}).items()
        context = [{"key": key.removeprefix("@"), "value": _v0_8_value(each, True)} for key, each in pairs]
        return {"name": event["name"], "context": context}
    return {
        key.removeprefix("@"): _v0_8_value(each, key in ("title", "label")) for key, each in value.items()
    }
