"""The one stylesheet: ours, then each catalog's, then the operator's."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from a2ui_gateway.rendering.kit import Kit

STATIC = Path(str(files("a2ui_gateway.static")))


def stylesheet(kit: Kit, extra: Iterable[Path] = ()) -> str:
    catalogs = [file for catalog in kit.catalogs.values() for file in sorted(catalog.folder.glob("*.css"))]
    return "\n".join(
        file.read_text("utf-8-sig") for file in [*sorted(STATIC.glob("css/*.css")), *catalogs, *extra]
    )
