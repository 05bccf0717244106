"""From bytes to JSON values, in linear time and bounded memory."""

import codecs
import json
import math
from typing import Any

import msgspec

from a2ui_gateway.agents.interface import Unreadable

_decode = msgspec.json.Decoder().decode
_HEADROOM = 400


def too_large(limit: int) -> Unreadable:
    return Unreadable(f"The message is larger than the limit of {limit:,} bytes (max-message-size).")


TOO_DEEP = Unreadable("The message is nested too deeply.")


def parse(payload: bytes) -> Any:
    """A value that msgspec can encode again, or Unreadable."""
    try:
        try:
            value = _decode(payload)
        except ValueError:
            value = _parse_loosely(payload)
    except RecursionError:
        return TOO_DEEP
    except ValueError as error:
        return Unreadable(f"The message is not JSON: {error}")
    shallow = len(payload) < _HEADROOM or payload.count(b"[") + payload.count(b"{") < _HEADROOM // 2
    return value if shallow or has_headroom(value) else TOO_DEEP


def is_meant(payload: bytes | Unreadable) -> bool:
    """Whether an event that cannot be read was a message, rather than a word such as "ping" or "[DONE]"."""
    return isinstance(payload, Unreadable) or payload.lstrip().startswith(b"{")


def _parse_loosely(payload: bytes) -> Any:
    """Python agents write NaN, and JavaScript agents cut emoji in half. Neither is worth a whole message."""
    value = json.loads(
        payload.decode("utf-8-sig", "replace"),
        parse_constant=lambda _: None,
        parse_float=lambda text: number if math.isfinite(number := float(text)) else None,
    )
    text = json.dumps(value, ensure_ascii=False)
    return _decode(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def has_headroom(value: object) -> bool:
    """What only just decodes here would overflow the stack of whoever encodes it later."""
    for _ in range(_HEADROOM):
        value = [value]
    try:
        msgspec.json.encode(value)
    except RecursionError:
        return False
    return True


class Lines:
    """Splits at CR, LF and CRLF alone. Of a line over the limit, only enough to tell so is kept."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._tail = bytearray()
        self._skip = codecs.BOM_UTF8

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that `chunk` completes. An empty chunk is the end of the stream."""
        if not chunk:
            return [bytes(self._tail)]
        chunk = chunk.removeprefix(self._skip)
        self._skip = b"\n" if chunk.endswith(b"\r") else b""
        lines = chunk.splitlines()
        rest = lines.pop() if lines and not chunk.endswith((b"\n", b"\r")) else b""
        if lines and self._tail:
            lines[0] = bytes(self._tail) + lines[0]
            self._tail.clear()
        if len(self._tail) <= self.limit + len(b"data: "):
            self._tail += rest
        return lines


class JsonLines:
    def __init__(self, limit: int) -> None:
        self._lines = Lines(limit)

    def feed(self, chunk: bytes) -> list[bytes | Unreadable]:
        limit = self._lines.limit
        lines = self._lines.feed(chunk)
        return [too_large(limit) if len(line) > limit else line for line in lines if line.strip()]


class ServerEvents:
    """The data of each server-sent event."""

    def __init__(self, limit: int) -> None:
        self._lines = Lines(limit)
        self._data = bytearray()

    def feed(self, chunk: bytes) -> list[bytes | Unreadable]:
        """An empty chunk is the end of the stream, and ends an event whose blank line was forgotten."""
        events: list[bytes | Unreadable] = []
        data, limit = self._data, self._lines.limit
        for line in self._lines.feed(chunk) + ([] if chunk else [b""]):
            if line.startswith(b"data:"):
                if len(data) <= limit + 1:
                    data += line[6:] if line.startswith(b"data: ") else line[5:]
                    data += b"\n"
            elif data and not line:
                del data[-1]
                if len(data) > limit:
                    events.append(too_large(limit))
                elif data:
                    events.append(bytes(data))
                data.clear()
        return events
