"""The three ways in which a host says who is asking: a function, a signed token and a proxy's header."""

import logging
import re
from collections.abc import Awaitable, Callable
from functools import lru_cache
from inspect import isawaitable, iscoroutinefunction
from ipaddress import IPv6Address, ip_address, ip_network
from time import time

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from a2ui_gateway.agents.interface import User
from a2ui_gateway.rendering.language import N_
from a2ui_gateway.settings import Settings
from a2ui_gateway.web.policy import listed

log = logging.getLogger(__name__)
Known = User | str | int | None
UserFunction = Callable[[Request], Known | Awaitable[Known]]

PEER = "a2ui.peer"
"""The key in the ASGI scope of the address that the connection came from, before any proxy header."""
AUDIENCE = "a2ui-gateway"
LONGEST_TOKEN_SECONDS = 86_400
SHORTEST_SECRET = 32
SIGN_IN = N_("You are not signed in, or your sign-in has expired. Sign in, then try again.")


class SignIn:
    """Raises ValueError for settings that would let anyone in, or no one."""

    def __init__(self, settings: Settings, function: UserFunction | None) -> None:
        self._settings = settings
        self._function = function
        self._secret = (settings.token_secret or "").strip()
        self.required = bool(function or settings.token_secret or settings.user_header)
        try:
            self.proxies = [ip_network(each, strict=False) for each in listed(settings.trusted_proxies)]
        except ValueError as error:
            raise ValueError(
                f"--trusted-proxy takes an address, or a network as 10.0.0.0/24: {error}"
            ) from None
        if settings.user_header and not self.proxies:
            raise ValueError("--user-header needs --trusted-proxy, the address that may send it")
        if (settings.name_header or settings.token_header) and not settings.user_header:
            raise ValueError("--name-header and --token-header need --user-header")
        if settings.token_secret is not None and len(self._secret) < SHORTEST_SECRET:
            raise ValueError(
                f"--token-secret needs {SHORTEST_SECRET} or more characters. Make one: openssl rand -hex 32"
            )
        self._is_proxy = lru_cache(64)(self._among_proxies)

    async def user(self, request: Request) -> tuple[User, float]:
        """The user, and the seconds for which a stream may rely on that."""
        seconds, user = self._settings.recheck_seconds, None
        if self._function:
            user = await _ask(self._function, request)
        if not user and self._settings.user_header:
            user = self._from_proxy(request, self._settings.user_header)
        if not user and self._secret and (token := _bearer(request.headers.get("authorization", ""))):
            user, seconds = self._from_token(token)
        if not user:
            raise HTTPException(401, SIGN_IN)
        return user, seconds

    def _from_proxy(self, request: Request, header: str) -> User | None:
        names = request.headers.getlist(header.strip())
        if not names:
            return None
        if not self._is_proxy(peer := request.scope[PEER]):
            _warn_once(
                f"{header} came from {peer}, which is not a --trusted-proxy"
                if peer
                else f"{header} came from an unknown address. Run uvicorn with --no-proxy-headers, on TCP"
            )
            return None
        # A proxy that adds its header beside the client's own leaves no way to tell them apart.
        if len(names) > 1 or not (id := _text(names[0])):
            return None
        name, token = (
            _text(request.headers.get(each.strip(), "")) if each else ""
            for each in (self._settings.name_header, self._settings.token_header)
        )
        return User(id, name, _bearer(token) or token or None)

    def _among_proxies(self, peer: str) -> bool:
        try:
            address = ip_address(peer)
        except ValueError:
            return False
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self.proxies)

    def _from_token(self, token: str) -> tuple[User, float]:
        import jwt  # slow to import, and most gateways do without it

        try:
            # A host's clock may run ahead of ours, and its user ids may be numbers.
            claims = jwt.decode(
                token,
                jwt.Key.from_secret(self._secret, "HS256"),
                ["HS256"],
                {"require": ["exp", "sub"], "verify_aud": False, "verify_sub": False, "verify_iat": False},
            )
        except jwt.InvalidTokenError as error:
            raise _bad_token(str(error)) from None
        if int(claims["exp"]) > int(time()) + LONGEST_TOKEN_SECONDS + 60:
            raise _bad_token("exp must be in seconds, and at most a day ahead")
        if claims.get("aud", AUDIENCE) not in (AUDIENCE, [AUDIENCE]):
            raise _bad_token(f"aud must be {AUDIENCE}, or absent")
        if type(claims["sub"]) not in (str, int) or claims["sub"] == "":
            raise _bad_token("sub must name the user")
        forwarded = token if self._settings.forward_token else None
        return User(str(claims["sub"]), str(claims.get("name") or ""), forwarded), int(claims["exp"]) - time()


async def _ask(function: UserFunction, request: Request) -> User | None:
    """A plain function runs in a thread, since it may read a database."""
    known = function(request) if iscoroutinefunction(function) else await run_in_threadpool(function, request)
    if isawaitable(known):
        known = await known
    if known is None:
        return None
    user = User(str(known)) if type(known) is int or isinstance(known, str) else known
    if not isinstance(user, User) or not isinstance(user.id, str):
        raise TypeError(f"the user function must give an id, a User with a str id, or None, not {known!r}")
    return user if user.id else None


def _bearer(header: str) -> str:
    scheme, _, token = header.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _text(header: str) -> str:
    """Proxies send names in UTF-8, which the server has read as Latin-1."""
    try:
        return header.encode("latin-1").decode().strip()
    except UnicodeError:
        return header.strip()


def _bad_token(cause: str) -> HTTPException:
    """The cause is for the host's developer, who sees it in the browser's console."""
    cause = re.sub(r"[^\w ,.:()-]", "", cause[:200], flags=re.ASCII)
    challenge = f'Bearer error="invalid_token", error_description="{cause}"'
    return HTTPException(401, SIGN_IN, {"www-authenticate": challenge})


@lru_cache(256)
def _warn_once(message: str) -> None:
    log.warning("%s", message)
