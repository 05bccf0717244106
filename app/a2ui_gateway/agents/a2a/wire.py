"""What an agent answers, in one shape for all four dialects."""

import binascii
from base64 import b64decode
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from a2ui_gateway.agents.interface import File, Ui, Unreadable
from a2ui_gateway.protocol.carriage import MIME_TYPES, is_a2ui
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.reader import unwrap

Id = str | int | None

_WRAPPERS = ("statusUpdate", "artifactUpdate", "task", "message")


class Message(Struct, rename="camel"):
    message_id: Id = None
    role: str | None = None
    parts: list[Any] | None = None
    content: Any = None
    metadata: Json | None = None

    @property
    def from_user(self) -> bool:
        return self.role in ("user", "ROLE_USER")

    def all_parts(self) -> list[Any]:
        return self.parts or (self.content if isinstance(self.content, list) else [])


class Status(Struct):
    state: str | None = None
    message: Message | str | None = None


class Artifact(Struct, rename="camel"):
    artifact_id: Id = None
    parts: list[Any] | None = None
    metadata: Json | None = None


class Event(Message, rename="camel"):
    """A task, a message, a status update or an artifact update: hand-written agents do not say which."""

    id: Id = None
    task_id: Id = None
    context_id: Id = None
    status: Status | str | None = None
    final: bool | None = None
    artifact: Artifact | None = None
    append: bool | None = None
    last_chunk: bool | None = None
    history: list[Message] | None = None
    artifacts: list[Artifact] | None = None

    @property
    def is_task(self) -> bool:
        whole = self.history is not None or self.artifacts is not None
        return whole or (self.status is not None and self.id is not None and self.task_id is None)

    @property
    def state(self) -> str:
        state = self.status.state if isinstance(self.status, Status) else self.status
        return _state_name(state) if state else ""

    @property
    def has_ended(self) -> bool:
        return self.state in ("completed", "failed", "rejected", "cancelled")


class Refusal(Exception):
    """An error from the agent, under its JSON-RPC code or else its HTTP status."""

    def __init__(self, code: object, said: object) -> None:
        super().__init__(f"{code}: {said}")
        self.code = code


def read_event(value: object) -> Event | None:
    """None if `value` is not A2A. Raises Refusal."""
    if not isinstance(value, dict):
        return None
    if error := value.get("error"):
        details = error if isinstance(error, dict) else {"message": error}
        raise Refusal(details.get("code"), details.get("message"))
    result = value.get("result", value)
    if isinstance(result, dict) and "status" not in result:
        result = next((result[key] for key in _WRAPPERS if key in result), result)
    try:
        event = msgspec.convert(result, Event)
    except msgspec.ValidationError:
        return None
    return event if event.status or event.artifact or event.is_task or event.role or event.parts else None


def _state_name(state: str) -> str:
    return state.lower().removeprefix("task_state_").replace("_", "-").replace("canceled", "cancelled")


TOOL_CALL = object()


def read_part(part: object) -> list[Any]:
    """Strings of text, Ui, File, Unreadable or TOOL_CALL. Reasoning and other data give nothing."""
    if not isinstance(part, dict):
        return []
    metadata = part.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    if metadata.get("adk_thought"):
        return []
    if metadata.get("adk_type"):
        return [TOOL_CALL]
    data = part.get("data")
    if data is None:
        if isinstance(text := part.get("text"), str):
            return [text] if text else []
        if is_a2ui(part):
            return [Ui({key: value for key, value in part.items() if key not in ("kind", "metadata")})]
        return _file(part)
    if is_a2ui(data):
        return [Ui(data)]
    labels = (metadata.get("mimeType"), part.get("mimeType"), part.get("mediaType"))
    labelled = any(label in MIME_TYPES for label in labels)
    if isinstance(data, dict) and len(data) == 1:
        data = data.get("data", data)  # 0.3 HTTP+JSON
    if labelled and isinstance(data, str):
        return [data]
    messages = unwrap(data)
    return [Ui(message) for message in messages] if labelled or any(map(is_a2ui, messages)) else []


def _file(part: Json) -> list[File | Unreadable | str]:
    source = part["file"] if isinstance(part.get("file"), dict) else part

    def field(*keys: str) -> str:
        return next((source[key] for key in keys if isinstance(source.get(key), str)), "")

    name, media_type = field("name", "filename"), field("mimeType", "mediaType") or "application/octet-stream"
    if url := field("uri", "url", "fileWithUri"):
        return [File(name, media_type, url=url)]
    if not (encoded := field("bytes", "raw", "fileWithBytes")):
        return []
    try:
        data = b64decode(encoded + "==", altchars=b"-_")
    except ValueError:
        return [Unreadable(f"The file {name[:100]!r} is not valid base64.")]
    if "fileWithBytes" in source:  # The Python SDK keeps base64 text in this field of bytes.
        with suppress(binascii.Error):
            data = b64decode(data, validate=True)
    return (
        [data.decode(errors="replace")] if media_type in MIME_TYPES else [File(name, media_type, data=data)]
    )
