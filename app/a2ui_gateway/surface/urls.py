"""Which of an agent's URLs may reach the page."""

import re

# A browser drops tabs and line breaks from a URL and reads a backslash as a slash.
_TRICK = re.compile(r"[\x00-\x1f\x7f\\]")
_LINK = re.compile(r"https?://[^/?# ]|(?:mailto|tel):.", re.IGNORECASE | re.ASCII)
_MEDIA = re.compile(r"https?://[^/?# ]|(?!//)[^:/?#]*+(?:[/?#]|\Z)", re.IGNORECASE | re.ASCII)
_MEDIA_DATA = re.compile(r"data:(?:image|audio|video)/[\w.+-]++[;,]", re.IGNORECASE | re.ASCII)


def link_url(text: str) -> str | None:
    """The URL, if it is an http, https, mailto or tel one."""
    return _checked(text.strip(), _LINK)


def media_url(text: str) -> str | None:
    """The URL, if it is an http, https or relative one, or holds an image, a sound or a video."""
    url = text.strip()
    return url if _MEDIA_DATA.match(url) else _checked(url, _MEDIA)


def _checked(url: str, form: re.Pattern[str]) -> str | None:
    return url if url and form.match(url) and not _TRICK.search(url) else None
