"""Which names the gateway answers to, who may frame it, and what its pages may load."""

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address

from yarl import URL

from a2ui_gateway.settings import Settings

HOST = re.compile(r"(\*\.)?[\w-]+(\.[\w-]+)*|[0-9a-f:]+", re.ASCII)
DIRECTIVE = re.compile(r"[a-z-]+( +[!-+\--:<-~]+)+")
"""Printable characters, but for the comma and the semicolon that would begin another."""


class Policy:
    """Raises ValueError for a setting that names no host or origin."""

    def __init__(self, settings: Settings) -> None:
        self.origins = [_origin(each) for each in listed(settings.allow_origins)]
        self._hosts = ["localhost", "*.localhost"] + [
            each if each == "*" else _host(each, "--allow-host") for each in listed(settings.allow_hosts)
        ]
        self._media_hosts = [_host(each, "--media-host") for each in listed(settings.media_hosts)]
        self.answers_to = lru_cache(64)(self._answers_to)
        self.headers = [
            (b"content-security-policy", self._csp(settings.csp).encode()),
            (b"referrer-policy", b"no-referrer"),
            (b"x-content-type-options", b"nosniff"),
        ]

    def _answers_to(self, header: str) -> bool:
        """Any address will do: a stranger can point a name at us, but not an address."""
        host = host_of(f"//{header}")
        return _is_address(host) or _matches(host, self._hosts)

    def loads(self, url: str) -> bool:
        """Whether a page may load this media from where it is. A relative URL would name our own site."""
        host = host_of(url)
        return bool(host) and (not self._media_hosts or _matches(host, self._media_hosts))

    def _csp(self, additions: Iterable[str]) -> str:
        hosts = [f"{scheme}://{host}:*" for host in self._media_hosts for scheme in ("http", "https")]
        media = ["'self'", "data:", *(hosts or ["http:", "https:"])]
        directives = {
            "default-src": ["'self'"],
            "script-src": ["'self'"],
            "img-src": media,
            "media-src": media,
            "font-src": media,
            "object-src": ["'none'"],
            "base-uri": ["'none'"],
            "form-action": ["'self'"],
            "frame-ancestors": ["'self'", *self.origins],
        }
        for addition in additions:
            if not DIRECTIVE.fullmatch(addition.strip()):
                raise ValueError(f"--csp takes one directive, as 'frame-src https://HOST', not {addition!r}")
            name, *sources = addition.split()
            directives[name] = [*directives.get(name, ["'self'"]), *sources]
        return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())


def check_listening(settings: Settings, host: str) -> None:
    """Raises ValueError if listening on `host` would open the agent to anyone by oversight."""
    loopback = host == "localhost" or (_is_address(host) and not is_outward(host))
    if not (loopback or settings.user_header or settings.token_secret or settings.allow_anonymous):
        raise ValueError(
            f"Anyone who can reach {host or 'this machine'} could use the agent. Set up sign-in with "
            "--user-header or --token-secret, or pass --allow-anonymous."
        )


@lru_cache(64)
def is_outward(host: str) -> bool:
    """Whether this is an address that other machines can reach."""
    return _is_address(host) and not (ip_address(host).is_loopback or host.startswith("::ffff:127."))


def host_of(url: str) -> str:
    """In lower case and ASCII, or "" if there is none."""
    try:
        return (URL(url).raw_host or "").removesuffix(".")
    except ValueError:
        return ""


def listed(given: Iterable[str]) -> list[str]:
    return [each for text in given for each in text.replace(",", " ").split()]


def _host(text: str, option: str) -> str:
    """A port or a scheme is passed over."""
    host = host_of(text if "://" in text else f"//{text}")
    if not HOST.fullmatch(host):
        raise ValueError(f"{option} takes a name such as chat.example.com or *.example.com, not {text!r}")
    return host


def _origin(text: str) -> str:
    """As a browser writes it."""
    url = URL(text) if HOST.fullmatch(host_of(text)) and "*" not in text else URL()
    if url.scheme not in ("http", "https") or url.raw_path_qs != "/" or url.user:
        raise ValueError(
            f"--allow-origin takes one site, such as https://intranet.example.com, with no path "
            f"or wildcard, not {text!r}"
        )
    return f"{url.scheme}://{url.host_port_subcomponent}"


def _matches(host: str, patterns: Iterable[str]) -> bool:
    return any(host.endswith(each[1:]) if each[0] == "*" else host == each for each in patterns)


@lru_cache(64)
def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
