"""The ASGI app."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from a2ui_gateway.settings import Settings
from a2ui_gateway.store.interface import StoreError
from a2ui_gateway.surface.functions import Function
from a2ui_gateway.web import appearance, files, inspector, operations, pages, sending, stream
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.guards import Guards
from a2ui_gateway.web.visit import audience_of, render_page

log = logging.getLogger(__name__)
ROUTES = [
    Route("/send", sending.send, methods=["POST"]),
    Route("/events", stream.events),
    Route("/", pages.conversation_page),
    Route("/new", pages.new_conversation),
    Route("/history", pages.history_page),
    Route("/delete", pages.delete_conversation, methods=["POST"]),
    Route("/static/{version}/{name:path}", files.static),
    Route("/theme.css", files.theme),
    Route("/media", files.media),
    Route("/scheme", appearance.choose_scheme, methods=["POST"]),
    *operations.ROUTES,
]


def create_app(
    agent_url: str | list[str] | tuple[str, ...],
    *,
    functions: Mapping[str, Function] | None = None,
    **settings: Any,
) -> Starlette:
    """The gateway, to serve or to mount. The keywords are the fields of Settings."""
    settings["agent_url"] = [agent_url] if isinstance(agent_url, str) else agent_url
    return build_app(
        Gateway(msgspec.convert(settings, Settings, dec_hook=lambda _, path: Path(path)), functions)
    )


def build_app(gateway: Gateway) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        await gateway.hub.start()
        yield
        await gateway.hub.stop()

    app = Starlette(
        routes=ROUTES + inspector.ROUTES * gateway.settings.inspect,
        middleware=[
            Middleware(Guards, gateway.policy),
            Middleware(RequestBodyLimitMiddleware, gateway.settings.max_request_size),
        ],
        lifespan=lifespan,
        exception_handlers={HTTPException: _error, StoreError: _error},
    )
    app.router.redirect_slashes = False  # its redirects are absolute, and would lose a proxy's prefix
    app.state.gateway = gateway
    return app


async def _error(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        log.error("the store failed: %s", error)
        error = HTTPException(
            503, "Conversations cannot be read or saved just now. Try again.", {"retry-after": "1"}
        )
    if request.headers.get("sec-fetch-mode") != "navigate":
        return PlainTextResponse(error.detail, error.status_code, error.headers)
    gateway = request.app.state.gateway
    html = render_page(
        gateway, audience_of(gateway, request), "error.html", status=error.status_code, detail=error.detail
    )
    return HTMLResponse(html, error.status_code, error.headers)
