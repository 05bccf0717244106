"""Markdown as HTML. Raw HTML stays text, images become their text, and only safe links are live."""

import re
from functools import cache
from html import unescape

import comrak
import msgspec
from markupsafe import Markup, escape

from ..surface.urls import link_url

MAX_LENGTH = 100_000
MAX_NESTING = 40
MAX_GROWTH = 30
"""Past any of these, a text is shown as it was written."""

_INLINE_MARK = re.compile(r"[*_`\[<&\\~\n\r\0]")
_BLOCK_START = re.compile(r"\s|[#>]|[-+](?:\s|--)|[0-9]{1,9}[.)]\s")
_HEADING_MARK = re.compile(r"^ {0,3}#{1,6}[ \t]+", re.MULTILINE)
# CommonMark reads these as an empty list, quote or heading, which would show nothing.
_LONE_MARK = re.compile(r"[-+*>]|#{1,6}|[0-9]{1,9}[.)]")

# comrak escapes every <, > and " of the text, so those that remain belong to its own tags.
_REWRITTEN = re.compile(
    r'<a href="([^"]*+)"([^>]*+)>|</a>|<img src="[^"]*+" alt="([^"]*+)"[^>]*+>|<code [^>]*+>'
)
_NESTING_TAG = re.compile(r"<(/?)(?:blockquote|ul|ol|em|strong|del)\b")

_RENDER = comrak.RenderOptions(escape=True)


@cache
def _extensions(strikethrough: bool, table: bool) -> comrak.ExtensionOptions:
    return comrak.ExtensionOptions(cjk_friendly_emphasis=True, strikethrough=strikethrough, table=table)


def block(text: str) -> Markup:
    """Body text. A single paragraph comes without its `<p>`."""
    if not _INLINE_MARK.search(text) and not _BLOCK_START.match(text):
        return escape(text)
    html = None if _LONE_MARK.fullmatch(text.strip()) or _is_json(text) else _render(text, links=True)
    if not html:
        return escape(text)
    if html.startswith("<p>") and html.find("</p>") == len(html) - 4:
        html = html[3:-4]
    return Markup(html)


def inline(text: str, links: bool = True) -> Markup:
    """Headings, captions and labels: phrasing content only, so that "+", "-" and "1." survive."""
    if "#" in text:
        text = _HEADING_MARK.sub("", text)
    if not _INLINE_MARK.search(text) or _is_json(text):
        return escape(text)
    # One line that begins with a word can only be a paragraph.
    html = _render("x " + " ".join(text.splitlines()), links)
    return escape(text) if html is None else Markup(html[len("<p>x") : -len("</p>")].lstrip(" "))


def _is_json(text: str) -> bool:
    if text[:1] not in ("[", "{"):
        return False
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return False
    return True


def _render(text: str, links: bool) -> str | None:
    if len(text) > MAX_LENGTH:
        return None
    # comrak also strikes between single tildes, as in "10~20, 30~40", so it may only where there is a pair.
    extensions = _extensions("~~" in text, "|" in text and _tables_fit(text))
    html = comrak.markdown_to_html(text, extensions, None, _RENDER).rstrip("\n")
    if len(html) > 1000 + MAX_GROWTH * len(text) or (len(html) > 300 and _nests_too_deep(html)):
        return None
    return _rewrite(html, links) if '="' in html else html


def _tables_fit(text: str) -> bool:
    """Short rows are padded to the header's width, so a small text can ask for millions of cells."""
    lines = text.splitlines()
    return len(lines) * max(line.count("|") for line in lines) <= 1000 + 2 * len(text)


def _nests_too_deep(html: str) -> bool:
    depth = 0
    for closing in _NESTING_TAG.findall(html):
        depth += -1 if closing else 1
        if depth > MAX_NESTING:
            return True
    return False


def _rewrite(html: str, links: bool) -> str:
    live: list[bool] = []  # Of each link that is open: an autolink may stand inside a link.

    def replace(tag: re.Match[str]) -> str:
        url, title, alternative = tag.groups()
        if url is not None:
            live.append(links and not any(live) and link_url(unescape(url)) is not None)
            return f'<a href="{url}"{title} target="_blank" rel="noopener noreferrer">' if live[-1] else ""
        if tag[0] == "</a>":
            return "</a>" if live.pop() else ""
        return "<code>" if alternative is None else alternative

    return _REWRITTEN.sub(replace, html)
