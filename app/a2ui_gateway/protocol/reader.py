"""Finds A2UI in a model's answer or in a file."""

import json
import re

from msgspec import Struct

from .carriage import is_a2ui
from .scanner import (
    CLOSE_TAG,
    KIND_KEY,
    MARKERS,
    MESSAGE_START,
    OPEN_TAG,
    WRAPPER_START,
    Span,
    fault,
    spans,
)
from .transcript import Transcript, is_envelope
from .versions import dialect_of

_PUNCTUATION = " \t\r\n,"
_FENCE = "```"
_OPENING_FENCE = re.compile(r"`{3,}+[\w+-]*+\s*+\Z")
_OPENING_WRAPPER = re.compile(rf"{WRAPPER_START.pattern}\s*+\Z")
_UNFINISHED = re.compile(r"(?:\{\s*+\w*+|(?<!`)``?)\Z")
_SSE_FIELD = re.compile(r"^data: ?", re.MULTILINE)
_KEY_END = re.compile(r'"\s*+:')
_TAIL = 200


class Found(Struct, frozen=True):
    """A message and the line on which it starts; or, with `error`, one that is not JSON."""

    message: object
    line: int
    error: str | None = None


def unwrap(value: object) -> list[object]:
    """The messages in one message, a list of them, or an object around that list."""
    if isinstance(value, dict) and not is_a2ui(value):
        for key in ("messages", "value"):
            if isinstance(value.get(key), list):
                return list(value[key])
    return list(value) if isinstance(value, list) else [value]


def split_text(text: str, *, final: bool = True) -> list[str | Found]:
    """Prose and A2UI, in order. Unless the text is `final`, a tail that may become A2UI is left out."""
    return _Splitter(text, final, only_json=False).split()


def read_file(data: bytes) -> list[Found]:
    """The messages in a file. Raises ValueError when there are none."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise ValueError(
            f"the file is not UTF-8 or UTF-16 text: {error.reason} at byte {error.start}"
        ) from None
    if not text.strip():
        raise ValueError("the file is empty")
    is_stream = re.search(r"^data: ?\{", text, re.MULTILINE) is not None
    if is_stream:
        text = _SSE_FIELD.sub("", text)
    only_json = is_stream or re.match(r'[\s\[]*+\{\s*+"', text) is not None
    transcript = Transcript()
    for piece in _Splitter(text, True, only_json).split():
        if isinstance(piece, Found):
            transcript.add(piece.message if is_envelope(piece.message) else piece, piece.line)
    found = [each for line, content in transcript.contents() for each in _found_in(content, line)]
    if not any(each.error or _looks_like_a2ui(each.message) for each in found):
        raise ValueError("no A2UI found: nothing has a key such as createSurface or surfaceUpdate")
    return found


def _found_in(content: object, line: int) -> list[Found]:
    if isinstance(content, Found):
        return [content]
    if not isinstance(content, str):
        return [Found(each, line) for each in unwrap(content) if _looks_like_a2ui(each)]
    return [
        Found(piece.message, line, piece.error and f"in the text part on line {line}: {piece.error}")
        for piece in split_text(content)
        if isinstance(piece, Found)
    ]


def _looks_like_a2ui(value: object) -> bool:
    """A message whose kind is misspelt counts too, so that the decoder can say so."""
    if is_a2ui(value):
        return True
    if not isinstance(value, dict) or not dialect_of(value):
        return False
    replies = ("action", "userAction", "error", "callAgentFunction")
    return any(
        isinstance(body, dict) and "surfaceId" in body and key not in replies for key, body in value.items()
    )


class _Splitter:
    """Finds messages one by one, and cuts the lists, fences and markers around them from the prose."""

    def __init__(self, text: str, final: bool, only_json: bool) -> None:
        self.text = text
        self.final = final
        self.only_json = only_json
        self.pieces: list[str | Found] = []
        self.taken = 0  # Where the text that is in no piece yet begins.
        self.fenced = False  # Whether a fence that was cut has yet to close.
        self.marked = False  # Whether a marker has announced A2UI.
        self.tag: int | None = None  # Where the content of an open tag begins.
        self.counted, self.line = 0, 1

    def split(self) -> list[str | Found]:
        text = self.text
        for span in spans(text):
            if span.kind == "marker":
                self.marker(span)
            elif span.kind == "object":
                self.take(span, self.messages(span))
            elif span.kind == "open" and not self.final:
                if not (span.entered and WRAPPER_START.match(text, span.start)):
                    return self.hold(span.start)
            elif self.is_meant(span):
                lines, cause = fault(text, span)
                span.entered = False
                self.take(span, [_invalid(self.line_at(span.start) + lines, cause)])
        if not self.final:
            return self.hold(self.unfinished())
        if not self.taken and not self.pieces:
            return [text] if text else []
        self.prose(len(text), before_a2ui=False)
        return self.pieces

    def is_meant(self, span: Span) -> bool:
        """Whether a broken object is to be reported whole, rather than searched or left as prose."""
        if span.entered and not self.only_json and MESSAGE_START.search(self.text, span.start, span.end):
            return False
        return self.marked or self.only_json or KIND_KEY.search(self.text, span.start, span.end) is not None

    def messages(self, span: Span) -> list[Found]:
        messages = unwrap(span.value)
        if not (self.marked or self.only_json or any(map(_looks_like_a2ui, messages))):
            return []
        starts = [span.start] * len(messages)
        if messages and messages[0] is not span.value:
            inner = [match.start() for match in MESSAGE_START.finditer(self.text, span.start, span.end)]
            starts = inner if len(inner) == len(messages) else starts
        return [Found(each, self.line_at(start)) for each, start in zip(messages, starts, strict=True)]

    def marker(self, span: Span) -> None:
        if span.value == CLOSE_TAG and self.tag == self.taken:
            content = self.text[self.tag : span.start]
            if content.replace(_FENCE + "json", "").strip(_PUNCTUATION + "[]`"):
                self.pieces.append(_invalid(self.line_at(self.tag), f"{OPEN_TAG} holds no message"))
            self.taken = span.start
        self.prose(span.start, before_a2ui=span.value != CLOSE_TAG)
        self.taken = span.end
        self.marked = span.value != CLOSE_TAG
        self.tag = span.end if span.value == OPEN_TAG else None

    def take(self, span: Span, found: list[Found]) -> None:
        if found:
            self.prose(span.start, before_a2ui=True)
            self.pieces += found
            self.taken = span.end

    def hold(self, position: int) -> list[str | Found]:
        if self.tag is None:
            self.prose(max(position, self.taken), before_a2ui=True)
        return self.pieces

    def unfinished(self) -> int:
        """Where a marker, fence or object that has only begun starts."""
        text = self.text
        if match := _UNFINISHED.search(text, max(len(text) - _TAIL, 0)):
            return match.start()
        begun = (size for each in MARKERS for size in range(len(each)) if text.endswith(each[:size]))
        return len(text) - max(begun)

    def prose(self, end: int, before_a2ui: bool) -> None:
        prose = self.text[self.taken : end]
        if self.taken:
            prose = prose.lstrip(_PUNCTUATION + "]}").removeprefix("[]")
            if self.fenced and _FENCE in prose:
                inside, _, outside = prose.partition(_FENCE)
                prose, self.fenced = inside.rstrip(_PUNCTUATION + "[]}") + outside.lstrip("`"), False
        if before_a2ui:
            prose = _without_tail(_OPENING_WRAPPER, prose)
            if prose.rstrip().endswith("["):
                prose = prose.rstrip(" \t\r\n[")
            if prose.count(_FENCE) % 2:
                prose, self.fenced = _without_tail(_OPENING_FENCE, prose.rstrip()), True
        if self.only_json and _KEY_END.search(prose):
            start = end - len(self.text[self.taken : end].lstrip(_PUNCTUATION))
            self.pieces.append(_invalid(self.line_at(start), "a key stands outside any object"))
        elif prose := prose.strip():
            self.pieces.append(prose)

    def line_at(self, position: int) -> int:
        """Counts from the last position asked for, which is never far away."""
        self.line += self.text.count("\n", self.counted, position) - self.text.count(
            "\n", position, self.counted
        )
        self.counted = position
        return self.line


def _invalid(line: int, cause: str) -> Found:
    return Found(None, line, f"invalid JSON on line {line}: {cause}")


def _without_tail(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.search(text, max(len(text) - _TAIL, 0))
    return text[: match.start()] if match else text
