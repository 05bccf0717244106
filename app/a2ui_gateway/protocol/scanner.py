"""Finds the JSON objects in a text, broken ones too, in linear time."""

import json
import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from .versions import KINDS

OPEN_TAG, CLOSE_TAG, _ = MARKERS = ("<a2ui-json>", "</a2ui-json>", "---a2ui_JSON---")

_MARKER = "|".join(MARKERS)
_KIND = rf"""["']?(?:{"|".join(KINDS)})["']?\s*+:"""
_VERSION = r"""["']?version["']?\s*+:\s*+["'][^"'\n]{0,20}+["']\s*+,?\s*+"""
KIND_KEY = re.compile(_KIND)
MESSAGE_START = re.compile(rf"\{{\s*+(?:{_VERSION})?{_KIND}")
WRAPPER_START = re.compile(r'\{\s*+"(?:messages|value)"\s*+:\s*+\[')

# A marker in backticks is being talked about.
_START = re.compile(rf"""(?<!`)(?:{_MARKER})|(?<=```)(?:{_MARKER})|\{{\s*+["']|{MESSAGE_START.pattern}""")
# A string ends with its line, so that one lost quote does not turn the rest of the text inside out.
_NEXT = re.compile(rf"""(?:[^"{{}}`<]++|"(?:[^"\\\n]++|\\.?)*+"?|(?!```|{OPEN_TAG}|{CLOSE_TAG})[`<])*+(.?)""")


class Span(msgspec.Struct):
    """An object or a marker. An object that is `open` runs to the end of the text."""

    kind: Literal["marker", "object", "broken", "open"]
    start: int
    end: int
    value: object = None
    entered: bool = False
    """It is no message itself, so the spans inside it follow, unless the caller clears this."""


def spans(text: str) -> Iterator[Span]:
    position = searched = 0
    while match := _START.search(text, position):
        start = match.start()
        if text[start] != "{":
            span = Span("marker", start, match.end(), match[0])
        else:
            is_message = MESSAGE_START.match(text, start) is not None
            span = _object(text, start, is_message)
            # Only the outermost is entered, so nothing is read more than twice.
            if span.kind != "object" and not is_message and start >= searched:
                span.entered, searched = True, span.end
        yield span
        position = start + 1 if span.entered else span.end


def fault(text: str, span: Span) -> tuple[int, str]:
    """How many lines into a span that is not JSON its fault lies, and what that is."""
    source = text[span.start : span.end].rstrip()
    try:
        json.loads(source)
        msgspec.json.decode(source)  # Stricter: NaN, numbers out of range, half a surrogate pair.
    except json.JSONDecodeError as error:
        cause = "it ends before its closing brace" if error.pos >= len(source) else error.msg
        return error.lineno - 1, cause[0].lower() + cause[1:].removesuffix(" at").removesuffix(" starting")
    except (ValueError, msgspec.DecodeError) as error:
        return 0, str(error)
    except RecursionError:
        return 0, "it is nested too deeply"
    return 0, "it is followed by a character that JSON does not allow"


def _object(text: str, start: int, is_message: bool) -> Span:
    column = _column(text, start) or 0
    depth, position = 1, start + 1
    while depth:
        match = _NEXT.match(text, position)
        assert match  # The pattern matches the empty string.
        position, token = match.end(), match[1]
        if token == "}":
            depth -= 1
        elif not token:
            return Span("open", start, position)
        elif token != "{" or (is_message and _starts_next_message(text, position - 1, column)):
            return Span("broken", start, position - 1)
        else:
            depth += 1
    try:
        return Span("object", start, position, msgspec.json.decode(text[start:position]))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return Span("broken", start, position)


def _starts_next_message(text: str, position: int, column: int) -> bool:
    """A message that lost a brace ends where another begins a line, indented no further."""
    if not MESSAGE_START.match(text, position):
        return False
    indent = _column(text, position)
    return indent is not None and indent <= column and not text[position - indent : position].strip()


def _column(text: str, position: int) -> int | None:
    newline = text.rfind("\n", max(position - 40, 0), position)
    return position - newline - 1 if newline >= 0 or position < 40 else None
