"""A catalog's whole schema in the official format of any version, for an agent."""

from typing import Any

from a2ui_gateway.protocol.changes import BASIC_CATALOG, Json
from a2ui_gateway.protocol.v0_8 import RENAMED
from a2ui_gateway.protocol.versions import BASIC_IDS
from a2ui_gateway.rendering import vocabulary
from a2ui_gateway.rendering.catalogs import V0_8_NAMES, Catalog
from a2ui_gateway.rendering.schema import own_properties

VERSIONS = tuple(BASIC_IDS)
STRING = {"type": "string"}
COMMON = {"child": "ComponentId", "children": "ChildList", "action": "Action", "binding": "DataBinding"}
DYNAMIC = {"string": "String", "number": "Number", "integer": "Number", "boolean": "Boolean", "": "Value"}
NOTES = ("description", "default")


def publish(catalog: Catalog, basic: Catalog, version: str) -> Json:
    """With the basic components and functions, since a surface has one catalog."""
    definitions = {
        kind: _basic(kind, plain, version)
        for kind, plain in (basic.definitions | catalog.definitions).items()
        if kind in basic.definitions
    }
    definitions |= {kind: plain for kind, plain in catalog.definitions.items() if kind not in definitions}
    id = BASIC_IDS[version][0] if catalog.id == BASIC_CATALOG else catalog.id
    if version == "v0.8":
        old_names = {new: old for old, new in V0_8_NAMES.items()}
        components = {
            old_names.get(kind, kind): _write(_body(plain), version) for kind, plain in definitions.items()
        }
        return {"catalogId": id, "components": components, "styles": vocabulary.STYLES}

    components = {kind: _component(kind, plain, version) for kind, plain in definitions.items()}
    signatures = vocabulary.FUNCTIONS | catalog.signatures
    functions = {name: _function(name, signature, version) for name, signature in signatures.items()}
    shared = {
        "anyComponent": {"oneOf": [{"$ref": f"#/components/{kind}"} for kind in components]},
        "anyFunction": {"oneOf": [{"$ref": f"#/functions/{name}"} for name in functions]},
    }
    about = _only({} if catalog is basic else catalog.schema, "title", "description", "instructions")
    if version == "v0.9":
        shared["theme"] = {"type": "object", "properties": vocabulary.THEME}  # type: ignore[dict-item]
    else:
        about["protocolVersion"] = "1.0"
    return {"catalogId": id, **about, "components": components, "functions": functions, "$defs": shared}


def _only(schema: Json, *keys: str) -> Json:
    return {key: schema[key] for key in keys if key in schema}


def _common(name: str) -> Json:
    return {"$ref": f"common_types.json#/$defs/{name}"}


def _object(properties: Json, *required: str) -> Json:
    closed = {"type": "object", "properties": properties, "additionalProperties": False}
    return closed | ({"required": list(required)} if required else {})


def _basic(kind: str, plain: Json, version: str) -> Json:
    """A basic component as `version` has it."""
    lacks = vocabulary.LACKS[version].get(kind, "").split()
    properties = {name: dict(each) for name, each in plain["properties"].items() if name not in lacks}
    for name, each in properties.items():
        if "enum" in each:
            each["enum"] = [value for value in each["enum"] if f"{name}={value}" not in lacks]
    if kind in vocabulary.CHECKABLE:
        properties["checks"] = {}
    if kind == "Icon":
        names = f"{vocabulary.V0_8_ICONS} {vocabulary.LATER_ICONS * (version != 'v0.8')}".split()
        named, drawn = STRING | {"enum": names}, _object({"svgPath": STRING | {"bound": True}}, "svgPath")
        properties["name"] = (named if version == "v0.8" else {"choices": [named, drawn]}) | {"bound": True}
    required = plain.get("required", [])
    if version == "v0.8":
        if kind == "Button":
            properties["primary"] = {"type": "boolean"}
        if kind == "Image":
            fits = properties["fit"]["enum"]
            properties["fit"]["enum"] = [each.replace("scaleDown", "scale-down") for each in fits]
        renamed = RENAMED.get("MultipleChoice" if kind == "ChoicePicker" else kind, {})
        old = {new: name for name, new in renamed.items()}
        properties = {old.get(name, name): each for name, each in properties.items()}
        required = [old.get(name, name) for name in required]
    return (
        {"description": vocabulary.COMPONENTS[kind]}
        | plain
        | {"properties": properties, "required": required}
    )


def _body(plain: Json) -> Json:
    properties = own_properties(plain)
    required = (name for name in plain.get("required", ()) if name in properties)
    return _only(plain, "description") | _object(properties, *required)


def _component(kind: str, plain: Json, version: str) -> Json:
    body = _write(_body(plain), version)
    properties = {"component": {"const": kind}, **body["properties"], "weight": {"type": "number"}}
    own = {"type": "object", "properties": properties, "required": ["component", *body.get("required", ())]}
    checks = [_common("Checkable")] * bool({"checks", "@checks"} & plain.get("properties", {}).keys())
    if version == "v0.9":
        parts = {"allOf": [_common("ComponentCommon"), *checks, own], "unevaluatedProperties": False}
        return {"type": "object", **_only(plain, "description"), **parts}
    notes = _only(plain, "description", "allowedParents", "allowedChildren")
    return {"type": "object", **notes, **({"allOf": [*checks, own]} if checks else own)}


def _function(name: str, signature: Json, version: str) -> Json:
    returns, args = signature["returnType"], _write({"type": "object"} | signature["args"], version)
    if version == "v1.0":
        own = {"properties": {"@call": {"const": name}, "args": args}, "required": ["@call", "args"]}
        return {"type": "object", **_only(signature, "description", "returnType", "allowedCallers"), **own}
    returns = "boolean" if returns == "validationResult" else returns
    properties = {"call": {"const": name}, "args": args, "returnType": {"const": returns}}
    return _only(signature, "description") | _object(properties, "call", "args")


def _write(plain: Json, version: str) -> Json:
    """A plain schema in a version's own terms."""
    kind, notes = plain.get("type", ""), _only(plain, *NOTES)
    if kind in COMMON:
        return (_v0_8_common(kind) if version == "v0.8" else _common(COMMON[kind])) | notes
    literal: dict[str, Any] = {key: each for key, each in plain.items() if key not in ("bound", "choices")}
    if "properties" in plain:
        literal["properties"] = {name: _write(each, version) for name, each in plain["properties"].items()}
    if "items" in plain:
        literal["items"] = _write(plain["items"], version)
    if "choices" in plain:
        literal["anyOf"] = [_write(each, version) for each in plain["choices"]]
    if not plain.get("bound"):
        return literal
    literal = {key: each for key, each in literal.items() if key not in NOTES}
    if version == "v0.8":
        kinds = ["number" if kind == "integer" else kind] if kind else ["string", "number", "boolean"]
        literals = {f"literal{each.title()}": {"type": each} | literal for each in kinds}
        return _object(literals | {"path": STRING}) | _only(plain, "description")
    if literal == {"type": "array", "items": STRING}:
        return _common("DynamicStringList") | notes
    if kind in DYNAMIC and literal.keys() <= {"type"}:
        return _common(f"Dynamic{DYNAMIC[kind]}") | notes
    return {"anyOf": [literal, _common("DataBinding")]} | notes


def _v0_8_common(kind: str) -> Json:
    if kind == "children":
        template = _object({"componentId": STRING, "dataBinding": STRING}, "componentId", "dataBinding")
        return _object({"explicitList": {"type": "array", "items": STRING}, "template": template})
    if kind == "action":
        entry = _object({"key": STRING, "value": _write({"bound": True}, "v0.8")}, "key", "value")
        return _object({"name": STRING, "context": {"type": "array", "items": entry}}, "name")
    return (
        _object({"path": STRING}, "path") if kind == "binding" else STRING | {"description": "A child's id."}
    )
