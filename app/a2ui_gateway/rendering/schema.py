"""A component's properties, read from its JSON Schema in a catalog of any version."""

from collections.abc import Callable
from math import inf
from typing import Any, Literal

from msgspec import Struct

from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.problems import unknown

Kind = Literal["text", "url", "number", "boolean", "any", "list", "object", "child", "children", "action"]


class Prop(Struct):
    kind: Kind
    required: bool = False
    default: Any = None
    enum: tuple[str, ...] = ()
    item: "Prop | None" = None
    fields: dict[str, "Prop"] = {}
    low: float = -inf
    high: float = inf


class SchemaError(Exception):
    """The arguments are a text to find in the file, and the cause."""


COMMON_TYPES: dict[str, Json] = {
    "DynamicString": {"type": "string", "bound": True},
    "DynamicNumber": {"type": "number", "bound": True},
    "DynamicBoolean": {"type": "boolean", "bound": True},
    "DynamicStringList": {"type": "array", "items": {"type": "string"}, "bound": True},
    "DynamicValue": {"bound": True},
    "ComponentId": {"type": "child"},
    "Child": {"type": "child"},
    "ChildList": {"type": "children"},
    "Action": {"type": "action"},
    "DataBinding": {"type": "binding"},
    "FunctionCall": {"type": "binding"},
    "Checkable": {"properties": {"checks": {}}},
    **{name: {} for name in ("ComponentCommon", "AccessibilityAttributes", "CheckRule", "Extensions")},
}
KINDS: dict[str, Kind] = {
    "string": "text",
    "number": "number",
    "integer": "number",
    "boolean": "boolean",
    "child": "child",
    "children": "children",
    "action": "action",
}
TYPES = [*KINDS, "array", "object", "null", "binding"]
EVERY_COMPONENT = {"id", "component", "weight", "checks", "accessibility", "metadata", "catalogId"}
STRUCTURE = {"$ref", "allOf", "oneOf", "anyOf", "additionalProperties", "unevaluatedProperties"}


class Resolver:
    """Rewrites a schema of any version as a plain one.

    That has no $ref or allOf. `bound` marks a value that may be a binding, and there are four more types:
    child, children, action and binding.
    """

    def __init__(self, catalog: Json, known: Json, read: Callable[[str], Json]) -> None:
        """`known` has the shipped components' plain schemas, and `read` gives a neighbouring file."""
        self._documents = [catalog]
        self._known = known
        self._read = read
        self._trail: list[str] = []

    def plain(self, schema: Any, name: str = "") -> Json:
        if isinstance(schema, bool):
            return {}
        if not isinstance(schema, dict):
            raise SchemaError(name, f'{name} must be a JSON Schema, such as {{"type": "string"}}')
        parts = [self.plain(part, name) for part in _typed(schema, "allOf", list)]
        if "$ref" in schema:
            parts.append(self._follow(_typed(schema, "$ref", str), name))
        if choices := _typed(schema, "oneOf", list) or _typed(schema, "anyOf", list):
            parts.append(_choice([self._value(choice, name) for choice in choices]))
        own = {key: value for key, value in schema.items() if key not in STRUCTURE}
        if properties := _typed(schema, "properties", dict):
            own["properties"] = {key: self._value(each, key) for key, each in properties.items()}
        if "items" in schema:
            own["items"] = self._value(schema["items"], "")
        if "type" in schema:
            own["type"] = _one_type(schema["type"])
        _typed(schema, "required", list), _typed(schema, "enum", list)
        merged: Json = {}
        for part in [*parts, own]:
            fields = merged.get("properties", {}) | part.get("properties", {})
            required = [*dict.fromkeys([*merged.get("required", []), *part.get("required", [])])]
            merged |= part | {"properties": fields, "required": required}
        return {key: value for key, value in merged.items() if value not in ({}, [], None)}

    def _value(self, schema: Any, name: str) -> Json:
        return _from_v0_8(self.plain(schema, name), name)

    def _follow(self, ref: str, name: str) -> Json:
        document, _, pointer = ref.partition("#")
        keys = [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]
        last = keys[-1] if keys else ""
        if document.endswith("common_types.json"):
            if last not in COMMON_TYPES:
                raise SchemaError(ref, unknown("common type", last, COMMON_TYPES))
            return COMMON_TYPES[last]
        if ref in self._trail:
            return {}  # it refers to itself, so the inner values pass as they are
        ours = document in ("", "catalog.json", self._documents[0].get("$id"))
        if keys[:1] == ["components"] and last in self._known and not ours:
            return dict(self._known[last])
        root = (self._documents[0 if document else -1]) if ours else self._read(document)
        target: Any = root
        for key in keys:
            target = target.get(key) if isinstance(target, dict) else None
        if last in COMMON_TYPES and (target is None or last.startswith(("Dynamic", "Child", "ComponentId"))):
            return COMMON_TYPES[last]
        if target is None and last in root.get("components", {}):
            return {}  # an official sample names its components so
        if target is None:
            raise SchemaError(ref, f"{ref} leads nowhere")
        self._trail.append(ref)
        self._documents.append(root)
        found = self.plain(target, name)
        del self._trail[-1], self._documents[-1]
        return found


def _typed(schema: Json, key: str, kind: type) -> Any:
    if not isinstance(value := schema.get(key, kind()), kind):
        wanted = {"list": "a list", "dict": "an object", "str": "a string"}[kind.__name__]
        raise SchemaError(key, f"{key} must be {wanted}")
    return value


def _one_type(written: Any) -> str | None:
    types = [each for each in (written if isinstance(written, list) else [written]) if each != "null"]
    for each in types:
        if each not in TYPES:
            raise SchemaError(str(each), unknown("type", str(each), TYPES))
    return str(types[0]) if len(types) == 1 else None


def _choice(choices: list[Json]) -> Json:
    literals = [each for each in choices if each.get("type") != "binding" and each.keys() - {"required"}]
    bound = {"bound": True} if any(e.get("type") == "binding" or e.get("bound") for e in choices) else {}
    if len(literals) > 1 and all(isinstance(each.get("const"), str) for each in literals):
        return {"type": "string", "enum": [each["const"] for each in literals]} | bound
    if len(literals) > 1:
        return {"choices": literals} | bound
    return literals[0] | bound if literals else {"type": "binding"} if bound else {}


def _from_v0_8(schema: Json, name: str) -> Json:
    """v0.8 has no common types, so they are known by their shapes and names."""
    properties, notes = schema.get("properties", {}), {k: v for k, v in schema.items() if k == "description"}
    literals = [each for key, each in properties.items() if key.startswith("literal")]
    if properties and len(literals) + ("path" in properties) == len(properties):
        return (literals[0] | {"bound": True} if literals else {"type": "binding"}) | notes
    lists = properties and properties.keys() <= {"explicitList", "template"}
    if lists or (name == "children" and schema.get("items", {}).get("type") in ("string", "child")):
        return {"type": "children"} | notes
    if properties.keys() == {"name", "context"} or (name == "action" and properties.keys() == {"name"}):
        return {"type": "action"} | notes
    if properties.keys() in ({"event"}, {"functionCall"}) or (
        [each.get("type") for each in schema.get("choices", ())] == ["action", "action"]
    ):
        return {"type": "action"} | notes
    names_a_child = name == "child" or name.endswith("Child")
    if names_a_child and schema.get("type") == "string" and not schema.keys() & {"bound", "enum"}:
        return {"type": "child"} | notes
    return schema


def own_properties(plain: Json) -> Json:
    properties = plain.get("properties", {})
    return {name: each for name, each in properties.items() if name.removeprefix("@") not in EVERY_COMPONENT}


def component_props(plain: Json, strict: bool = False) -> dict[str, Prop]:
    """With `strict`, a list's item that should be an object and is not breaks the component."""
    return _fields(plain | {"properties": own_properties(plain)}, strict)


def _fields(schema: Json, strict: bool) -> dict[str, Prop]:
    fields = {name: _prop(name, each, strict) for name, each in schema["properties"].items()}
    for name, prop in fields.items():
        prop.required = name in schema.get("required", ())
    return fields


def _prop(name: str, schema: Json, strict: bool) -> Prop:
    if schema.get("type") == "array":
        item = _prop(name.removesuffix("s"), schema.get("items", {}), strict)
        item.required = strict and item.kind == "object"
        return Prop("list", default=schema.get("default"), item=item)
    if "properties" in schema:
        return Prop("object", default=schema.get("default"), fields=_fields(schema, strict))
    enum = tuple(each for each in schema.get("enum", []) if isinstance(each, str))
    kind = KINDS.get(str(schema.get("type")), "text" if enum else "any")
    if kind == "text" and (schema.get("format") == "uri" or name.lower().endswith(("url", "src", "href"))):
        kind = "url"
    low, high = (
        n if isinstance(n := schema.get(key), int | float) else otherwise
        for key, otherwise in (("minimum", -inf), ("maximum", inf))
    )
    return Prop(kind, default=schema.get("default"), enum=enum, low=low, high=high)
