"""What went over the wire, made fit to read."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import DecodeError, json

from a2ui_gateway.agents.interface import Wire
from a2ui_gateway.protocol.versions import KINDS
from a2ui_gateway.web.inspector.history import History

LONGEST = 200_000
_KINDS = re.compile(
    rf'"({"|".join(KINDS)}|userAction|error|text|delta|(?<=data":\{{")action|(?<=,")action(?=":\{{"name))\\?"\s*:'
    r'|"(?:state|method|type)":\s*"([\w/-]{1,40})"'
)


def gist(wire: Wire) -> str:
    """The first line of its head, and what its body seems to hold."""
    kinds = dict.fromkeys(kind or state for kind, state in _KINDS.findall(wire.body[:LONGEST]))
    return " · ".join(filter(None, [wire.head.partition("\n")[0], *list(kinds)[:6]])) or "other content"


def pretty(value: Any) -> str:
    """For a value that is already masked."""
    text = value if isinstance(value, str) else json.format(json.encode(value)).decode()
    return (
        text if len(text) <= LONGEST else f"{text[:LONGEST]}\n… and {len(text) - LONGEST:,} more characters"
    )


def opened(history: History, index: int) -> str:
    """One piece of traffic, masked. The turn's other pieces may hold the rest of a secret."""
    turn, wire = history.traffic[index]
    bodies = {
        at: _parsed(each.body)
        for at, (its, each) in enumerate(history.traffic)
        if its == turn and each.sent == wire.sent
    }
    chunks: list[str] = []
    for at, body in bodies.items():
        if at == index:
            first = len(chunks)
        _texts(body, chunks.append)
    masked = iter(history.secrets.chunks(chunks)[first:])
    body = history.secrets.value(_texts(bodies[index], lambda _: next(masked)))
    return "\n\n".join(filter(None, [history.secrets.text(wire.head), pretty(body)]))


def _parsed(body: str) -> Any:
    try:
        return json.decode(body)
    except (DecodeError, RecursionError):
        return body


def _texts(value: Any, change: Callable[[str], object], key: str = "text", depth: int = 0) -> Any:
    """A copy with each piece of prose changed."""
    if isinstance(value, str):
        return change(value) if key in ("text", "delta") else value
    if depth > 20 or not isinstance(value, dict | list):
        return value
    if isinstance(value, list):
        return [_texts(each, change, key, depth + 1) for each in value]
    return {name: _texts(each, change, name, depth + 1) for name, each in value.items()}
