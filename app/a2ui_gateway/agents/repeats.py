"""Drops what an agent sends twice in a turn. Applied again, it would overwrite what the visitor has typed."""

import msgspec

from a2ui_gateway.agents.interface import AgentEvent, Text, Ui

REMEMBERED = 20_000
"""How much of a turn that never ends is kept in mind."""

encode_sorted = msgspec.json.Encoder(order="sorted").encode


class Repeats:
    """A message is a repeat only if what followed it the first time follows it again, so A, B, A stands."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._latest: dict[str, dict[str, int]] = {}
        """For each surface, the last message of each kind, and under "" the last of all."""

    def filter(self, group: list[AgentEvent], *, suspect: bool) -> list[AgentEvent]:
        """`group` came together. Unless it is `suspect`, it is only noted."""
        if len(self._seen) > REMEMBERED:
            self._seen, self._latest = set(), {}
        marks = [0 if isinstance(event, Text) else _mark(event) for event in group]
        places = {mark: index for index, mark in enumerate(marks) if mark in self._seen} if suspect else {}
        kept: list[AgentEvent] = []
        noted: list[tuple[str, str, int]] = []
        changed: set[tuple[str, str]] = set()
        for index, (event, mark) in enumerate(zip(group, marks, strict=True)):
            surface, kind = _target(event)
            if mark in places and not changed & {(surface, kind), (surface, "deleteSurface")}:
                latest = self._latest.get(surface, {})
                ends = (latest.get(""), None if kind == "deleteSurface" else latest.get(kind))
                if not kind or any(places.get(end or 0, -1) >= index for end in ends):
                    continue
            kept.append(event)
            if mark:
                noted.append((surface, kind, mark))
                changed.add((surface, kind))
        for surface, kind, mark in noted:
            self._seen.add(mark)
            if kind == "deleteSurface":
                self._latest.pop(surface, None)
            if kind:
                self._latest.setdefault(surface, {}).update({"": mark, kind: mark})
        return kept


def _mark(event: AgentEvent) -> int:
    return hash(encode_sorted(event.message if isinstance(event, Ui) else event))


def _target(event: AgentEvent) -> tuple[str, str]:
    if isinstance(event, Ui) and isinstance(event.message, dict):
        for kind, body in event.message.items():
            if isinstance(body, dict) and isinstance(surface := body.get("surfaceId"), str):
                return surface, kind
    return "", ""
