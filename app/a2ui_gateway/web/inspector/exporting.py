"""A conversation as JSONL that `preview`, `render` and `check` read. Words are written as A2A messages."""

from collections.abc import Iterator
from typing import Any

from msgspec.json import Encoder
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.conversation.journal import STATES
from a2ui_gateway.conversation.state import Said, Shown, State, Told
from a2ui_gateway.protocol.changes import Json, OpenSurface
from a2ui_gateway.protocol.encode import surface_messages
from a2ui_gateway.web.inspector.history import History, consult
from a2ui_gateway.web.visit import visit_of


async def export(request: Request) -> Response:
    """What the page shows now or, with `log`, every message as it was sent."""
    visit = await visit_of(request)
    whole = "log" in request.query_params
    if whole and not visit.gateway.settings.inspect:
        raise HTTPException(404, "The whole log is kept only with --inspect.")
    await visit.choose_conversation()

    def write(history: History) -> bytes:
        return Encoder().encode_lines(_log(history) if whole else _state(history.state_at()))

    headers = {
        "content-disposition": f'attachment; filename="conversation{"-log" * whole}.jsonl"',
        "cache-control": "no-store",
    }
    return Response(await consult(visit.conversation(), write), 200, headers, "application/jsonl")


def _state(state: State) -> Iterator[Json]:
    for item in state.items.values():
        if isinstance(item, Said | Told):
            yield _message("user" if isinstance(item, Said) else "agent", text=item.text)
        elif isinstance(item, Shown):
            it = state.surfaces.live[item.surface]
            opened = OpenSurface(it.id, it.dialect, it.catalog, it.theme, it.send_data_model)
            yield from surface_messages(opened, it.root, it.components.values(), it.data)


def _log(history: History) -> Iterator[Any]:
    secrets = history.secrets
    if history.snapshot:
        yield from _state(secrets.state(STATES.decode(history.snapshot)))
    # A text that other changes interrupted has a step for each stretch, and the last holds it all.
    whole = {step.run: step.content for step in history.steps if step.kind == "told"}
    for step in history.steps:
        content = secrets.value(step.content)
        if step.kind == "message":
            yield content
        elif step.kind == "sent":
            yield _message("user", data=content)
        elif step.kind == "said":
            yield _message("user", text=content)
        elif step.kind == "told" and (text := whole.pop(step.run, "")):
            yield _message("agent", text=secrets.text(text))


def _message(role: str, **part: Any) -> Json:
    return {"role": role, "parts": [part]}
