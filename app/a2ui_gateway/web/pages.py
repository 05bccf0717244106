"""The conversation's page, and the list of a visitor's conversations."""

import asyncio
import gzip
from contextlib import suppress
from datetime import timedelta
from time import time

from babel.dates import format_timedelta
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from a2ui_gateway.agents.interface import Card, TransportError
from a2ui_gateway.conversation.conversation import PAGE_ITEMS
from a2ui_gateway.conversation.view import View, Viewpoint
from a2ui_gateway.web.assets import accepts_gzip
from a2ui_gateway.web.visit import Visit, new_id, visit_of

CARD_PATIENCE = 0.5


async def conversation_page(request: Request) -> Response:
    visit = await visit_of(request)
    await visit.choose_conversation()
    response = await show_conversation(visit, "page.html")
    visit.remember(response)
    return response


async def show_conversation(visit: Visit, template: str) -> Response:
    query = visit.request.query_params
    card = await _card(visit)

    def draw(view: View, viewpoint: Viewpoint) -> Response:
        html = visit.render(
            template,
            card=card,
            agents=list(visit.gateway.contexts),
            view=view,
            busy=bool(view.state.turns),
            start=viewpoint.start,
            earlier=max(0, viewpoint.start - 2 * PAGE_ITEMS) if viewpoint.start else None,
            once=new_id(),
            note=query.get("note", ""),
            still="still" in query,
        )
        return _page(visit, html)

    return await visit.conversation().look(visit.audience, visit.start, draw)


async def new_conversation(request: Request) -> Response:
    visit = await visit_of(request)
    return RedirectResponse(visit.url("", c=new_id()), 303)


async def history_page(request: Request) -> Response:
    visit = await visit_of(request)
    conversations = [
        (
            label,
            format_timedelta(
                timedelta(seconds=min(-1, updated - time())), add_direction=True, locale=visit.audience.locale
            ),
        )
        for label, updated in await visit.gateway.hub.owned(visit.context, visit.visitor.id)
    ]
    card, agents = await _card(visit), list(visit.gateway.contexts)
    return _page(visit, visit.render("history.html", card=card, agents=agents, conversations=conversations))


async def delete_conversation(request: Request) -> Response:
    visit = await visit_of(request)
    await visit.conversation().delete()
    return RedirectResponse(visit.url("history", c=None), 303)


async def _card(visit: Visit) -> Card:
    """The page does not wait long for an agent that is slow or down."""

    async def read() -> Card | None:
        with suppress(TransportError):
            return await visit.context.agent.card()
        return None

    reading = visit.context.process.spawn(read())
    await asyncio.wait([reading], timeout=CARD_PATIENCE)
    return (reading.result() if reading.done() else None) or Card(visit.agent)


def _page(visit: Visit, html: bytes) -> Response:
    headers = {"cache-control": "no-store"}
    if accepts_gzip(visit.request):
        return HTMLResponse(gzip.compress(html, 3), headers=headers | {"content-encoding": "gzip"})
    return HTMLResponse(html, headers=headers)
