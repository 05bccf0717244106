"""Who is asking: a signed-in user or, where nobody signs in, one browser."""

import hmac
from dataclasses import dataclass
from secrets import token_urlsafe

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.agents.interface import User
from a2ui_gateway.rendering.language import N_
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.guards import route_of

COOKIE_SECONDS = 400 * 86_400
BADGE_HEADER = "a2ui-visitor"
"""Takes the cookie's place in an embed, where cookies may be blocked."""


@dataclass(frozen=True)
class Visitor:
    id: str
    """Conversations belong to this."""
    user: User | None = None
    seconds: float | None = None
    """How long the sign-in holds before it must be shown again."""
    badge: str = ""
    """What an anonymous visitor shows to be known again. It is signed, so that newcomers can be counted."""


async def identify(gateway: Gateway, request: Request) -> Visitor:
    if gateway.sign_in.required:
        user, seconds = await gateway.sign_in.user(request)
        return Visitor(f"user:{user.id}", user, seconds)
    badge = request.headers.get(BADGE_HEADER) or cookie(gateway, request, "visitor")
    name, _, signature = badge.partition(".")
    if not hmac.compare_digest(signature.encode(), gateway.sign("visitor", name).encode()):
        if request.method == "POST" or route_of(request.scope) == "events":
            raise HTTPException(401, N_("This page needs its cookie. Allow cookies, then reload."))
        gateway.quotas.count_newcomer(request.client.host if request.client else "")
        name = token_urlsafe(18)
        badge = f"{name}.{gateway.sign('visitor', name)}"
    return Visitor(f"anonymous:{name}", badge=badge)


def cookie(gateway: Gateway, request: Request, name: str) -> str:
    return request.cookies.get(_cookie_name(gateway, name), "")


def set_cookie(gateway: Gateway, request: Request, response: Response, name: str, value: str) -> None:
    # Believed from any address, since a false claim only makes the sender's own cookie stricter.
    secure = request.scope["scheme"] == "https" or request.headers.get("x-forwarded-proto", "")[:5] == "https"
    response.set_cookie(
        _cookie_name(gateway, name), value, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax"
    )


def _cookie_name(gateway: Gateway, name: str) -> str:
    """Cookies ignore ports, so gateways on one machine need names of their own."""
    return f"a2ui-{gateway.sign('cookie', name)[:12]}"
