"""How A2UI is announced and labelled inside A2A."""

from collections.abc import Sequence
from typing import Any

import msgspec

from .changes import Json
from .versions import BASIC_IDS, KINDS, dialect_of

EXTENSIONS = tuple(
    f"https://a2ui.org/a2a-extension/a2ui/{version}" for version in ("v0.8", "v0.9", "v0.9.1", "v1.0")
)
MIME_TYPES = ("application/json+a2ui", "application/a2ui+json")

_V1_0_KEYS = frozenset(
    {"$schema", "$id", "$defs", "protocolVersion", "title", "description", "catalogId", "metadata"}
    | {"instructions", "components", "functions"}
)


def mime_type(message: Json) -> str:
    return MIME_TYPES[0] if dialect_of(message) in (None, "v0.8", "v0.9") else MIME_TYPES[1]


def is_a2ui(value: object) -> bool:
    """Whether `value` is one message from an agent."""
    return isinstance(value, dict) and not value.keys().isdisjoint(KINDS)


def capabilities(catalog_ids: Sequence[str], inline: Sequence[Json]) -> Json:
    """Metadata for every message. Agents differ on where they look, so it is said in each place."""

    def entry(version: str, basic: Sequence[str]) -> Json:
        # An agent takes the first id that it knows, and a custom catalog is the richer one.
        custom = [each for each in catalog_ids if each not in every_basic]
        result: Json = {"supportedCatalogIds": list(dict.fromkeys([*custom, *basic]))}
        if catalogs := [_INLINE[version](each) for each in inline if catalog_version(each) == version]:
            result["inlineCatalogs"] = catalogs
        return result

    every_basic = [each for ids in BASIC_IDS.values() for each in ids]
    keyed = {version: entry(version, ids) for version, ids in BASIC_IDS.items()}
    newest = {"v1.0": keyed["v1.0"], "1.0": keyed["v1.0"]}
    return {
        "a2uiClientCapabilities": entry("v0.8", every_basic) | keyed | newest,
        "a2uiRendererCapabilities": newest,
    }


def catalog_version(catalog: Json) -> str:
    """Only v1.0 states its version. Before v0.9, a component's schema did not name its own type."""
    text = msgspec.json.encode(catalog)
    stated = str(catalog.get("protocolVersion", "")).removeprefix("v")
    if stated:
        return "v1.0" if stated >= "1" else "v0.9" if stated >= "0.9" else "v0.8"
    if b"/v1_0/" in text or b'"@call"' in text:
        return "v1.0"
    if "functions" in catalog or b'"component":{"const"' in text or b"common_types.json" in text:
        return "v0.9"
    return "v0.8"


def _inline_v0_8(catalog: Json) -> Json:
    return {"components": {}, "styles": {}} | catalog


def _inline_v0_9(catalog: Json) -> Json:
    """The inline form has no `$defs`, and lists its functions."""
    definitions = catalog.get("$defs", {})
    result = {
        "catalogId": catalog["catalogId"],
        "components": _expanded(catalog.get("components", {}), definitions),
    }
    functions = _expanded(catalog.get("functions", []), definitions)
    if isinstance(functions, dict):
        functions = [_listed_function(name, schema) for name, schema in functions.items()]
    if functions:
        result["functions"] = functions
    if theme := catalog.get("theme") or definitions.get("theme", {}).get("properties"):
        result["theme"] = theme
    return result


def _listed_function(name: str, schema: Json) -> Json:
    properties = schema.get("properties", {})
    return {
        "name": name,
        "description": schema.get("description", ""),
        "parameters": properties.get("args", {"type": "object"}),
        "returnType": properties.get("returnType", {}).get("const", "any"),
    }


def _expanded(schema: Any, definitions: Json) -> Any:
    """`schema` with its own definitions written in place. One that refers to itself ends in "anything"."""
    if isinstance(schema, list):
        return [_expanded(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    result = {key: _expanded(each, definitions) for key, each in schema.items()}
    if str(result.get("$ref")).startswith("#/$defs/"):
        others = dict(definitions)
        definition = others.pop(result.pop("$ref").removeprefix("#/$defs/"), {})
        result["allOf"] = [_expanded(definition, others), *result.get("allOf", [])]
    return result


def _inline_v1_0(catalog: Json) -> Json:
    return {key: value for key, value in catalog.items() if key in _V1_0_KEYS}


_INLINE = {"v0.8": _inline_v0_8, "v0.9": _inline_v0_9, "v1.0": _inline_v1_0}
