"""What starts an AG-UI run. Where the A2UI middleware is absent, this does its part."""

from base64 import b64encode

import msgspec
from msgspec import Struct

from a2ui_gateway.agents.interface import File, Request
from a2ui_gateway.agents.outgoing import metadata, spoken
from a2ui_gateway.protocol.changes import Json

RENDER_TOOL = "render_a2ui"

_TOOL = {
    "name": RENDER_TOOL,
    "description": (
        "Show the user an interface, as A2UI v0.9. Components are a flat list and name each other by id, "
        'and one is "root". Each is {"id", "component": TYPE, ...properties}. A value is a literal, or '
        '{"path": "/pointer"} into data. Types: Text(text, variant?: h1-h5|body|caption), Image(url), '
        "Icon(name), Video(url), AudioPlayer(url), Row(children), Column(children), List(children), "
        "Card(child), Tabs(tabs: [{title, child}]), Modal(trigger, content), Divider, "
        "Button(child, action: {event: {name, context?: {key: value}}}), TextField(label, value), "
        "CheckBox(label, value), ChoicePicker(options: [{label, value}], value), Slider(value, min, max), "
        "DateTimeInput(value, enableDate, enableTime). Bind an input's value to a path. children is a list "
        'of ids, or {"componentId", "path"} to repeat one component over a list.'
    ),
    "parameters": {
        "type": "object",
        "properties": {
            "surfaceId": {"type": "string"},
            "components": {"type": "array", "items": {"type": "object"}},
            "data": {"type": "object"},
        },
        "required": ["surfaceId", "components"],
    },
}


class Thread(Struct, omit_defaults=True):
    """The checkpoint: what the last run leaves for the next."""

    activities: bool = False
    """The agent sends A2UI activities, so it reads actions from forwardedProps, as the middleware does."""
    unanswered: dict[str, str] = {}
    """Calls of the render tool that await a result, each with its message's id."""
    interrupts: list[str] = []

    @classmethod
    def read(cls, checkpoint: Json) -> "Thread":
        try:
            return msgspec.convert(checkpoint, cls)
        except msgspec.ValidationError:
            return cls()


def run_input(request: Request, thread: Thread, capabilities: Json) -> Json:
    messages: list[Json] = [
        {"id": f"{request.conversation}-{number}", "role": "user" if role == "user" else "assistant"}
        | {"content": text}
        for number, (role, text) in enumerate(request.history)
    ]
    for call, message in thread.unanswered.items():
        messages += _exchange(message, call, RENDER_TOOL, "{}", '{"status":"rendered"}')
    forwarded = metadata(request, capabilities)
    action = next(filter(None, (m.get("action") or m.get("userAction") for m in request.ui)), None)
    if request.ui:
        forwarded["a2uiMessages"] = request.ui
    if action:
        forwarded["a2uiAction"] = {"userAction": action}
        if not thread.activities:
            told = _json(action)
            messages += _exchange(
                f"{request.id}-0", request.id, "log_a2ui_event", told, f"The user did: {told}"
            )
    text = spoken(request)
    if text or request.files:
        parts = [{"type": "text", "text": text}] * bool(text) + [_file(file) for file in request.files]
        messages.append({"id": request.id, "role": "user", "content": parts if request.files else text})
    answer = {"status": "resolved", "payload": action or text}
    resume = {"resume": [{"interruptId": name, **answer} for name in thread.interrupts]}
    return {
        "threadId": request.conversation,
        "runId": request.id,
        "messages": messages,
        "tools": [_TOOL],
        "context": [],
        "state": {},
        "forwardedProps": forwarded,
    } | (resume if thread.interrupts else {})


def _exchange(message: str, call: str, tool: str, arguments: str, result: str) -> list[Json]:
    calls = [{"id": call, "type": "function", "function": {"name": tool, "arguments": arguments}}]
    return [
        {"id": message, "role": "assistant", "content": "", "toolCalls": calls},
        {"id": f"{call}-result", "role": "tool", "toolCallId": call, "content": result},
    ]


def _file(file: File) -> Json:
    kind = file.media_type.partition("/")[0]
    source = {"type": "url" if file.url else "data", "value": file.url or b64encode(file.data).decode()}
    return {
        "type": kind if kind in ("image", "audio", "video") else "document",
        "source": source | {"mimeType": file.media_type},
        "metadata": {"filename": file.name},
    }


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
