"""URLs: reading the operator's, and comparing origins."""

from contextlib import suppress
from ipaddress import ip_address

from yarl import URL

Origin = tuple[str, str, int | None]


def http_url(text: str, base: URL | None = None) -> URL | None:
    with suppress(ValueError):
        url = base.join(URL(text.strip())) if base else URL(text.strip())
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    return None


def parse_address(text: str, what: str) -> URL:
    """The error does not quote the URL, which may hold a key."""
    url = http_url(text)
    if url is None or " " in (url.host or ""):
        raise ValueError(f"{what} needs a scheme, a host and a valid port, as in http://localhost:10002")
    return url.with_fragment(None)


def origin(url: URL) -> Origin:
    return url.scheme, url.host or "", url.port


def is_local(host: str) -> bool:
    with suppress(ValueError):
        address = ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")


def same_server(one: URL, other: URL) -> bool:
    """An agent that listens on 0.0.0.0 calls itself by any of the local names."""
    if one.port != other.port or one.scheme != other.scheme:
        return False
    return one.host == other.host or (is_local(one.host or "") and is_local(other.host or ""))


def moved(url: URL, onto: URL, prefix: str = "") -> URL:
    """The path and query of `url`, below `prefix` at the origin of `onto`."""
    path, query = prefix + url.raw_path, url.raw_query_string
    return URL.build(
        scheme=onto.scheme, authority=onto.origin().raw_authority, path=path, query_string=query, encoded=True
    )


def shown(url: URL) -> str:
    """For the log: without the password and the query."""
    return f"{url.origin()}{url.raw_path}"
