"""What the agent said in saved A2A traffic: tasks, responses and stream events of A2A 0.3 and 1.0."""

from typing import Any

import msgspec

from .carriage import is_a2ui

# In the order in which their content came about.
_HOLDERS = (
    "result",
    "task",
    "statusUpdate",
    "artifactUpdate",
    "history",
    "artifacts",
    "artifact",
    "status",
    "message",
)


def is_envelope(value: object) -> bool:
    if not isinstance(value, dict) or is_a2ui(value):
        return False
    return not value.keys().isdisjoint((*_HOLDERS, "parts", "jsonrpc", "data"))


class _Text(msgspec.Struct):
    chunks: list[str]
    size: int


class Transcript:
    """Collects the parts' data and texts in order, without the repeats that streams are full of."""

    def __init__(self) -> None:
        self._contents: list[tuple[int, object]] = []
        self._message_ids: set[str] = set()
        self._texts: dict[str, _Text] = {}

    def add(self, value: object, line: int) -> None:
        """Take an envelope apart. Anything else is kept as it is."""
        if not isinstance(value, dict):
            self._contents.append((line, value))
            return
        pending: list[Any] = [value]
        while pending:
            each = pending.pop()
            if isinstance(each, list):
                pending += reversed(each)
            elif not isinstance(each, dict):
                continue
            elif isinstance(parts := each.get("parts", each.get("content")), list):
                self._add_parts(each, parts, line)
            elif is_a2ui(each) or "data" in each:
                self._contents.append((line, each if is_a2ui(each) else each["data"]))
            else:
                pending += [each[key] for key in reversed(_HOLDERS) if key in each]

    def contents(self) -> list[tuple[int, object]]:
        """Each text or data with its line."""
        return [
            (line, "".join(each.chunks) if isinstance(each, _Text) else each) for line, each in self._contents
        ]

    def _add_parts(self, holder: dict[str, Any], parts: list[Any], line: int) -> None:
        if holder.get("role") in ("user", "ROLE_USER"):
            self._texts.clear()
            return
        if isinstance(message_id := holder.get("messageId"), str):
            if message_id in self._message_ids:
                return
            self._message_ids.add(message_id)
        artifact = holder.get("artifactId")
        for part in parts:
            if not isinstance(part, dict):
                continue
            metadata = part.get("metadata")
            if isinstance(metadata, dict) and (metadata.get("adk_thought") or metadata.get("adk_type")):
                continue
            if isinstance(part.get("text"), str):
                self._add_text(artifact if isinstance(artifact, str) else "", part["text"], line)
            else:
                self._texts.clear()  # Text that follows must stay behind this part.
                data = part.get("data", part)
                # 0.3 over REST calls the parts "content", and wraps their data twice.
                self._contents.append((line, data.get("data", data) if isinstance(data, dict) else data))

    def _add_text(self, source: str, chunk: str, line: int) -> None:
        """A message may be cut across deltas, and nothing marks the whole text that may follow them."""
        text = self._texts.get(source)
        if text is None:
            text = self._texts[source] = _Text([], 0)
            self._contents.append((line, text))
        if len(chunk) >= text.size > 1 and chunk.startswith("".join(text.chunks)):
            text.chunks, text.size = [], 0
        text.chunks.append(chunk)
        text.size += len(chunk)
