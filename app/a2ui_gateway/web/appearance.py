"""The visitor's choice of light or dark."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from a2ui_gateway.web.identity import set_cookie
from a2ui_gateway.web.visit import SCHEMES, visit_of


async def choose_scheme(request: Request) -> Response:
    visit = await visit_of(request)
    async with request.form() as form:
        scheme = form.get("scheme")
    back = visit.url("history", c=None) if request.query_params.get("back") == "history" else visit.url("")
    response = RedirectResponse(back, 303)
    set_cookie(visit.gateway, request, response, "scheme", str(scheme) if scheme in SCHEMES else "")
    return response
