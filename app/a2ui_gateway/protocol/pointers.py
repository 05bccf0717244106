"""JSON pointers as A2UI writes them."""

from functools import lru_cache

from jsonpointer import JsonPointer, JsonPointerException, escape

from .changes import Path

# Harmless in Python, but a model that is sent back may reach JavaScript.
_FORBIDDEN = frozenset({"__proto__", "constructor", "prototype"})


def parse_pointer(text: str) -> Path:
    """The segments of an absolute or relative pointer. Raises ValueError."""
    return _parse_short(text) if len(text) <= 200 else _parse(text)


def format_pointer(path: Path) -> str:
    return "".join(["/" + escape(segment) for segment in path]) or "/"


def allowed(path: Path) -> Path:
    """Return `path`, or raise ValueError for a segment that A2UI forbids."""
    if not _FORBIDDEN.isdisjoint(path):
        raise ValueError(f"a path may not contain {min(_FORBIDDEN.intersection(path))}")
    return path


def _parse(text: str) -> Path:
    if text == ".":
        return ()
    try:
        segments = JsonPointer("/" + text.removeprefix("./")).parts
    except JsonPointerException:
        raise ValueError(f"bad escape in the path {text[:80]}; write ~0 for ~ and ~1 for /") from None
    return allowed(tuple(filter(None, segments)))


_parse_short = lru_cache(maxsize=4096)(_parse)
