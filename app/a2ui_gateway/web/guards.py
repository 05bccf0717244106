"""What every request must pass, and the headers that every response carries."""

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from a2ui_gateway.web.policy import Policy, host_of

CROSS_SITE = "This request came from another site, so it was refused."
PROBES = ("healthz", "readyz", "metrics")
"""Asked for by whatever name a supervisor knows. They show no conversation, and metrics need a token."""


class Guards:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app = app
        self._policy = policy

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

        await (self._refusal(scope) or self._app)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = host_of(f"//{headers.get('host', '')}")
        # An in-process client, as in a host app's tests, gives the server the name that it asks for.
        known = self._policy.answers_to(host) or host == (scope.get("server") or [None])[0]
        if not known and route_of(scope) not in PROBES:
            advice = f"The gateway does not answer to the name {host!r}. Add it with --allow-host."
            return PlainTextResponse(advice, 400)
        if scope["method"] not in ("GET", "HEAD") and _is_cross_site(headers):
            return PlainTextResponse(CROSS_SITE, 403)
        return None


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
