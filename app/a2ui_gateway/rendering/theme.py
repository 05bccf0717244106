"""An agent's theme, validated, as CSS for its own surface."""

import re
from colorsys import hls_to_rgb, rgb_to_hls
from urllib.parse import urlencode
from zlib import crc32

from markupsafe import Markup
from msgspec import Struct

COLOUR = re.compile("#([0-9a-f]{3}){1,2}")
FONT = re.compile(r"\w[\w -]{0,59}")
GENERIC_FONTS = {"serif", "sans-serif", "monospace", "cursive", "system-ui"}
Rgb = tuple[float, ...]
WHITE = (255.0,) * 3
# The least favourable backgrounds that an accent is drawn on, and a little more than WCAG's 4.5.
LIGHT, DARK, CONTRAST = (232.0,) * 3, (56.0,) * 3, 4.6


class Theme(Struct, frozen=True):
    name: str
    """The value of the surface's data-theme attribute."""
    query: str
    css: Markup


def surface_theme(colour: str, font: str) -> Theme | None:
    colour = colour.strip().lower()
    colour = colour if COLOUR.fullmatch(colour) else ""
    if len(colour) == len("#rgb"):
        colour = re.sub(r"\w", r"\g<0>\g<0>", colour)
    font = font.partition(",")[0].strip(" '\"")
    font = font if FONT.fullmatch(font) else ""
    if not colour and not font:
        return None
    query = urlencode({"colour": colour, "font": font})
    name, rules = f"{crc32(query.encode()):x}", []
    if colour:
        rgb = tuple(map(float, bytes.fromhex(colour[1:])))
        light, dark = _readable(rgb, LIGHT, -0.01), _readable(rgb, DARK, 0.01)
        # A primary button keeps the very colour, since black or white reads well on any.
        ink = "#fff" if contrast(rgb, WHITE) >= 4.5 else "#000"
        rules += [f"--a2ui-accent:light-dark({light},{dark})", "--a2ui-on-accent:light-dark(#fff,#000)"]
        rules += [f"--a2ui-brand:{colour}", f"--a2ui-on-brand:{ink}"]
    if font:
        family = font if font in GENERIC_FONTS else f'"{font}"'
        rules.append(f"font-family:{family},var(--a2ui-font)")
    return Theme(name, query, Markup(f'.a2ui-surface[data-theme="{name}"]{{{";".join(rules)}}}'))


def contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(rgb: Rgb) -> float:
    linear = [c / 3294.6 if c <= 10.3 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])


def _readable(rgb: Rgb, background: Rgb, step: float) -> str:
    """The nearest colour of the same hue and saturation that stands out from the background."""
    hue, lightness, saturation = rgb_to_hls(*(c / 255 for c in rgb))
    while contrast(rgb, background) < CONTRAST:
        lightness += step
        rgb = tuple(c * 255 for c in hls_to_rgb(hue, lightness, saturation))
    return "#" + bytes(map(round, rgb)).hex()
