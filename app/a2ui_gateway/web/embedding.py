"""The routes behind <a2ui-gateway>: its script, its empty frame, and the conversation that fills either."""

from msgspec.json import encode
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from a2ui_gateway.web.assets import file_response
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.identity import BADGE_HEADER
from a2ui_gateway.web.pages import show_conversation
from a2ui_gateway.web.visit import audience_of, render_page, visit_of


async def script(request: Request) -> Response:
    gateway: Gateway = request.app.state.gateway
    assets = gateway.assets
    facts = {"files": f"static/{assets.version}/", "tokens": assets.tokens, "origins": gateway.policy.origins}
    body = b"(gateway => {\n%s})(%s);\n" % (assets.files["embed/element.js"], encode(facts))
    return file_response(request, "embed.js", body, "max-age=300")


async def frame(request: Request) -> Response:
    """It holds nothing of any visitor's, so no token or cookie is needed to load it."""
    gateway: Gateway = request.app.state.gateway
    html = render_page(gateway, audience_of(gateway, request), "frame.html", origins=gateway.policy.origins)
    return HTMLResponse(html, headers={"cache-control": "no-cache"})


async def conversation(request: Request) -> Response:
    visit = await visit_of(request)
    response = await show_conversation(visit, "embedded.html")
    # Without the header, the badge is the cookie's, which scripts must not see.
    if request.headers.get(BADGE_HEADER):
        response.headers[BADGE_HEADER] = visit.visitor.badge
    return response


ROUTES = [Route("/embed.js", script), Route("/frame", frame), Route("/conversation", conversation)]
