"""Every setting, once: an argument of create_app, an option of `serve` and an environment variable."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from a2ui_gateway.protocol.limits import Limits


def _about(description: str, option: str = "", **bounds: Any) -> Meta:
    """`option` is needed only where it differs from the field's name."""
    return Meta(description=description, extra={"option": option}, **bounds)


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    agent_url: Annotated[
        tuple[str, ...], _about("The agent's URL, or NAME=URL for each of several.", "agent")
    ]
    agent_credentials: Annotated[Path | None, _about("A TOML file with the agents' credentials.")] = None
    agent_timeout: Annotated[float, _about("Seconds that an agent may stay silent in a turn.", gt=0)] = 600
    report_errors: Annotated[bool, _about("Tell the agent what was wrong with its A2UI.")] = True

    store: Annotated[str | None, _about("sqlite:///PATH or redis://HOST. By default, the state folder.")] = (
        None
    )
    secret: Annotated[str | None, _about("The key that replicas share. With SQLite, one is made.")] = None
    keep_days: Annotated[float, _about("Days that a conversation is kept after its last change.", gt=0)] = 30
    idle_seconds: Annotated[float, _about("Seconds until an unwatched conversation leaves memory.", gt=0)] = (
        60
    )

    allow_origins: Annotated[
        tuple[str, ...], _about("A site that may embed the gateway, as https://HOST.", "allow_origin")
    ] = ()
    allow_hosts: Annotated[
        tuple[str, ...], _about("A name that the gateway is reached by, or *.DOMAIN.", "allow_host")
    ] = ()
    allow_anonymous: Annotated[bool, _about("Listen beyond loopback although nobody signs in.")] = False
    media_hosts: Annotated[
        tuple[str, ...], _about("Load media only from the agent and this host, or *.DOMAIN.", "media_host")
    ] = ()
    csp: Annotated[
        tuple[str, ...], _about("An addition to the Content-Security-Policy, as 'frame-src https://HOST'.")
    ] = ()

    user_header: Annotated[str | None, _about("The header in which a sign-in proxy names the user.")] = None
    name_header: Annotated[str | None, _about("The proxy's header with the user's full name.")] = None
    token_header: Annotated[str | None, _about("The proxy's header with a token to give the agent.")] = None
    trusted_proxies: Annotated[
        tuple[str, ...], _about("An address or network whose sign-in headers are believed.", "trusted_proxy")
    ] = ()
    token_secret: Annotated[str | None, _about("The key with which a host page signs its tokens.")] = None
    forward_token: Annotated[bool, _about("Give the host page's token to the agent.")] = False
    recheck_seconds: Annotated[float, _about("Seconds between checks of a page's sign-in.", ge=1)] = 300

    catalog_dirs: Annotated[tuple[Path, ...], _about("A folder with a custom catalog.", "catalog")] = ()
    template_dirs: Annotated[tuple[Path, ...], _about("A folder of template overrides.", "templates")] = ()
    stylesheets: Annotated[tuple[Path, ...], _about("A CSS file to load after ours.", "stylesheet")] = ()
    agent_themes: Annotated[bool, _about("Let an agent set its surface's colour, font, icon and name.")] = (
        True
    )
    locale: Annotated[str | None, _about("A locale such as ja-JP, in place of the browser's.")] = None

    inspect: Annotated[bool, _about("Add the developer's panel, and keep each conversation's whole log.")] = (
        False
    )
    metrics_token: Annotated[str | None, _about("Serve /metrics to those who send this bearer token.")] = None

    max_request_size: Annotated[int, _about("Bytes in one request from a browser.", gt=0)] = 32_000_000
    max_requests: Annotated[int, _about("Requests a minute from one visitor.", gt=0)] = 6_000
    max_streams: Annotated[int, _about("Event streams that one visitor has open.", gt=0)] = 100
    max_conversations: Annotated[int, _about("Conversations of one visitor with one agent.", gt=0)] = 2_000
    max_media_size: Annotated[int, _about("Bytes in one relayed image, sound or video.", gt=0)] = 25_000_000
    limits: Limits = Limits()


class Serving(Struct, frozen=True, kw_only=True):
    """What only the command has; a mounted app leaves these to its host."""

    host: Annotated[str, _about("The address to listen on.")] = "127.0.0.1"
    port: Annotated[int, _about("The port to listen on.", ge=0, le=65535)] = 8000
    workers: Annotated[int, _about("Processes to serve with.", gt=0)] = 1
    log_format: Annotated[Literal["auto", "text", "json"], _about("auto is text on a terminal.")] = "auto"
    access_log: Annotated[bool, _about("Log each request's method, path and status.")] = False
