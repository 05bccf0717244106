"""What every request must pass, and the headers that every response carries."""

import os
from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from a2ui_gateway.rendering.language import N_
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.policy import host_of, is_outward
from a2ui_gateway.web.signin import PEER

CROSS_SITE = N_("This request came from another site, so it was refused.")
UNGUARDED = (
    "Anyone who can reach this address could use the agent. "
    "Give create_app a way to sign in, such as user=FUNCTION, or allow_anonymous=True."
)
VISIT = "a2ui.visit"
"""The key in the ASGI scope of a request that has been admitted."""
PROBES = ("healthz", "readyz", "metrics")
"""Asked for by whatever name a supervisor knows. They show no conversation, and metrics need a token."""


class Guards:
    def __init__(self, app: ASGIApp, gateway: Gateway) -> None:
        forwarders = os.environ.get("FORWARDED_ALLOW_IPS", "127.0.0.1").strip()
        if forwarders != "*":
            forwarders = ",".join([forwarders, *map(str, gateway.sign_in.proxies)])
        self._app: ASGIApp = ProxyHeadersMiddleware(app, forwarders)  # type: ignore[arg-type,assignment]
        self._policy = gateway.policy
        self._only_local = not (gateway.sign_in.required or gateway.settings.allow_anonymous)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                added = [header for header in self._policy.headers if header[0] not in own]
                message = {**message, "headers": [*message["headers"], *added]}
            await send(message)

        headers = Headers(scope=scope)
        scope[PEER] = _peer(scope, headers)
        try:
            await (self._refusal(scope, headers) or _to_slash(scope) or self._app)(
                scope, receive, with_headers
            )
        finally:
            scope.pop(VISIT, None)  # it refers to the scope, and a cycle would wait for the garbage collector

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        if scope["method"] not in ("GET", "HEAD") and _is_cross_site(headers):
            return PlainTextResponse(CROSS_SITE, 403)
        if route_of(scope) in PROBES:
            return None
        header, server = headers.get("host", ""), (scope.get("server") or [""])[0]
        # An in-process client, as in a host app's tests, gives the server the name that it asks for.
        if not self._policy.answers_to(header) and (host := host_of(f"//{header}")) != (server or None):
            advice = f"The gateway does not answer to the name {host!r}. Add it with --allow-host."
            return PlainTextResponse(advice, 400)
        # A mounted app cannot know at its start where its host will listen.
        if self._only_local and is_outward(server):
            return PlainTextResponse(UNGUARDED, 403)
        return None


def _peer(scope: Scope, headers: Headers) -> str:
    """Nothing, if a host's server may have put an address from X-Forwarded-For in the peer's place."""
    host, port = scope.get("client") or ("", 0)
    forwarded = ",".join(headers.getlist("x-forwarded-for"))
    return "" if not port or f"{host}:" in forwarded or f"{host}]:" in forwarded else str(host)


def _to_slash(scope: Scope) -> Response | None:
    """Relative URLs need a prefix to end in a slash."""
    if scope["path"] != scope.get("root_path") or not (last := route_of(scope)):
        return None
    query = scope["query_string"].decode("latin-1")
    return RedirectResponse(f"./{quote(last)}/{'?' * bool(query)}{query}")


def _is_cross_site(headers: Headers) -> bool:
    """A client that sends neither header is no browser, and so carries nobody else's cookie."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin", "null")
    return origin != "null" and origin.partition("://")[2] != headers.get("host", "").lower()


def hides_origin(request: Request) -> bool:
    """Over plain HTTP, our own forms and a stranger's look alike. Only the page's proof tells them apart."""
    return request.headers.get("origin") == "null" and "sec-fetch-site" not in request.headers


def route_of(scope: Scope) -> str:
    """The path's last segment, which is the same under any prefix."""
    return str(scope["path"]).rpartition("/")[2]
