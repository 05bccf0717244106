"""The limits around the two routes that hold on to something: a stream, and a post that begins a log."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from a2ui_gateway.rendering.language import N_
from a2ui_gateway.web import sending, stream
from a2ui_gateway.web.visit import Visit, visit_of


async def send(request: Request) -> Response:
    visit = await visit_of(request)
    if not visit.conversation().journal.number:
        owned = await visit.gateway.hub.owned(visit.context, visit.visitor.id)
        full = len(owned) >= visit.gateway.settings.max_conversations
        if full and all(label.id != visit.conversation_id for label, _ in owned):
            advice = N_("You have too many conversations. Delete some to start another.")
            raise HTTPException(429, advice, {"a2ui-full": "conversations"})  # so the page does not try again
    return await sending.send(request)


async def events(request: Request) -> Response:
    """A poll ends by itself, so it is the way on for a page that is refused a stream."""
    visit = await visit_of(request)
    response = await stream.events(request)
    return response if "once" in request.query_params else _Admitted(response, visit)


class _Admitted(Response):
    """A stream that counts against its visitor, and ends with their sign-in."""

    def __init__(self, response: Response, visit: Visit) -> None:
        self._response = response
        self._visitor = visit.visitor
        self._quotas = visit.gateway.quotas

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        seconds, expired = self._visitor.seconds, False
        deadline = None if seconds is None else asyncio.get_running_loop().time() + seconds

        async def while_signed_in() -> Message:
            nonlocal expired
            try:
                async with asyncio.timeout_at(deadline):
                    return await receive()
            except TimeoutError:
                expired = True
                return {"type": "http.disconnect"}

        with self._quotas.stream(self._visitor.id):
            await self._response(scope, receive if deadline is None else while_signed_in, send)
        if expired:
            await send({"type": "http.response.body", "body": b""})
