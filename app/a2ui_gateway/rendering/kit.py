"""Everything that rendering needs and no conversation owns: catalogs, templates and limits."""

from collections.abc import Callable, Iterable, Mapping
from decimal import ROUND_DOWN, Context
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateSyntaxError,
)
from msgspec import Struct

from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.rendering import markdown
from a2ui_gateway.rendering.catalogs import Catalog, CatalogError, load_catalog
from a2ui_gateway.rendering.icons import icon
from a2ui_gateway.rendering.language import translations
from a2ui_gateway.rendering.theme import surface_theme
from a2ui_gateway.surface.coercion import to_text
from a2ui_gateway.surface.functions import Function
from a2ui_gateway.surface.urls import link_url

TEMPLATES = Path(str(files("a2ui_gateway.templates")))
TWELVE_DIGITS = Context(12, ROUND_DOWN)
"""A range input reaches its maximum only if its steps do not add up to more."""


class Audience(Struct, frozen=True):
    """What makes one reader's HTML differ from another's."""

    locale: str = "en_US"
    base: str | None = ""
    """What the gateway's own URLs start with, or None for a page that has no server."""


MediaPolicy = Callable[[str, Audience], str]
"""Gives the URL that the page should load for an agent's media URL, or "" to load nothing."""


class _Environment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """An agent's key `items` or `values` is data, not a method of dict."""
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


class Kit:
    def __init__(
        self,
        *,
        limits: Limits | None = None,
        catalog_dirs: Iterable[Path] = (),
        template_dirs: Iterable[Path] = (),
        functions: Mapping[str, Function] | None = None,
        agent_themes: bool = True,
    ) -> None:
        self.limits = limits or Limits()
        self.agent_themes = agent_themes
        self.basic = load_catalog(TEMPLATES / "basic", "basic", None, functions or {})
        folders = [
            file.parent for file in sorted(TEMPLATES.glob("*/catalog.json")) if file.parent.name != "basic"
        ]
        catalog_dirs, template_dirs = list(catalog_dirs), list(template_dirs)
        loaded = [self.basic]
        for folder in [*folders, *catalog_dirs]:
            name = folder.resolve().name
            name += f"-{len(loaded)}" * any(name == catalog.name for catalog in loaded)
            loaded.append(load_catalog(folder, name, self.basic, functions or {}))
        self.catalogs: dict[str, Catalog] = {catalog.id: catalog for catalog in loaded}

        ours = ChoiceLoader(
            [
                PrefixLoader(
                    {catalog.name: FileSystemLoader(catalog.folder, "utf-8-sig") for catalog in loaded}
                ),
                FileSystemLoader(TEMPLATES),
            ]
        )
        overrides = FileSystemLoader(template_dirs, "utf-8-sig")
        self._loader = ChoiceLoader([overrides, ours, PrefixLoader({"default": ours}, delimiter=":")])
        self._environments: dict[int, Environment] = {}
        for folder in [*catalog_dirs, *template_dirs]:
            self._check_templates(folder)

    def environment(self, locale: str) -> Environment:
        words = translations(locale)
        if id(words) not in self._environments:
            environment = _Environment(
                loader=self._loader,
                autoescape=True,
                undefined=StrictUndefined,
                trim_blocks=True,
                lstrip_blocks=True,
                auto_reload=False,
                cache_size=-1,
                extensions=["jinja2.ext.i18n"],
            )
            environment.install_gettext_translations(words, newstyle=True)  # type: ignore[attr-defined]
            environment.globals |= {"icon": icon, "surface_theme": surface_theme}
            environment.filters |= {
                "markdown": markdown.block,
                "inline": markdown.inline,
                "text": to_text,
                "rounded_down": lambda step: float(TWELVE_DIGITS.create_decimal(repr(step))),
                "link": lambda url: link_url(to_text(url)) or "",
            }
            self._environments[id(words)] = environment
        return self._environments[id(words)]

    def _check_templates(self, folder: Path) -> None:
        if not folder.is_dir():
            raise CatalogError(f"{folder} is not a folder")
        for file in sorted(folder.rglob("*.html")):
            try:
                self.environment("en").compile(file.read_text("utf-8-sig"))
            except TemplateSyntaxError as error:
                raise CatalogError(f"{file}:{error.lineno}: {error.message}") from None
            except UnicodeError:
                raise CatalogError(f"{file}:1: save this file as UTF-8") from None
