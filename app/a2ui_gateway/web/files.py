"""What a page loads beside itself: static files, a surface's theme, and the agent's own media."""

from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.rendering.theme import surface_theme
from a2ui_gateway.web.gateway import Gateway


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
    return await gateway.relay.respond(request)
