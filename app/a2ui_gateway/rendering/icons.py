"""Icons as inline SVG."""

import re
from functools import cache
from importlib.resources import files

from markupsafe import Markup

FOLDER = files("a2ui_gateway.static") / "vendor" / "material-symbols"
NAMES = {file.name.removesuffix(".svg") for file in FOLDER.iterdir()}
ALIASES = {
    "camera": "photo_camera",
    "favorite": "favorite-fill",
    "favorite_off": "favorite",
    "payment": "credit_card",
    "phone": "call",
    "photo": "image",
    "play": "play_arrow",
    "rewind": "fast_rewind",
    "star": "star-fill",
    "star_off": "star",
    "stop": "stop-fill",
}
MIRRORED = {"arrow_back", "arrow_forward", "chevron_left", "chevron_right", "send"}
"""These point the other way in a right-to-left page."""
SVG = Markup('<svg class="a2ui-glyph{}" viewBox="{}" aria-hidden="true"><path d="{}"/></svg>')


def icon(name: object) -> Markup:
    """The icon of that name, in camelCase or snake_case, or a `{"svgPath": …}`. Others show as a ring."""
    if isinstance(name, dict) and isinstance(path := name.get("svgPath"), str):
        return SVG.format("", "0 0 24 24", path)
    snake = re.sub("(?<=[a-z])(?=[A-Z])", "_", name[:40]).lower() if isinstance(name, str) else ""
    snake = ALIASES.get(snake, snake)
    return _load(snake if snake in NAMES else "circle")


@cache
def _load(name: str) -> Markup:
    source = (FOLDER / f"{name}.svg").read_text()
    mirrored = " a2ui-glyph--mirrored" * (name in MIRRORED)
    return SVG.format(mirrored, "0 -960 960 960", "".join(re.findall(r' d="([^"]+)"', source)))
