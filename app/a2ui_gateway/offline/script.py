"""A file as the turns of a conversation: its A2UI, and the words that an export keeps between."""

import json
from collections.abc import Iterator, Sequence
from operator import itemgetter

import msgspec
from msgspec import Struct

from a2ui_gateway.agents.interface import AgentEvent, Text
from a2ui_gateway.offline.playback import as_event
from a2ui_gateway.protocol.reader import Found, split_text


class Exchange(Struct):
    said: str
    answer: list[AgentEvent]


class _Part(Struct):
    text: str


class _Words(Struct):
    role: str
    parts: list[_Part]


def exchanges(content: bytes, messages: Sequence[Found], opening: str) -> list[Exchange]:
    """`opening` stands as the visitor's first words in a file that has none."""
    found: list[tuple[int, AgentEvent | str]] = [*_words(content), *((m.line, as_event(m)) for m in messages)]
    script: list[Exchange] = []
    for _, each in sorted(found, key=itemgetter(0)):
        if isinstance(each, str):
            script.append(Exchange(each, []))
        elif script:
            script[-1].answer.append(each)
        else:
            script.append(Exchange(opening, [each]))
    return script


def _words(content: bytes) -> Iterator[tuple[int, Text | str]]:
    for number, line in enumerate(content.decode(json.detect_encoding(content), "replace").split("\n"), 1):
        try:
            words = msgspec.json.decode(line, type=_Words)
        except (msgspec.DecodeError, RecursionError):
            continue
        text = "".join(part.text for part in words.parts).strip()
        if words.role not in ("user", "ROLE_USER"):
            yield number, Text(str(number), "\n\n".join(p for p in split_text(text) if isinstance(p, str)))
        elif text:
            yield number, text
