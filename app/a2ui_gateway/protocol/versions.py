"""The names by which A2UI's versions, messages and basic catalogs go."""

from .changes import BASIC_CATALOG, Dialect

V0_8_KINDS = ("beginRendering", "surfaceUpdate", "dataModelUpdate")
CALL_KINDS = ("callRendererFunction", "agentFunctionResponse")
KINDS = ("createSurface", "updateComponents", "updateDataModel", "deleteSurface", *V0_8_KINDS, *CALL_KINDS)

V1_0: tuple[Dialect, ...] = ("v1.0", "1.0")
SPELLINGS: dict[str, Dialect] = {
    "v0.8": "v0.8",
    "0.8": "v0.8",
    "v0.9": "v0.9",
    "0.9": "v0.9",
    "v0.9.1": "v0.9.1",
    "0.9.1": "v0.9.1",
    "v1.0": "v1.0",
    "1.0": "1.0",
}

_SITE = "https://a2ui.org/specification/"
BASIC_IDS = {
    "v0.8": (
        _SITE + "v0_8/standard_catalog_definition.json",
        _SITE + "v0_8/catalogs/minimal/minimal_catalog.json",
        "a2ui.org:standard_catalog_0_8_0",
        "https://github.com/google/A2UI/blob/main/specification/v0_8/json/standard_catalog_definition.json",
    ),
    "v0.9": (
        _SITE + "v0_9/catalogs/basic/catalog.json",
        _SITE + "v0_9_1/catalogs/basic/catalog.json",
        _SITE + "v0_9/basic_catalog.json",
        _SITE + "v0_9/catalogs/minimal/catalog.json",
        "https://a2ui.dev/specification/v0_9/standard_catalog.json",
    ),
    "v1.0": (BASIC_CATALOG, _SITE + "v0_10/catalogs/basic/catalog.json"),
}
"""Each version's ids for the catalog that is built in, the canonical one first."""

_ALIASES = frozenset(alias for ids in BASIC_IDS.values() for alias in ids)


def canonical_catalog(catalog: str) -> str:
    return BASIC_CATALOG if catalog in _ALIASES else catalog


def text_place(message: object) -> object:
    """For a message that only writes a text, where it writes. A later one there leaves nothing of it."""
    body = message.get("updateDataModel") if isinstance(message, dict) and len(message) == 2 else None
    if isinstance(body, dict) and type(body.get("value")) is str and dialect_of(message):
        return body.get("surfaceId"), body.get("path")
    return None


def dialect_of(message: object) -> Dialect | None:
    """The version that a message in either direction states, or that its kind implies."""
    if not isinstance(message, dict):
        return None
    if "userAction" in message or not message.keys().isdisjoint(V0_8_KINDS):
        return "v0.8"
    version = message.get("version")
    return SPELLINGS.get(version) if isinstance(version, str) else None
