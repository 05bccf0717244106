"""What a page loads beside itself: static files, a surface's theme, and the agent's own media."""

import hmac
import logging

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.agents.interface import TransportError
from a2ui_gateway.rendering.theme import surface_theme
from a2ui_gateway.web.gateway import Gateway

log = logging.getLogger(__name__)
INERT = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
"""An SVG that is opened by itself runs no script, and not on our origin."""


async def static(request: Request) -> Response:
    gateway: Gateway = request.app.state.gateway
    return gateway.assets.respond(request, request.path_params["name"], request.path_params["version"])


async def theme(request: Request) -> Response:
    query = request.query_params
    chosen = surface_theme(query.get("colour", ""), query.get("font", ""))
    return Response(
        chosen.css if chosen else "", media_type="text/css", headers={"cache-control": "max-age=86400"}
    )


async def media(request: Request) -> Response:
    gateway: Gateway = request.app.state.gateway
    name, url, signature = (request.query_params.get(key, "") for key in "aus")
    if (
        not hmac.compare_digest(signature.encode(), gateway.sign("media", name, url).encode())
        or name not in gateway.contexts
    ):
        raise HTTPException(404)
    await gateway.hub.start()
    try:
        found = await gateway.contexts[name].agent.media(url)
    except TransportError as error:
        log.warning("could not relay the agent's media: %s", error)
        raise HTTPException(502, "The agent did not supply this file.") from None
    headers = {"content-security-policy": INERT, "cache-control": "private, max-age=300"}
    return Response(found.data, media_type=found.media_type, headers=headers)
