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

from a2ui_gateway.rendering.language import N_, translations
from a2ui_gateway.settings import Settings
from a2ui_gateway.store.interface import StoreError
from a2ui_gateway.surface.functions import Function
from a2ui_gateway.web import (
    admission,
    appearance,
    embedding,
    files,
    inspector,
    operations,
    pages,
)
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.guards import Guards
from a2ui_gateway.web.signin import UserFunction
from a2ui_gateway.web.visit import audience_of, render_page

log = logging.getLogger(__name__)
ROUTES = [
    Route("/send", admission.send, methods=["POST"]),
    Route("/events", admission.events),
    Route("/", pages.conversation_page),
    Route("/new", pages.new_conversation),
    Route("/history", pages.history_page),
    Route("/delete", pages.delete_conversation, methods=["POST"]),
    Route("/static/{version}/{name:path}", files.static),
    Route("/theme.css", files.theme),
    Route("/media", files.media),
    Route("/scheme", appearance.choose_scheme, methods=["POST"]),
    *embedding.ROUTES,
    Route("/export", inspector.export),
    *operations.ROUTES,
]


def create_app(
    agent_url: str | list[str] | tuple[str, ...],
    *,
    user: UserFunction | None = None,
    functions: Mapping[str, Function] | None = None,
    **settings: Any,
) -> Starlette:
    """The gateway, to serve or to mount. The other keywords are the fields of Settings.

    `user` is given each request, and says who is signed in: an id, a User, or None for nobody.
    """
    settings["agent_url"] = [agent_url] if isinstance(agent_url, str) else agent_url
    return build_app(
        Gateway(
            msgspec.convert(settings, Settings, dec_hook=lambda _, path: Path(path)), functions, user=user
        )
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
            Middleware(Guards, gateway),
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
            503, N_("Conversations cannot be read or saved just now. Try again."), {"retry-after": "1"}
        )
    gateway, detail = request.app.state.gateway, str(error.detail)
    audience = audience_of(gateway, request)
    if "text/html" not in request.headers.get("accept", ""):
        words = translations(audience.locale).gettext(detail) if detail else ""
        return PlainTextResponse(words, error.status_code, error.headers)
    html = render_page(gateway, audience, "error.html", status=error.status_code, detail=detail)
    return HTMLResponse(html, error.status_code, error.headers)
