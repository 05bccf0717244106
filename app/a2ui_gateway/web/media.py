"""Where a page loads an agent's media from, and the relay for the agent's own."""

import asyncio
import hmac
import logging
import re
from collections.abc import AsyncIterator, Callable, Mapping
from urllib.parse import urlencode
from weakref import WeakValueDictionary

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse

from a2ui_gateway.agents.interface import Agent, Media, TransportError
from a2ui_gateway.conversation.hub import Hub
from a2ui_gateway.rendering.kit import Audience
from a2ui_gateway.rendering.language import N_
from a2ui_gateway.web.policy import Policy

log = logging.getLogger(__name__)
INERT = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
"""An SVG that is opened by itself runs no script, and not on our origin."""
RANGE = re.compile(r"bytes=(?!-\Z)([0-9]{0,15})-([0-9]{0,15})")
CHUNK = 256 * 1024


class Relay:
    def __init__(
        self, agents: Mapping[str, Agent], hub: Hub, policy: Policy, sign: Callable[..., str]
    ) -> None:
        self._agents = agents
        self._hub = hub
        self._policy = policy
        self._sign = sign
        self._fetches: WeakValueDictionary[tuple[str, str], asyncio.Task[Media | None]] = (
            WeakValueDictionary()
        )
        """All who are being sent one file share one copy of it."""

    def address(self, name: str, url: str, audience: Audience) -> str:
        """The MediaPolicy of the agent called `name`."""
        if url[:5].lower() == "data:":
            return url
        own = self._agents[name].relays(url)
        if not own and not self._policy.loads(url):
            return ""
        if not own and not audience.base:
            return url
        # Signed, so that only what the agent itself named is fetched.
        query = urlencode({"a": name, "u": url, "s": self._sign("media", name, url)})
        return f"{audience.base}media?{query}{'' if own else '&elsewhere'}"

    async def respond(self, request: Request) -> Response:
        name, url, signature = (request.query_params.get(key, "") for key in "aus")
        signed = hmac.compare_digest(signature.encode(), self._sign("media", name, url).encode())
        if not signed or name not in self._agents:
            raise HTTPException(404)
        if "elsewhere" in request.query_params:
            return self._pass_on(request, url)
        await self._hub.start()
        if (fetch := self._fetches.get((name, url))) is None or (fetch.done() and not fetch.result()):
            fetch = self._fetches[name, url] = self._hub.process.spawn(self._fetch(name, url))
        if not (found := await asyncio.shield(fetch)):
            raise HTTPException(502, N_("The agent did not supply this file."))
        return _part(request, found, fetch)

    def _pass_on(self, request: Request, url: str) -> Response:
        """A host's page has a referrer policy of its own, which a redirect replaces with ours."""
        if "text/html" in request.headers.get("accept", "") or not self._policy.loads(url):
            raise HTTPException(404)
        return RedirectResponse(url, 302, {"cache-control": "private, max-age=3600", "vary": "accept"})

    async def _fetch(self, name: str, url: str) -> Media | None:
        try:
            return await self._agents[name].media(url)
        except TransportError as error:
            log.warning("could not relay the agent's media: %s", error)
            return None


def _part(request: Request, media: Media, fetch: asyncio.Task[Media | None]) -> Response:
    """The range that was asked for, without which a player cannot seek."""
    size = len(media.data)
    status, start, end = 200, 0, size
    headers = {
        "content-security-policy": INERT,
        "cache-control": "private, max-age=300",
        "accept-ranges": "bytes",
    }
    if "if-range" not in request.headers and (asked := RANGE.fullmatch(request.headers.get("range", ""))):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        end = min(size, int(last) + 1) if first and last else size
        if start >= end:
            return Response(None, 416, {"content-range": f"bytes */{size}"})
        status, headers["content-range"] = 206, f"bytes {start}-{end - 1}/{size}"

    async def chunks(shared: object) -> AsyncIterator[bytes]:
        """Holds `shared` until the last byte has gone."""
        for at in range(start, end, CHUNK):
            yield media.data[at : min(end, at + CHUNK)]

    headers["content-length"] = str(end - start)
    return StreamingResponse(chunks(fetch), status, headers, media.media_type)
