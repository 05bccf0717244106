"""Catalogs: a folder with catalog.json and one template per component."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from a2ui_gateway.protocol.changes import BASIC_CATALOG, Json
from a2ui_gateway.rendering.schema import Prop, component_props
from a2ui_gateway.surface.functions import BASIC_FUNCTIONS, Function


class CatalogError(ValueError):
    """A mistake in a catalog or template folder, named by file and line."""


class ComponentType(Struct, frozen=True):
    name: str
    template: str
    props: dict[str, Prop]
    allowed_parents: list[str] | None = None
    allowed_children: list[str] | None = None


class Catalog(Struct, frozen=True):
    id: str
    name: str
    """What its templates' names start with."""
    folder: Path
    schema: Json
    components: dict[str, ComponentType]
    functions: dict[str, Function]
    agent_may_call: frozenset[str] = frozenset()


def load_catalog(
    folder: Path, name: str, basic: Catalog | None, functions: Mapping[str, Function]
) -> Catalog:
    """Read `folder`. What it does not define comes from `basic`."""
    file = folder / "catalog.json"
    try:
        source = file.read_bytes()
        schema = json.loads(source)
    except OSError as error:
        raise CatalogError(f"{file}: {error.strerror}") from None
    except ValueError as error:
        raise CatalogError(f"{file}:{getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}") from None

    def mistake(near: str, cause: str) -> CatalogError:
        line = source[: max(0, source.find(f'"{near}"'.encode()))].count(b"\n") + 1
        return CatalogError(f"{file}:{line}: {cause}")

    if not isinstance(schema, dict) or not isinstance(schema.get("catalogId"), str):
        raise mistake("catalogId", "a catalog is an object with a catalogId")
    if not isinstance(schema.get("components", {}), dict):
        raise mistake("components", "components must be an object of schemas")

    components = dict(basic.components) if basic else {}
    templates = {path.stem for path in folder.glob("*.html")}
    for kind in templates & components.keys():
        components[kind] = replace(components[kind], template=f"{name}/{kind}.html")
    for kind, definition in schema.get("components", {}).items():
        if kind not in templates and kind not in components:
            raise mistake(kind, f"{kind} has no template; add {folder / kind}.html")
        if kind in templates:
            try:
                components[kind] = _component(kind, f"{name}/{kind}.html", definition, schema, components)
            except LookupError as error:
                raise mistake(error.args[0], f"{error.args[0]} leads nowhere") from None
            except (AttributeError, TypeError):
                raise mistake(kind, f"{kind} is not a JSON Schema") from None
    for kind in sorted(templates - components.keys()):
        if not kind.startswith("_"):
            raise CatalogError(f"{folder / kind}.html:1: catalog.json has no component {kind}")

    open_to_agent = frozenset(_open_to_agent(schema.get("functions")))
    every = {**BASIC_FUNCTIONS, **functions}
    return Catalog(
        schema["catalogId"] if basic else BASIC_CATALOG,
        name,
        folder,
        schema,
        components,
        every,
        open_to_agent,
    )


def _component(
    kind: str, template: str, definition: Json, catalog: Json, known: dict[str, ComponentType]
) -> ComponentType:
    props = component_props(definition, catalog)
    if kind in known:  # messages reach a basic component in one vocabulary, whatever this file's version
        props = {name: replace(prop, required=False) for name, prop in props.items()} | known[kind].props
    return ComponentType(
        kind, template, props, definition.get("allowedParents"), definition.get("allowedChildren")
    )


def _open_to_agent(functions: object) -> Iterable[str]:
    for name, definition in functions.items() if isinstance(functions, dict) else ():
        if isinstance(definition, dict) and definition.get("allowedCallers") in (
            "agentOnly",
            "rendererOrAgent",
        ):
            yield name
