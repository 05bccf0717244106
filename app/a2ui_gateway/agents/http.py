"""HTTP to one agent: its connections, its credentials and its media.

aiohttp is imported at the first request: it loads the system's certificates, which would delay the start.
"""

from __future__ import annotations

import asyncio
import math
import mimetypes
import ssl
import time
from base64 import b64encode
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus
from urllib.request import getproxies, proxy_bypass

import msgspec
from yarl import URL

from a2ui_gateway.agents import tap
from a2ui_gateway.agents.addresses import (
    Origin,
    http_url,
    is_local,
    moved,
    origin,
    parse_address,
    same_server,
    shown,
)
from a2ui_gateway.agents.credentials import Credentials
from a2ui_gateway.agents.framing import JsonLines, ServerEvents, too_large
from a2ui_gateway.agents.interface import Failure, Media, TransportError, Unreadable, User
from a2ui_gateway.agents.options import AgentOptions

if TYPE_CHECKING:
    import aiohttp
    from aiohttp import ClientResponse as Response

BRIEF = 30
"""Seconds for a request that involves no thinking."""
_CONNECT = 10
# Under the 5 s of uvicorn and Node: a message lost with a closing connection cannot be sent again.
_KEEP_ALIVE = 4
_REDIRECTS = 5


class _Token(msgspec.Struct):
    access_token: str
    expires_in: float | None = None


class Http:
    """Requests go only to URLs built on what the operator configured, and redirects stay at their origin."""

    def __init__(self, address: URL, options: AgentOptions) -> None:
        self.options = options
        credentials = self._credentials = options.credentials
        self.address = address.with_user(None)
        self.endpoint = _optional(credentials.endpoint, "The agent's endpoint")
        self._oauth_url = _optional(credentials.oauth_url, "The agent's oauth_url")
        self._headers = {"user-agent": "a2ui-gateway", "accept-encoding": "identity"}
        fixed = credentials.fixed_headers()
        if address.user or address.password:
            fixed.setdefault("authorization", _basic(address.user or "", address.password or ""))
        self._headers |= fixed
        secrets = [credentials.oauth_client_secret, address.password or "", *address.query.values()]
        self._secrets = secrets + [value.rpartition(" ")[2] for value in fixed.values()]
        self._tls = _tls(credentials)
        self._proxies: dict[Origin, str | None] = {}
        self._session: aiohttp.ClientSession | None = None
        self._token, self._token_expiry, self._token_lock = "", 0.0, asyncio.Lock()

    def secrets(self) -> list[str]:
        return [secret for secret in (*self._secrets, self._token) if len(secret) > 3]

    def error(self, failure: Failure, detail: str, user: User | None = None) -> TransportError:
        """An agent's complaint may quote what it was sent."""
        for secret in self.secrets() + ([user.token] if user and user.token else []):
            detail = detail.replace(secret, "…")
        return TransportError(failure, " ".join(detail[:500].split()))

    def rejection(self, url: URL, status: int, user: User | None = None, said: str = "") -> TransportError:
        failure = _FAILURES.get(status, "refused")
        return self.error(failure, f"{shown(url)} answered HTTP {status} {said}", user)

    @contextmanager
    def translating(self, url: URL) -> Iterator[None]:
        """aiohttp's own errors quote the query and the request's headers, so they are left behind."""
        import aiohttp

        try:
            yield
        except aiohttp.ClientConnectorError as error:
            raise self.error("unreachable", f"cannot connect to {shown(url)}: {error.os_error}") from None
        except (aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError) as error:
            raise self.error("unreachable", f"{shown(url)}: {type(error).__name__}") from None
        except TimeoutError:
            raise self.error("timeout", f"{shown(url)} was silent for too long") from None
        except aiohttp.WSServerHandshakeError as error:
            raise self.rejection(url, error.status) from None
        except (aiohttp.ClientResponseError, aiohttp.http.HttpProcessingError, ValueError) as error:
            raise self.error("nonsense", f"{shown(url)}: {type(error).__name__}") from None
        except (aiohttp.ClientError, OSError) as error:
            raise self.error("interrupted", f"{shown(url)}: {type(error).__name__}") from None

    @asynccontextmanager
    async def open(
        self,
        method: str,
        url: URL,
        *,
        headers: dict[str, str] | None = None,
        body: object = None,
        user: User | None = None,
        silence: float = math.inf,
    ) -> AsyncIterator[Response]:
        """The response, whatever its status. Errors in reading it become TransportError too."""
        silence = min(silence, self.options.timeout)
        headers = ({} if body is None else {"content-type": "application/json"}) | (headers or {})

        async def attempt() -> Response:
            sent = await self._identity(user) | headers
            data = None if body is None else msgspec.json.encode(body)
            if tap.listening():
                lines = (f"{name}: {(headers or {}).get(name) or _plain(name, sent)}" for name in sent)
                tap.note(True, "\n".join([f"{method} {shown(url)}", *lines]), data or b"")
            response = await self._request(method, url, silence, headers=sent, data=data)
            tap.note(False, f"HTTP {response.status} {response.content_type}")
            return response

        with self.translating(url):
            # The time-out for reading starts only when the body has been taken.
            async with asyncio.timeout(silence + _CONNECT):
                response = await attempt()
                if response.status == 401 and self._oauth_url:
                    response.release()
                    if response.request_info.headers["authorization"] == f"Bearer {self._token}":
                        self._token_expiry = 0
                    response = await attempt()
            async with response:
                yield response

    async def socket(self, url: URL, user: User | None) -> aiohttp.ClientWebSocketResponse:
        limit = self.options.limits.message_size + 1
        with self.translating(url):
            async with asyncio.timeout(min(BRIEF, self.options.timeout)):
                headers = await self._identity(user)
                return await self._client().ws_connect(
                    url, headers=headers, proxy=self._proxy(url), max_msg_size=limit, heartbeat=BRIEF
                )

    def own(self, link: str) -> URL | None:
        """`link` at the configured origin, if it names the same server or none."""
        url = http_url(link, self.address)
        return moved(url, self.address) if url and same_server(url, self.address) else None

    async def media(self, url: URL | None) -> Media:
        if url is None:
            raise self.error("refused", "the media is not on the agent's own host")
        accept = {"accept": "image/*, audio/*, video/*"}
        async with self.open("GET", url, headers=accept, silence=BRIEF) as response:
            if response.status != 200:
                raise self.rejection(url, response.status)
            media_type = response.content_type
            if media_type == "application/octet-stream":
                media_type = mimetypes.guess_type(url.name)[0] or media_type
            if not media_type.startswith(("image/", "audio/", "video/")):
                raise self.error("refused", f"{shown(url)} is {media_type}, not an image, sound or video")
            if (data := await read(response, self.options.media_size)) is None:
                raise self.error("refused", f"{shown(url)} is over {self.options.media_size:,} bytes")
            return Media(media_type, data)

    async def close(self) -> None:
        if self._session:
            session, self._session = self._session, None
            await session.close()

    def _client(self) -> aiohttp.ClientSession:
        if self._session is None:
            import aiohttp

            connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE, ssl=self._tls)
            self._session = aiohttp.ClientSession(
                connector=connector, cookie_jar=aiohttp.DummyCookieJar(), middlewares=[self._stay]
            )
        return self._session

    async def _stay(self, request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType) -> Response:
        """Sees every hop of every request, a WebSocket's handshake included."""
        response = await handler(request)
        if response.status in (301, 302, 303, 307, 308):
            target = request.url.join(
                URL(response.headers.get("location") or response.headers.get("uri", ""))
            )
            drops_body = request.method == "POST" and response.status < 307
            if origin(target) != origin(request.url) or drops_body:
                response.close()
                where = shown(target) if target.absolute else "another scheme"
                raise self.error(
                    "refused", f"{shown(request.url)} redirects to {where}, which is not followed"
                )
        return response

    async def _request(self, method: str, url: URL, silence: float, **options: Any) -> Response:
        from aiohttp import ClientTimeout

        timeout = ClientTimeout(sock_connect=_CONNECT, sock_read=silence)
        return await self._client().request(
            method, url, proxy=self._proxy(url), max_redirects=_REDIRECTS, timeout=timeout, **options
        )

    def _proxy(self, url: URL) -> str | None:
        """Looked up once: aiohttp's `trust_env` does it on every request, in a thread, and reads ~/.netrc."""
        if (key := origin(url)) not in self._proxies:
            proxy = (
                None if is_local(key[1]) or proxy_bypass(f"{key[1]}:{key[2]}") else getproxies().get(key[0])
            )
            self._proxies[key] = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        return self._proxies[key]

    async def _identity(self, user: User | None) -> dict[str, str]:
        headers = dict(self._headers)
        if self._oauth_url:
            async with self._token_lock:
                if time.monotonic() >= self._token_expiry:
                    await self._renew_token(self._oauth_url)
            headers["authorization"] = f"Bearer {self._token}"
        if user:
            headers["a2ui-user-id"] = quote(user.id, safe="@:/|", errors="surrogatepass")
            if user.name:
                headers["a2ui-user-name"] = quote(user.name, errors="surrogatepass")
            if user.token:
                headers["a2ui-user-token"] = token = quote(user.token, safe="+/=", errors="surrogatepass")
                headers.setdefault("authorization", f"Bearer {token}")
        return headers

    async def _renew_token(self, url: URL) -> None:
        """Servers take the client's secret either in a header or in the form, so both are tried."""
        given = self._credentials
        client, secret = given.oauth_client_id, given.oauth_client_secret
        form = {
            "grant_type": "client_credentials",
            "scope": given.oauth_scope,
            "audience": given.oauth_audience,
        }
        form = {key: value for key, value in form.items() if value}
        ways = (
            {"data": form, "headers": {"authorization": _basic(quote_plus(client), quote_plus(secret))}},
            {"data": form | {"client_id": client, "client_secret": secret}},
        )
        with self.translating(url):
            for way in ways:
                async with await self._request("POST", url, BRIEF, **way) as reply:
                    body = await _read(reply, 1_000_000)
                if reply.status not in (400, 401):
                    break
        try:
            token = msgspec.json.decode(body or b"", type=_Token, strict=False)
        except (ValueError, RecursionError):
            failure: Failure = "unreachable" if reply.status >= 500 else "unauthorized"
            raise self.error(failure, f"{shown(url)} gave no token (HTTP {reply.status})") from None
        self._token, self._token_expiry = (
            token.access_token,
            time.monotonic() + 0.9 * (token.expires_in or 3600),
        )


_FAILURES: dict[int, Failure] = {
    401: "unauthorized",
    403: "unauthorized",
    408: "timeout",
    502: "unreachable",
    503: "unreachable",
    504: "timeout",
}


async def read(response: Response, limit: int) -> bytes | None:
    """The whole body, or None as soon as it is over the limit."""
    body = await _read(response, limit)
    tap.note(False, body=too_large(limit) if body is None else body)
    return body


async def _read(response: Response, limit: int) -> bytes | None:
    body = bytearray()
    while chunk := await response.content.readany():
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


async def payloads(response: Response, limit: int) -> AsyncGenerator[list[bytes | Unreadable], None]:
    """The messages in a body of server-sent events, JSON lines or plain JSON: one list for each read."""
    if not is_stream(response):
        body = await read(response, limit)
        yield [too_large(limit) if body is None else body]
        return
    frames = ServerEvents(limit) if response.content_type == "text/event-stream" else JsonLines(limit)
    while True:
        chunk = await response.content.readany()
        if found := frames.feed(chunk):
            for payload in found:
                tap.note(False, body=payload)
            yield found
        if not chunk:
            return


def is_stream(response: Response) -> bool:
    return response.content_type.endswith(("event-stream", "jsonl", "ndjson", "jsonlines", "json-lines"))


def _plain(name: str, headers: dict[str, str]) -> str:
    """Any header of the operator's may be a credential."""
    harmless = ("user-agent", "accept-encoding", "a2ui-user-id", "a2ui-user-name")
    return headers[name] if name in harmless else "••••••••"


def _optional(text: str, what: str) -> URL | None:
    return parse_address(text, what).with_user(None) if text else None


def _basic(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def _tls(credentials: Credentials) -> ssl.SSLContext | bool:
    if not (credentials.ca or credentials.client_cert):
        return True
    context = ssl.create_default_context()
    try:
        if path := credentials.ca:
            context.load_verify_locations(path)
        if path := credentials.client_cert:
            # An empty password keeps OpenSSL from asking for one on the terminal.
            context.load_cert_chain(path, credentials.client_key or None, password="")
    except ssl.SSLError as error:
        raise ValueError(
            f"{path} is not a PEM certificate, or its key is wrong or encrypted: {error}"
        ) from None
    except OSError as error:
        files = path if path == credentials.ca else " or ".join(filter(None, (path, credentials.client_key)))
        raise ValueError(f"Cannot read {files}: {error.strerror}") from None
    return context
