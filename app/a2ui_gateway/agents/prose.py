"""An agent's text, whole or in deltas, as prose and the A2UI written inside it."""

from zlib import crc32

from a2ui_gateway.agents.framing import TOO_DEEP, has_headroom, too_large
from a2ui_gateway.agents.interface import AgentEvent, Text, Ui, Unreadable
from a2ui_gateway.protocol.reader import Found, split_text

Fingerprint = tuple[int, int]
"""A text's length and checksum, which can follow a stream without keeping it."""

_NOTHING: Fingerprint = (0, 0)
_REREADS = 32


def fingerprint(text: str, before: Fingerprint = _NOTHING) -> Fingerprint:
    return before[0] + len(text), crc32(text.encode(), before[1])


class Prose:
    """One text. Each stretch of prose between A2UI has a key of its own, so that the order is kept.

    Only the window that begins where prose last reached the end is read again, and only `_REREADS` times
    over on average, which keeps a long stream linear.
    """

    def __init__(self, key: str, limit: int) -> None:
        self.key = key
        self.received = _NOTHING
        self._limit = limit
        self._stretches = [_NOTHING]
        self._gap = ""  # Space that is shown once more prose follows.
        self._window: list[str] = []
        self._size = self._unread = self._braces = 0
        self._allowance = 100_000
        self._done = 0  # The window's pieces that have been given whole,
        self._given = 0  # and how much of the next.
        self._overflowed = False

    def fingerprints(self) -> list[Fingerprint]:
        """Of all that was received, and of each stretch that was shown."""
        return [self.received, *self._stretches]

    def has_said(self, marks: set[Fingerprint]) -> bool:
        return not marks.isdisjoint((self.received, *self._stretches[-32:]))

    def rest_of(self, text: str) -> str | None:
        """What `text` adds, if it begins by restating all that was received."""
        length = self.received[0]
        return text[length:] if len(text) >= length and fingerprint(text[:length]) == self.received else None

    def feed(self, text: str, *, final: bool = False) -> list[AgentEvent]:
        self.received = fingerprint(text, self.received)
        if self._overflowed or not (text or self._window):
            return []
        self._window.append(text)
        self._size += len(text)
        self._unread += len(text)
        self._braces += text.count("{") - text.count("}")
        self._allowance += len(text) * _REREADS
        due = self._unread * 8 >= self._size or (self._braces <= 0 and self._allowance >= self._size)
        events = self._read(final) if final or due or self._size > self._limit else []
        if self._size > self._limit:
            self._overflowed, self._window = True, []
            events.append(too_large(self._limit))
        return events

    def interrupt(self) -> None:
        """Something else has been shown, so further prose belongs below it."""
        if self._stretches[-1] != _NOTHING:
            self._stretches.append(_NOTHING)

    def retract(self) -> list[AgentEvent]:
        return [Text(f"{self.key}.{n}", "") for n, shown in enumerate(self._stretches) if shown != _NOTHING]

    def _read(self, final: bool) -> list[AgentEvent]:
        window = "".join(self._window)
        self._window, self._unread = [window], 0
        self._allowance -= len(window)
        pieces = split_text(window, final=final)
        events: list[AgentEvent] = []
        for index in range(self._done, len(pieces)):
            piece = pieces[index]
            if isinstance(piece, Found):
                self.interrupt()
                events.append(_event(piece))
                self._done, self._given = index + 1, 0
                continue
            if index > self._done:
                self.interrupt()
                self._done, self._given = index, 0
            piece = piece.strip()
            if fresh := piece[self._given :]:
                if index == self._given == 0:
                    self._gap += window[: len(window) - len(window.lstrip())]
                events.append(self._show(fresh))
                self._given = len(piece)
        if final or _ends_in_prose(window, pieces):
            self._gap = (self._gap + window[len(window.rstrip()) :])[-200:]
            self._window = []
            self._size = self._braces = self._done = self._given = 0
        return events

    def _show(self, text: str) -> Text:
        before = self._stretches[-1]
        text, self._gap = (self._gap if before[0] else "") + text, ""
        self._stretches[-1] = fingerprint(text, before)
        return Text(f"{self.key}.{len(self._stretches) - 1}", text, append=before[0] > 0)


def _ends_in_prose(window: str, pieces: list[str | Found]) -> bool:
    """Whether nothing was held back, so that what follows can be read on its own."""
    content, last = window.strip(), pieces[-1] if pieces else ""
    if last == content:
        return True
    if isinstance(last, Found) or not last or not content.endswith(last):
        return False
    return len(pieces) > 1 and split_text(window) == pieces


def _event(found: Found) -> AgentEvent:
    if found.error:
        return Unreadable(found.error)
    return Ui(found.message) if has_headroom(found.message) else TOO_DEEP
