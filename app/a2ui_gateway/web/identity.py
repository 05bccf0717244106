"""Who is asking."""

from dataclasses import dataclass, field
from secrets import token_urlsafe

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.agents.interface import User
from a2ui_gateway.web.gateway import Gateway

COOKIE_SECONDS = 400 * 86_400


@dataclass(frozen=True)
class Visitor:
    id: str
    """Conversations belong to this."""
    user: User | None = None
    query: dict[str, str] = field(default_factory=dict)
    """What the page's own URLs must carry for the visitor to be known again."""
    cookies: dict[str, str] = field(default_factory=dict)
    """What the page must set for the same."""


async def identify(gateway: Gateway, request: Request) -> Visitor:
    known = cookie(gateway, request, "visitor")
    if not known and request.url.path.rpartition("/")[2] in ("send", "events"):
        raise HTTPException(401, "This page needs its cookie. Allow cookies, then reload.")
    name = known or token_urlsafe(24)
    return Visitor(f"anonymous:{name}", cookies={"visitor": name})


def cookie(gateway: Gateway, request: Request, name: str) -> str:
    return request.cookies.get(_cookie_name(gateway, name), "")


def set_cookie(gateway: Gateway, request: Request, response: Response, name: str, value: str) -> None:
    secure = request.url.scheme == "https"
    response.set_cookie(
        _cookie_name(gateway, name), value, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax"
    )


def _cookie_name(gateway: Gateway, name: str) -> str:
    """Cookies ignore ports, so gateways on one machine need names of their own."""
    return f"a2ui-{gateway.sign('cookie', name)[:12]}"
