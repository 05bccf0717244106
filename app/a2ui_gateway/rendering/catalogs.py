"""Catalogs: a folder with catalog.json and one template per component."""

import logging
from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from a2ui_gateway.protocol.carriage import catalog_version
from a2ui_gateway.protocol.changes import BASIC_CATALOG, Json
from a2ui_gateway.protocol.problems import ExpressionError, unknown
from a2ui_gateway.protocol.v0_8 import RENAMED
from a2ui_gateway.protocol.versions import canonical_catalog
from a2ui_gateway.rendering.folders import CatalogError, Folder, mistake, read_json, visible
from a2ui_gateway.rendering.schema import Prop, Resolver, SchemaError, component_props
from a2ui_gateway.surface import data
from a2ui_gateway.surface.functions import BASIC_FUNCTIONS, Env, Function

log = logging.getLogger(__name__)
PythonFunctions = Mapping[str, Callable[..., Any]]
"""Plain functions, which take their arguments by name."""
BUILT_IN = {*BASIC_FUNCTIONS, "formatString", "openUrl"}
V0_8_NAMES = {"MultipleChoice": "ChoicePicker"}
V0_8_VALUES = ("scale-down", "checkbox", "chips")
V0_8_PROPERTIES = {"primary", *(name for renamed in RENAMED.values() for name in renamed)}


class ComponentType(Struct, frozen=True):
    name: str
    template: str
    props: dict[str, Prop]
    allowed_parents: list[str] | None = None
    allowed_children: list[str] | None = None
    folder: Folder | None = None
    """Where its template is."""
    helpers: PythonFunctions = {}
    """What its template may call."""


class Catalog(Struct, frozen=True):
    id: str
    files: Folder
    schema: Json
    """The file as it was written."""
    definitions: Json
    """The plain schemas of the components that it defines or changes."""
    components: dict[str, ComponentType]
    """All that a surface of this catalog may use."""
    signatures: Json
    """The definitions of the functions that it adds."""
    functions: dict[str, Function]
    """Those that a surface may use."""
    agent_functions: dict[str, Function]
    """Those that the agent may call."""

    @property
    def name(self) -> str:
        return self.files.name

    @property
    def folder(self) -> Path:
        return self.files.path


def load_catalog(path: Path, name: str, shipped: list[Catalog], functions: PythonFunctions) -> Catalog:
    """Read a folder. What it does not define comes from the `shipped` catalogs, the basic one first."""
    file = path / "catalog.json"
    schema = read_json(file)
    if not isinstance(schema, dict):
        raise mistake(file, "a catalog is an object with a catalogId and components")
    written = schema.get("components", {})
    if not isinstance(written, dict):
        raise mistake(file, "components must be an object with a schema for each name", "components")
    written = {V0_8_NAMES.get(kind, kind): each for kind, each in written.items()}
    basic = shipped[0].components if shipped else {}
    # The official v0.8 catalog states no id.
    id = schema.get("catalogId", BASIC_CATALOG if written and written.keys() <= basic.keys() else None)
    if not id or not isinstance(id, str):
        raise mistake(file, 'a catalog needs a "catalogId", such as "example.com/shop/v1"', "catalogId")

    folder = Folder(path, name)
    helpers = {key: each for catalog in shipped for key, each in catalog.files.functions.items()}
    helpers |= {**functions, **folder.functions}
    components = dict(shipped[-1].components) if shipped else {}
    templates = {each.stem for each in visible(path, "*.html") if each.name[0] != "_"}
    for kind in sorted(templates - components.keys() - written.keys()):
        raise CatalogError(f"{path / kind}.html:1: {unknown('component', kind, [*written, *components])}")

    version, definitions = catalog_version(schema), {}
    known = {kind: each for catalog in shipped for kind, each in catalog.definitions.items()}
    resolver = Resolver(schema, known, lambda neighbour: _neighbour(path, neighbour))
    for kind, definition in written.items():
        if kind not in templates and kind not in basic and not _refers(definition, kind, known):
            raise mistake(file, f"{kind} has no template; add {path / kind}.html", "components", kind)
        try:
            plain = resolver.plain(definition, kind)
        except SchemaError as error:
            raise mistake(file, f"{kind}: {error.args[1]}", "components", kind, error.args[0]) from None
        for missing in set(plain.get("required", ())) - {*plain.get("properties", ()), "component", "id"}:
            cause = f"{kind} requires an {unknown('property', str(missing), plain.get('properties', ()))}"
            raise mistake(file, cause, "components", kind, "required")
        if kind in basic:
            plain = _extending(known[kind], plain, kind in templates and version != "v0.8", version)
        definitions[kind] = plain
        components[kind] = replace(
            components.get(kind) or ComponentType(kind, "", {}),
            props=component_props(plain, strict=bool(shipped) and kind not in basic),
            allowed_parents=plain.get("allowedParents"),
            allowed_children=plain.get("allowedChildren"),
        )
    for kind in templates:
        own = {"template": f"{name}/{kind}.html", "folder": folder, "helpers": helpers}
        components[kind] = replace(components[kind], **own)

    try:
        signatures = _signatures(schema.get("functions", {}), resolver)
    except SchemaError as error:
        raise mistake(file, error.args[1], "functions", error.args[0]) from None
    # From v1.0 on, a function that the renderer lacks is the agent's to run.
    for missing in sorted(signatures.keys() - helpers.keys()) if version != "v1.0" else ():
        cause = f"the function {missing} has no code; define it in {path / 'functions.py'}"
        raise mistake(file, cause, "functions", missing)
    offered = {**functions, **{key: each for key, each in folder.functions.items() if key in signatures}}
    runnable = {**BASIC_FUNCTIONS, **{key: _guarded(key, each) for key, each in offered.items()}}
    callers = {
        key: each.get("allowedCallers")
        for key, each in _listed(schema.get("functions", {})).items()
        if not each.get("requiresUserActivation")
    }
    return Catalog(
        canonical_catalog(id),
        folder,
        schema,
        definitions,
        components,
        signatures,
        {key: each for key, each in runnable.items() if callers.get(key) != "agentOnly"},
        {key: each for key, each in runnable.items() if callers.get(key) in ("agentOnly", "rendererOrAgent")},
    )


def _neighbour(path: Path, name: str) -> Json:
    if "://" in name or not (path / name).is_file():
        raise SchemaError(name, f"{name} is not a file in this folder, and nothing is fetched")
    found = read_json(path / name)
    return found if isinstance(found, dict) else {}


def _refers(definition: Any, kind: str, known: Json) -> bool:
    """Whether it is a shipped component as such, and not another of the same name."""
    return kind in known and isinstance(definition, dict) and str(definition.get("$ref")).endswith(f"/{kind}")


def _extending(basic: Json, own: Json, takes_over: bool, version: str) -> Json:
    """A basic component as a catalog redefines it. Its messages arrive with the newest names."""
    properties = dict(basic["properties"])
    for name, schema in own.get("properties", {}).items():
        if name in properties:
            old = properties[name]
            properties[name] = old | schema if takes_over else schema | old
            if "enum" in old:
                added = [each for each in schema.get("enum", ()) if each not in (*old["enum"], *V0_8_VALUES)]
                properties[name]["enum"] = old["enum"] + added
        elif version != "v0.8" or name not in V0_8_PROPERTIES:
            properties[name] = schema
    required = (own if takes_over else basic).get("required", [])
    return basic | own | {"properties": properties, "required": required}


def _listed(functions: Any) -> Json:
    """By name. An inline v0.9 catalog has a list."""
    if isinstance(functions, list) and all(isinstance(each, dict) and "name" in each for each in functions):
        return {str(each["name"]): each for each in functions}
    if isinstance(functions, dict) and all(isinstance(each, dict) for each in functions.values()):
        return functions
    raise SchemaError("functions", "functions must be an object with a definition for each name")


def _signatures(functions: Any, resolver: Resolver) -> Json:
    signatures = {}
    for name, written in _listed(functions).items():
        if name not in BUILT_IN:
            plain = resolver.plain(written, name)
            properties = plain.get("properties", {})
            returns = written.get("returnType") or properties.get("returnType", {}).get("const", "any")
            args = properties.get("args") or resolver.plain(written.get("parameters", {}), name)
            kept = {key: plain[key] for key in ("description", "allowedCallers") if key in plain}
            signatures[name] = kept | {"args": args, "returnType": returns}
    return signatures


def _guarded(name: str, function: Callable[..., Any]) -> Function:
    """As an agent's call: an argument that is left out is None, and a failure costs only that value."""
    parameters = signature(function).parameters.values()
    names = {each.name for each in parameters}
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    needed = {each.name: None for each in named if each.default is Parameter.empty}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)

    def call(args: Json, env: Env) -> Any:
        for stray in () if takes_any else sorted(args.keys() - names):
            raise ExpressionError(f"{name}: {unknown('argument', stray, names)}")
        given = {key: data.copy(value) for key, value in args.items() if value is not None}
        try:
            return to_builtins(
                function(**needed | given | ({"locale": env.locale} if "locale" in names else {}))
            )
        except Exception as error:
            if needed.keys() - given.keys() - {"locale"}:
                return None  # its data may still be on the way
            log.error("the function %s failed: %s", name, type(error).__name__, exc_info=True)
            raise ExpressionError(f"the function {name} failed") from None

    return call
