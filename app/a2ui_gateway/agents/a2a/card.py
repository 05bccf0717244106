"""Finding an agent's card, and from it where and how to talk."""

from typing import Any

from msgspec import Struct
from yarl import URL

from a2ui_gateway.agents.a2a.dialects import Dialect
from a2ui_gateway.agents.addresses import http_url, moved, origin, shown
from a2ui_gateway.agents.framing import parse
from a2ui_gateway.agents.http import BRIEF, Http, read
from a2ui_gateway.agents.interface import Card, TransportError
from a2ui_gateway.protocol.changes import Json

_WELL_KNOWN = ("/.well-known/agent-card.json", "/.well-known/agent.json")
_NAMES = (*_WELL_KNOWN, "/v1/card")  # The last is where 0.3 HTTP+JSON has it.
_BINDINGS = {"JSONRPC": False, "HTTP+JSON": True}


class Profile(Struct, frozen=True):
    card: Card
    dialect: Dialect
    streams: bool
    accepts_inline_catalogs: bool
    claimed: URL | None
    """Where the agent believes that it is."""
    mount: str
    """The path that a proxy puts before the agent's own."""


async def discover(http: Http) -> Profile:
    failures: list[TransportError] = []
    for prefix, url in _places(http.address):
        try:
            return _profile(await _fetch(http, url), prefix, http)
        except TransportError as error:
            if error.failure in ("unreachable", "timeout"):
                raise
            failures.append(error)
    telling = next((f for f in failures if f.failure == "unauthorized"), failures[0])
    raise TransportError(telling.failure, f"no usable agent card: {telling}")


def _places(address: URL) -> list[tuple[str, URL]]:
    """Each with the path below which that card's agent lives."""
    path = address.raw_path.rstrip("/")
    if path.endswith((".json", "/v1/card")):
        return [(next((path.removesuffix(name) for name in _NAMES if path.endswith(name)), ""), address)]
    places = [(path, name) for name in _NAMES]
    places += [("", name) for name in _WELL_KNOWN if path]
    return [(at, address.with_path(at + name, encoded=True, keep_query=True)) for at, name in places]


async def _fetch(http: Http, url: URL) -> Json:
    async with http.open("GET", url, headers={"accept": "application/json"}, silence=BRIEF) as response:
        if response.status != 200:
            raise http.rejection(url, response.status)
        card = parse(await read(response, http.options.limits.message_size) or b"")
    if not isinstance(card, dict) or not card.keys() & {"url", "supportedInterfaces", "name"}:
        raise http.error("nonsense", f"{shown(url)} is not an agent card")
    return card


def _profile(card: Json, prefix: str, http: Http) -> Profile:
    interface = _interface(card, http)
    link, address = _get(interface, "url", str), http.address
    claimed = http_url(link)
    named = claimed or http_url(f"http://agent{link if link.startswith('/') else prefix or '/'}") or address
    behind_proxy = claimed and origin(claimed) != origin(address)
    mount = prefix if behind_proxy and not f"{named.raw_path}/".startswith(f"{prefix}/") else ""
    endpoint = http.endpoint or moved(named, address, mount).update_query(address.query)
    dialect = Dialect(endpoint, interface["rest"], interface["modern"], _get(interface, "tenant", str))

    capabilities = _get(card, "capabilities", dict)
    extensions = _get(capabilities, "extensions", list)
    inline = any(_get(_get(entry, "params", dict), "acceptsInlineCatalogs", bool) for entry in extensions)
    examples = [text for skill in _get(card, "skills", list) for text in _get(skill, "examples", list)]
    about = Card(
        _get(card, "name", str) or address.host or "",
        _get(card, "description", str),
        tuple(dict.fromkeys(text for text in examples if isinstance(text, str) and text.strip())),
    )
    return Profile(about, dialect, _get(capabilities, "streaming", bool), inline, claimed, mount)


def _interface(card: Json, http: Http) -> Json:
    """The first that we speak: cards list theirs in order of preference."""
    listed = _get(card, "supportedInterfaces", list)
    main = [{"url": card.get("url"), "transport": card.get("preferredTransport")}]
    older = (main if "url" in card or not listed else []) + _get(card, "additionalInterfaces", list)
    for entries, usual in ((listed, "1.0"), (older, "0.3")):
        for entry in entries:
            binding = _get(entry, "protocolBinding", str) or _get(entry, "transport", str) or "JSONRPC"
            if isinstance(entry, dict) and (rest := _BINDINGS.get(binding.upper())) is not None:
                version = _get(entry, "protocolVersion", str) or usual
                return entry | {"rest": rest, "modern": not version.lstrip("v").startswith("0")}
    raise http.error("nonsense", "the card offers neither JSON-RPC nor HTTP+JSON")


def _get(holder: object, key: str, kind: type) -> Any:
    """Cards are often written by hand, and one wrong field should not hide the agent."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()
