"""One agent's credentials, from the environment or a TOML file."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

PREFIX = "A2UI_GATEWAY_AGENT_"
_PATHS = ("ca", "client_cert", "client_key")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")


class Credentials(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """No field's name ends with another's, so a variable cannot be read as two agents' settings."""

    token: str = ""
    api_key: str = ""
    api_key_header: str = "X-API-Key"
    headers: dict[str, str] = {}
    oauth_url: str = ""
    oauth_client_id: str = ""
    oauth_client_secret: str = ""
    oauth_scope: str = ""
    oauth_audience: str = ""
    ca: str = ""
    client_cert: str = ""
    client_key: str = ""
    endpoint: str = ""

    def __post_init__(self) -> None:
        oauth = (self.oauth_url, self.oauth_client_id, self.oauth_client_secret)
        if any(oauth) and not all(oauth):
            raise ValueError("OAuth2 needs oauth_url, oauth_client_id and oauth_client_secret")
        if self.token and self.oauth_url:
            raise ValueError("set either token or oauth_url, as both fill the Authorization header")
        if self.client_key and not self.client_cert:
            raise ValueError("client_key needs client_cert")
        for name, value in self.fixed_headers().items():
            if not _HEADER_NAME.fullmatch(name):
                raise ValueError("a header's name is empty or has a character that HTTP forbids")
            if not value.isprintable():
                raise ValueError(f"the value for the {name} header has a line break or a control character")

    def __repr__(self) -> str:
        return "Credentials(…)"

    def __rich_repr__(self) -> list[tuple[str, Any]]:
        return []

    def fixed_headers(self) -> dict[str, str]:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if self.api_key:
            headers[self.api_key_header.lower()] = self.api_key
        if self.token:
            headers["authorization"] = "Bearer " + re.sub(r"(?i)^bearer +", "", self.token)
        return headers


def variable_prefix(name: str) -> str:
    """Two agents must not be given names that share this."""
    return PREFIX + (re.sub(r"\W", "_", name.upper()) + "_" if name else "")


def load_credentials(name: str, file: Path | None, environ: Mapping[str, str]) -> Credentials:
    """The environment wins over the file. `name` is empty for a single unnamed agent."""
    try:
        settings = (_from_file(name, file) if file else {}) | _from_environment(name, environ)
        return msgspec.convert(settings, Credentials)
    except ValueError as error:
        raise ValueError(
            f"Bad credentials for {f'agent {name!r}' if name else 'the agent'}: {error}"
        ) from None


def _from_file(name: str, file: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(_read(file))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{file} is not TOML: {error}") from None
    named = table.pop("agents", {})
    if not isinstance(named, dict) or not all(isinstance(entry, dict) for entry in named.values()):
        raise ValueError(f"{file} must give each named agent a table, [agents.NAME]")
    if name and table:
        raise ValueError(f"{file} has settings for no agent in particular; put them under [agents.{name}]")
    if not name and named and not table:
        raise ValueError(f"{file} has only [agents.NAME] tables; name the agent, as in --agent NAME=URL")
    settings: dict[str, Any] = {}
    for key, value in (named.get(name, {}) if name else table).items():
        settings.update([_setting(key, value, file.parent)])
    return settings


def _from_environment(name: str, environ: Mapping[str, str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    prefix = variable_prefix(name)
    for field in Credentials.__struct_fields__:
        for key in (field, field + "_file"):
            if name and environ.get(PREFIX + key.upper()):
                raise ValueError(f"{PREFIX}{key.upper()} names no agent; use {prefix}{key.upper()}")
            if value := environ.get(prefix + key.upper()):
                if field in settings:
                    raise ValueError(f"set {prefix}{field.upper()} or its _FILE form, not both")
                settings.update([_setting(key, value, Path())])
    return settings


def _setting(key: str, value: object, folder: Path) -> tuple[str, object]:
    if not isinstance(value, str):
        return key, value
    field, text = key.removesuffix("_file"), value.strip()
    if field in _PATHS:
        return field, str(folder / Path(text).expanduser())
    if field != key:
        path = folder / Path(text).expanduser()
        if not (text := _read(path).strip()):
            raise ValueError(f"{path} is empty")
    if field != "headers":
        return field, text
    lines = [line.partition(":") for line in text.splitlines() if line.strip()]
    if not all(colon for _, colon, _ in lines):
        raise ValueError("each line of headers must read 'Name: value'")
    return field, {header.strip(): content.strip() for header, _, content in lines}


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text") from None
