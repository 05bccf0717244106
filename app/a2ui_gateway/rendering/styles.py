"""The one stylesheet: ours, then each catalog's, then the operator's."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from a2ui_gateway.rendering.folders import read_text
from a2ui_gateway.rendering.kit import Kit

STATIC = Path(str(files("a2ui_gateway.static")))


def stylesheet(kit: Kit, extra: Iterable[Path] = (), inline: bool = False) -> str:
    """`inline` writes the catalogs' static files into it, for a page that has no server."""
    catalogs = (catalog.files.css(inline) for catalog in kit.loaded)
    return "\n".join([*map(read_text, sorted(STATIC.glob("css/*.css"))), *catalogs, *map(read_text, extra)])
