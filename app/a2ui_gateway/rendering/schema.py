"""A component's properties, read from its JSON Schema in a catalog of any version."""

from typing import Any, Literal

from msgspec import Struct

from a2ui_gateway.protocol.changes import Json

Kind = Literal["text", "url", "number", "boolean", "any", "list", "object", "child", "children", "action"]


class Prop(Struct):
    kind: Kind
    required: bool = False
    default: Any = None
    enum: tuple[str, ...] = ()
    item: "Prop | None" = None
    fields: dict[str, "Prop"] = {}


COMMON_TYPES: dict[str, Json] = {
    "DynamicString": {"type": "string"},
    "DynamicNumber": {"type": "number"},
    "DynamicBoolean": {"type": "boolean"},
    "DynamicStringList": {"type": "array", "items": {"type": "string"}},
    "ComponentId": {"type": "child"},
    "Child": {"type": "child"},
    "ChildList": {"type": "children"},
    "Action": {"type": "action"},
    "DataBinding": {"type": "dynamic"},
    "FunctionCall": {"type": "dynamic"},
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
EVERY_COMPONENT = {"id", "component", "weight", "checks", "accessibility", "metadata", "catalogId"}
DEEPEST = 8
"""A schema may refer to itself; below this depth its values pass as they are."""


def component_props(schema: Json, catalog: Json) -> dict[str, Prop]:
    """Raises LookupError for a $ref that leads nowhere."""
    fields = _fields(_flatten(schema, catalog, 0), catalog, 0)
    return {name: prop for name, prop in fields.items() if name.removeprefix("@") not in EVERY_COMPONENT}


def _flatten(schema: Any, catalog: Json, depth: int) -> Json:
    """One schema in place of $ref, allOf, and a choice between a literal and a binding."""
    if not isinstance(schema, dict) or depth > DEEPEST:
        return {}
    parts = [_flatten(part, catalog, depth + 1) for part in schema.get("allOf", [])]
    if "$ref" in schema:
        parts.append(_flatten(_follow(schema["$ref"], catalog), catalog, depth + 1))
    choices = [
        _flatten(choice, catalog, depth + 1) for choice in schema.get("oneOf") or schema.get("anyOf", [])
    ]
    literals = [choice for choice in choices if choice.get("type") != "dynamic"]
    if len(literals) == 1:
        parts += literals
    merged: Json = {"properties": {}, "required": []}
    for part in [*parts, schema]:
        merged |= part | {
            "properties": merged["properties"] | part.get("properties", {}),
            "required": [*merged["required"], *part.get("required", [])],
        }
    return merged


def _follow(ref: str, catalog: Json) -> Any:
    document, _, pointer = ref.partition("#")
    *folders, name = pointer.split("/")
    if document or name in COMMON_TYPES:
        return COMMON_TYPES.get(name, {})
    target = catalog
    for key in [*folders[1:], name]:
        if key not in target:
            raise LookupError(ref)
        target = target[key]
    return target


def _fields(schema: Json, catalog: Json, depth: int) -> dict[str, Prop]:
    fields = {name: _prop(name, each, catalog, depth + 1) for name, each in schema["properties"].items()}
    for name, prop in fields.items():
        prop.required = name in schema["required"]
    return fields


def _prop(name: str, source: Any, catalog: Json, depth: int) -> Prop:
    schema = _flatten(source, catalog, 0) if depth <= DEEPEST else {}
    properties = schema.get("properties", {})
    if literal := next((each for key, each in properties.items() if key.startswith("literal")), None):
        return _prop(name, literal, catalog, depth)
    if "explicitList" in properties or "template" in properties:
        return Prop("children")
    if properties.keys() == {"name", "context"}:
        return Prop("action")
    if schema.get("type") == "array":
        return Prop("list", item=_prop("", schema.get("items"), catalog, depth + 1))
    if properties:
        return Prop("object", fields=_fields(schema, catalog, depth))
    kind = KINDS.get(str(schema.get("type")), "any")
    if kind == "text" and (name == "child" or name.endswith("Child")):
        kind = "child"
    elif kind == "text" and (schema.get("format") == "uri" or name.lower().endswith(("url", "src", "href"))):
        kind = "url"
    enum = tuple(each for each in schema.get("enum", []) if isinstance(each, str))
    return Prop(kind, default=schema.get("default"), enum=enum)
