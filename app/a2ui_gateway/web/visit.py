"""What one request is about: the visitor, the agent, the conversation and the part of it on the page."""

import hmac
import re
from dataclasses import dataclass
from secrets import token_urlsafe
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.conversation.context import Context
from a2ui_gateway.conversation.conversation import Conversation
from a2ui_gateway.conversation.view import Viewpoint
from a2ui_gateway.rendering.kit import Audience
from a2ui_gateway.rendering.language import N_, choose_locale, direction
from a2ui_gateway.web.assets import HTMX
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.guards import CROSS_SITE, VISIT, hides_origin, route_of
from a2ui_gateway.web.identity import Visitor, cookie, identify, set_cookie

CONVERSATION_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
PAGES = ("", "history", "new")
INLINE = ("conversation", "send", "events")
SCHEMES = ("light", "dark")
BASE = re.compile(r"/(?:[\w.~%!$&*+,=@:;()-]+/)*", re.ASCII)
"""Our path as a host's page sees it. It cannot name another site."""


@dataclass
class Visit:
    gateway: Gateway
    request: Request
    visitor: Visitor
    agent: str
    conversation_id: str
    audience: Audience
    start: int | None

    @property
    def context(self) -> Context:
        return self.gateway.contexts[self.agent]

    @property
    def viewpoint(self) -> Viewpoint:
        return Viewpoint(self.audience, self.start or 0)

    @property
    def proof(self) -> str:
        """Shows that a request comes from a page that was made for this visitor."""
        return self.gateway.sign("page", self.visitor.id)

    def conversation(self) -> Conversation:
        if not CONVERSATION_ID.fullmatch(self.conversation_id):
            raise HTTPException(400, N_("This address names no conversation."))
        return self.gateway.hub.open(self.context, self.visitor.id, self.conversation_id)

    async def choose_conversation(self) -> None:
        """The one in the URL, the one last shown in this browser, the visitor's latest, or a new one."""
        chosen = self.conversation_id or cookie(self.gateway, self.request, f"current {self.agent}")
        if not chosen:
            owned = await self.gateway.hub.owned(self.context, self.visitor.id)
            chosen = owned[0][0].id if owned else new_id()
        self.conversation_id = chosen

    def remember(self, response: Response) -> None:
        current = {f"current {self.agent}": self.conversation_id, "agent": self.agent.encode().hex()}
        for name, value in (current | {"visitor": self.visitor.badge}).items():
            if value:
                set_cookie(self.gateway, self.request, response, name, value)

    def url(self, path: str, **changes: object) -> str:
        """Relative, so that it holds under any prefix. A parameter that is None or empty is left out."""
        private = {} if path in PAGES else {"k": self.proof, "base": self.audience.base}
        query = {"a": self.agent, "c": self.conversation_id, **private, **changes}
        kept = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{self.audience.base or './'}{path}{'?' * bool(kept)}{urlencode(kept)}"

    def render(self, template: str, **values: Any) -> bytes:
        scheme = cookie(self.gateway, self.request, "scheme")
        values |= {"visit": self, "url": self.url, "scheme": scheme if scheme in SCHEMES else ""}
        return render_page(self.gateway, self.audience, template, **values)


def render_page(gateway: Gateway, audience: Audience, template: str, **values: Any) -> bytes:
    """Joined as bytes, which lets other threads run meanwhile."""
    pieces = (
        gateway.kit.environment(audience.locale)
        .get_template(template)
        .generate(
            language=audience.locale.replace("_", "-"),
            direction=direction(audience.locale),
            locale=audience.locale,
            static=f"{audience.base}static/{gateway.assets.version}",
            htmx=HTMX,
            **values,
        )
    )
    return b"".join(map(str.encode, pieces))


def audience_of(gateway: Gateway, request: Request) -> Audience:
    locale = choose_locale(gateway.settings.locale or request.headers.get("accept-language", "")[:200])
    base = request.query_params.get("base", "")
    inline = len(base) < 500 and BASE.fullmatch(base) and route_of(request.scope) in INLINE
    return Audience(locale, base if inline else "")


def new_id() -> str:
    return token_urlsafe(9)


def whole_number(text: object) -> int | None:
    return int(text) if isinstance(text, str) and text.isdecimal() and len(text) < 16 else None


async def visit_of(request: Request) -> Visit:
    """Admits the request, or raises the HTTPException that refuses it."""
    if VISIT not in request.scope:
        request.scope[VISIT] = await _admit(request)
    visit: Visit = request.scope[VISIT]
    return visit


def _usual_agent(gateway: Gateway, request: Request) -> str:
    """The one last shown on our own page. An embed does not follow that choice."""
    last = cookie(gateway, request, "agent") if route_of(request.scope) in PAGES else ""
    return next(
        (name for name in gateway.contexts if name.encode().hex() == last), next(iter(gateway.contexts))
    )


async def _admit(request: Request) -> Visit:
    gateway: Gateway = request.app.state.gateway
    query = request.query_params
    visitor = await identify(gateway, request)
    gateway.quotas.count_request(visitor.id)
    if (agent := query.get("a") or _usual_agent(gateway, request)) not in gateway.contexts:
        raise HTTPException(404, N_("There is no agent of that name."))
    await gateway.hub.start()
    visit = Visit(
        gateway,
        request,
        visitor,
        agent,
        query.get("c", ""),
        audience_of(gateway, request),
        whole_number(query.get("from")),
    )
    if "k" in query and not hmac.compare_digest(query["k"].encode(), visit.proof.encode()):
        raise HTTPException(401, N_("This page was opened by someone else. Reload it."))
    if "k" not in query and hides_origin(request):
        raise HTTPException(403, CROSS_SITE)
    return visit
