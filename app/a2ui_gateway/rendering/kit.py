"""Everything that rendering needs and no conversation owns: catalogs, templates and limits."""

from collections.abc import Callable, Iterable
from decimal import ROUND_DOWN, Context
from importlib.resources import files
from pathlib import Path
from types import CodeType
from typing import Any

from jinja2 import (
    BytecodeCache,
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
)
from jinja2.bccache import Bucket
from jinja2.loaders import split_template_path
from msgspec import Struct
from msgspec.structs import replace

from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.rendering import markdown
from a2ui_gateway.rendering.catalogs import Catalog, PythonFunctions, load_catalog
from a2ui_gateway.rendering.folders import CatalogError, mistake, read_text, visible
from a2ui_gateway.rendering.icons import icon
from a2ui_gateway.rendering.language import translations
from a2ui_gateway.rendering.publishing import VERSIONS, publish
from a2ui_gateway.rendering.theme import surface_theme
from a2ui_gateway.surface.coercion import to_text
from a2ui_gateway.surface.urls import link_url

TEMPLATES = Path(str(files("a2ui_gateway.templates")))
TWELVE_DIGITS = Context(12, ROUND_DOWN)
"""A range input reaches its maximum only if its steps do not add up to more."""
GLOBALS: dict[str, Any] = {"icon": icon, "surface_theme": surface_theme}
FILTERS: dict[str, Any] = {
    "markdown": markdown.block,
    "inline": markdown.inline,
    "text": to_text,
    "rounded_down": lambda step: float(TWELVE_DIGITS.create_decimal(repr(step))),
    "link": lambda url: link_url(to_text(url)) or "",
}


class Audience(Struct, frozen=True):
    """What makes one reader's HTML differ from another's."""

    locale: str = "en_US"
    base: str | None = ""
    """What the gateway's own URLs start with, or None for a page that has no server."""


MediaPolicy = Callable[[str, Audience], str]
"""Gives the URL that the page should load for an agent's media URL, or "" to load nothing."""


def as_given(url: str, audience: Audience) -> str:
    """The MediaPolicy where there is no relay."""
    return url


class _Environment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """An agent's key `items` or `values` is data, not a method of dict."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        try:
            return getattr(obj, attribute)
        except AttributeError:
            return super().getattr(obj, attribute)

    def join_path(self, template: str, parent: str) -> str:
        """A name such as `_parts.html` is the file beside the template that uses it."""
        folder, slash, _ = parent.rpartition("/")
        return folder + slash + template if template.startswith("_") else template


class _Files(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        for folder in self.searchpath:
            if (file := Path(folder, *split_template_path(template))).is_file():
                return read_text(file), str(file), lambda: True
        raise TemplateNotFound(template)


class _Compiled(BytecodeCache):
    """Each language has an environment, and a template is compiled once for them all."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.code


class Kit:
    def __init__(
        self,
        *,
        limits: Limits | None = None,
        catalog_dirs: Iterable[Path] = (),
        template_dirs: Iterable[Path] = (),
        functions: PythonFunctions | None = None,
        agent_themes: bool = True,
    ) -> None:
        self.limits = limits or Limits()
        self.agent_themes = agent_themes
        catalog_dirs, template_dirs = list(dict.fromkeys(catalog_dirs)), list(template_dirs)
        self._folders = (*template_dirs, *catalog_dirs)
        for folder in self._folders:
            if not folder.is_dir():
                raise CatalogError(f"{folder} is not a folder")
        self.loaded = _load([TEMPLATES / "basic", TEMPLATES / "extended", *catalog_dirs], functions or {})
        """The basic catalog, the extended one, then the operator's."""
        self.basic = self.loaded[0]
        self.catalogs = _by_id(self.loaded)

        folders = PrefixLoader({catalog.name: _Files(catalog.folder) for catalog in self.loaded})
        ours = ChoiceLoader([folders, _Files(TEMPLATES)])
        originals = PrefixLoader({"default": ours}, delimiter=":")
        self._loader = ChoiceLoader([_Files(template_dirs), ours, originals])
        self._compiled = _Compiled()
        self._environments: dict[int, Environment] = {}
        self._proofread(template_dirs)

    def catalog(self, id: str | None) -> Catalog:
        """The basic one stands in for any that is not known."""
        return self.catalogs.get(id or "") or self.catalogs[self.basic.id]

    def environment(self, locale: str) -> Environment:
        words = translations(locale, self._folders)
        if id(words) not in self._environments:
            environment = _Environment(
                loader=self._loader,
                autoescape=True,
                undefined=StrictUndefined,
                trim_blocks=True,
                lstrip_blocks=True,
                auto_reload=False,
                cache_size=-1,
                bytecode_cache=self._compiled,
                extensions=["jinja2.ext.i18n"],
            )
            environment.install_gettext_translations(words, newstyle=True)  # type: ignore[attr-defined]
            environment.globals |= GLOBALS
            environment.filters |= FILTERS
            self._environments[id(words)] = environment
        return self._environments[id(words)]

    def compile(self) -> None:
        """Every template, so that no visitor waits for one."""
        environment = self.environment("en_US")
        for name in self._loader.list_templates():
            ours = not name.startswith(("default:", "standalone")) and "/static/" not in name
            if ours and name.endswith(".html") and "/." not in f"/{name}":
                environment.get_template(name)

    def offers(self) -> tuple[list[str], list[Json]]:
        """The ids to announce beside the basic catalog's, and the schemas to send inline."""
        added = [each for each in [*self.loaded[2:], self.loaded[1]] if each.id != self.basic.id]
        schemas = [publish(catalog, self.basic, version) for catalog in added for version in VERSIONS]
        return [catalog.id for catalog in added], schemas

    def _proofread(self, template_dirs: list[Path]) -> None:
        files = [
            (file, f"{catalog.name}/{file.name}", catalog.components.get(file.stem))
            for catalog in self.loaded[2:]
            for file in visible(catalog.folder, "*.html")
        ]
        kinds = {kind.template: kind for each in self.loaded[::-1] for kind in each.components.values()}
        for folder in template_dirs:
            names = {file: file.relative_to(folder).as_posix() for file in visible(folder, "**/*.html")}
            if TEMPLATES not in folder.parents:
                files += [(file, name, kinds.get(name)) for file, name in names.items()]
        for file, name, kind in files:
            from a2ui_gateway.rendering.proofreading import proofread  # it knows `ui`, which needs a kit

            proofread(self.environment("en_US"), file, name, kind)


def _load(folders: list[Path], functions: PythonFunctions) -> list[Catalog]:
    loaded: list[Catalog] = []
    for folder in folders:
        name = folder.resolve().name
        name += f"-{len(loaded)}" * (name in ("js", "embed", "vendor", *(catalog.name for catalog in loaded)))
        catalog = load_catalog(folder, name, loaded[:2], functions)
        for other in (each for each in loaded[2:] if each.id == catalog.id):
            raise mistake(folder / "catalog.json", f"{other.folder} has the same catalogId", "catalogId")
        loaded.append(catalog)
    return loaded


def _by_id(loaded: list[Catalog]) -> dict[str, Catalog]:
    """A surface that names the basic catalog, or none, may use the others' additions too.

    The official v0.8 samples do, and so does an agent whose SDK merges an inline catalog into its own.
    """
    catalogs = {catalog.id: catalog for catalog in loaded}
    basic = catalogs[loaded[0].id]
    components, functions = loaded[1].components | basic.components, dict(basic.functions)
    for catalog in loaded[:1:-1]:
        added = {kind: catalog.components[kind] for kind in catalog.definitions.keys() - loaded[0].components}
        components, functions = components | added, functions | catalog.functions
    return catalogs | {basic.id: replace(basic, components=components, functions=functions)}
