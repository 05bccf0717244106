"""One HTML page that needs nothing else."""

import json
import logging
from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path

from babel import Locale, UnknownLocaleError
from markupsafe import Markup

from a2ui_gateway.offline.playback import Playback
from a2ui_gateway.protocol.carriage import is_a2ui
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.reader import Found, read_file, unwrap
from a2ui_gateway.rendering.kit import TEMPLATES, Kit
from a2ui_gateway.rendering.language import direction
from a2ui_gateway.rendering.styles import stylesheet
from a2ui_gateway.surface.functions import Function

log = logging.getLogger(__name__)
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
STANDALONE = TEMPLATES / "standalone"
"""Overrides for the components that would otherwise need a server to show all that they hold."""


def render(
    messages: object,
    *,
    catalog_dirs: Paths = (),
    template_dirs: Paths = (),
    stylesheets: Paths = (),
    functions: Mapping[str, Function] | None = None,
    limits: Limits | None = None,
    locale: str | None = None,
    agent_themes: bool = True,
    strict: bool = False,
) -> str:
    """A standalone HTML page for A2UI of any version.

    `messages` is a list, one message, an A2A task or response, a Path, or a file's text or bytes.
    Raises ValueError if it holds no A2UI. Other problems are logged, and the page shows the rest with a
    notice; with `strict` they raise ValueError too.
    """
    kit = standalone_kit(catalog_dirs, template_dirs, functions, limits, agent_themes)
    playback = Playback(_read(messages), kit, known_locale(locale))
    lines = [finding.describe("A2UI") for finding in playback.findings]
    if strict and lines:
        raise ValueError("\n".join(lines))
    for line in lines:
        log.warning("%s", line)
    return page(playback, stylesheets)


def page(playback: Playback, stylesheets: Paths = ()) -> str:
    locale, view = playback.audience.locale, playback.view
    template = playback.kit.environment(locale).get_template("standalone.html")
    return template.render(
        language=locale.replace("_", "-"),
        direction=direction(locale),
        title=next(iter(view.state.places), "A2UI"),
        css=_css(playback.kit, _paths(stylesheets)),
        surfaces=view.transcript(),
        shows=playback.shows,
        whole=playback.is_whole,
    )


def standalone_kit(
    catalog_dirs: Paths = (),
    template_dirs: Paths = (),
    functions: Mapping[str, Function] | None = None,
    limits: Limits | None = None,
    agent_themes: bool = True,
) -> Kit:
    """The same options give the same kit, whose templates are compiled once."""
    named = tuple((functions or {}).items())
    return _kit(_paths(catalog_dirs), _paths(template_dirs), named, limits or Limits(), agent_themes)


def known_locale(name: str | None) -> str:
    try:
        return str(Locale.parse(name.replace("-", "_"))) if name else "en_US"
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"unknown locale {name}; name one such as en-US or ja") from None


@lru_cache(16)
def _kit(
    catalog_dirs: tuple[Path, ...],
    template_dirs: tuple[Path, ...],
    functions: tuple[tuple[str, Function], ...],
    limits: Limits,
    agent_themes: bool,
) -> Kit:
    return Kit(
        limits=limits,
        catalog_dirs=catalog_dirs,
        template_dirs=[*template_dirs, STANDALONE],
        functions=dict(functions),
        agent_themes=agent_themes,
    )


@lru_cache(16)
def _css(kit: Kit, stylesheets: tuple[Path, ...]) -> Markup:
    # In CSS, \/ is a slash; in HTML, it ends no element.
    css = stylesheet(kit, [STANDALONE / "standalone.css", *stylesheets], inline=True)
    return Markup(css.replace("</", "<\\/"))


def _paths(given: Paths) -> tuple[Path, ...]:
    return tuple(Path(each).absolute() for each in ([given] if isinstance(given, str | PathLike) else given))


def _read(given: object) -> list[Found]:
    if isinstance(given, PathLike):
        return read_file(Path(given).read_bytes())
    if isinstance(given, str):
        return read_file(given.encode(errors="surrogatepass"))
    if isinstance(given, bytes | bytearray):
        return read_file(bytes(given))
    messages = unwrap(given if isinstance(given, dict) or not isinstance(given, Iterable) else list(given))
    if not messages:
        raise ValueError("no A2UI found: there are no messages")
    if all(map(is_a2ui, messages)):
        return [Found(message, 0) for message in messages]
    # Lines of a file, A2A traffic or mistakes: the reader knows them all.
    return _read("\n".join(each.rstrip() if isinstance(each, str) else json.dumps(each) for each in messages))
