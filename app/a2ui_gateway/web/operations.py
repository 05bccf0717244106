"""Liveness and readiness."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from a2ui_gateway.web.gateway import Gateway


async def healthz(request: Request) -> Response:
    return PlainTextResponse("ok")


async def readyz(request: Request) -> Response:
    gateway: Gateway = request.app.state.gateway
    await gateway.hub.start()
    await gateway.hub.store.ping()
    return PlainTextResponse("ok")


ROUTES = [Route("/healthz", healthz), Route("/readyz", readyz)]
