"""How a request is spelled in each of the four dialects."""

from base64 import b64encode
from typing import Literal
from urllib.parse import quote

from msgspec import Struct
from yarl import URL

from a2ui_gateway.agents.interface import File, Request
from a2ui_gateway.agents.outgoing import spoken
from a2ui_gateway.protocol.carriage import EXTENSIONS, mime_type
from a2ui_gateway.protocol.changes import Json

Operation = Literal["send", "stream", "get", "subscribe", "cancel"]

_METHODS: dict[Operation, tuple[str, str]] = {
    "send": ("message/send", "SendMessage"),
    "stream": ("message/stream", "SendStreamingMessage"),
    "get": ("tasks/get", "GetTask"),
    "subscribe": ("tasks/resubscribe", "SubscribeToTask"),
    "cancel": ("tasks/cancel", "CancelTask"),
}
_OFFER = ", ".join(EXTENSIONS)


class Call(Struct, frozen=True):
    method: str
    url: URL
    headers: dict[str, str]
    body: Json | None


class Dialect(Struct, frozen=True):
    endpoint: URL
    rest: bool
    modern: bool
    """A2A 1.0 rather than 0.3."""
    tenant: str = ""

    def call(self, operation: Operation, params: Json) -> Call:
        """`params` holds either a message or a task's id."""
        streams = operation in ("stream", "subscribe")
        headers = {
            "accept": "text/event-stream, application/json" if streams else "application/json",
            "a2a-version": "1.0" if self.modern else "0.3",
            "a2a-extensions": _OFFER,
            "x-a2a-extensions": _OFFER,
        }
        if operation == "send" and not self.modern:
            params = params | {"configuration": {"blocking": True, "acceptedOutputModes": []}}
        if not self.rest:
            params = params | {"tenant": self.tenant} if self.tenant else params
            body = {"jsonrpc": "2.0", "id": "1", "method": _METHODS[operation][self.modern], "params": params}
            return Call("POST", self.endpoint, headers, body)

        base = self.endpoint.raw_path.rstrip("/") + ("" if self.modern else "/v1")
        if self.tenant:
            base += "/" + quote(self.tenant, safe="")
        if "message" in params:
            path = f"{base}/message:{operation}"
        else:
            path = f"{base}/tasks/{quote(params['id'], safe='')}" + (
                "" if operation == "get" else f":{operation}"
            )
        url = self.endpoint.with_path(path, encoded=True, keep_query=True)
        if operation == "get" or (operation == "subscribe" and not self.modern):
            return Call("GET", url, headers, None)
        return Call("POST", url, headers, params if "message" in params else {})

    def message(self, request: Request, metadata: Json, context: str, task: str) -> Json:
        parts = [self._ui(message) for message in request.ui]
        if text := spoken(request):
            parts.append({"text": text})
        parts += [self._file(file) for file in request.files]
        message: Json = {"messageId": request.id, "metadata": metadata, "extensions": list(EXTENSIONS)}
        message |= {key: value for key, value in (("contextId", context), ("taskId", task)) if value}
        if self.modern or self.rest:
            return message | {"role": "ROLE_USER", "parts" if self.modern else "content": parts}
        parts = [{"kind": next(iter(part)), **part} for part in parts]
        return message | {"kind": "message", "role": "user", "parts": parts}

    def _ui(self, message: Json) -> Json:
        kind = mime_type(message)
        metadata = {"mimeType": kind}
        if self.modern:
            return {"data": message, "metadata": metadata, "mediaType": kind}
        if self.rest:
            return {"data": {"data": message}, "metadata": metadata}
        return {"data": message, "metadata": metadata, "mimeType": kind}

    def _file(self, file: File) -> Json:
        content = file.url or b64encode(file.data).decode()
        if self.modern:
            return {
                "url" if file.url else "raw": content,
                "filename": file.name,
                "mediaType": file.media_type,
            }
        key = ("uri", "bytes")[not file.url]
        if self.rest:
            key = "fileWith" + key.title()
            # The Python SDK, the one server of this dialect in use, keeps base64 text in the bytes field.
            content = file.url or b64encode(content.encode()).decode()
        return {"file": {key: content, "name": file.name, "mimeType": file.media_type}}
