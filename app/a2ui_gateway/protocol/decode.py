"""One A2UI message of any version, as changes."""

from collections.abc import Mapping
from typing import Any

import msgspec

from .changes import Change, CloseSurface, Dialect, Json
from .limits import Limits
from .problems import AgentError, unknown
from .shapes import Malformed, kind_of, required, too_deep
from .v0_8 import decode_v0_8
from .v0_9 import Decoder
from .versions import CALL_KINDS, KINDS, SPELLINGS, V0_8_KINDS, dialect_of

_KINDS = frozenset(KINDS)


def decode(
    message: object, limits: Limits, number: int = 0, dialects: Mapping[str, Dialect] = {}
) -> list[Change]:
    """Raises AgentError for a message that must change nothing.

    `dialects` holds those of the live surfaces, for a message that omits its version.
    Data in the changes is the message's own, not a copy.
    """
    try:
        return _decode(message, limits, number, dialects)
    except Malformed as error:
        raise AgentError(_surface_of(message), error.pointer, error.cause) from None
    except RecursionError:
        raise AgentError(_surface_of(message), "/", too_deep(limits).cause) from None


def _decode(message: object, limits: Limits, number: int, dialects: Mapping[str, Dialect]) -> list[Change]:
    if not isinstance(message, dict):
        raise Malformed(f"a message must be an object, not {kind_of(message)}")
    text = _encoded(message, limits)
    kind = _kind(message)
    body = message[kind]
    if not isinstance(body, dict):
        raise Malformed(f"{kind} must be an object, not {kind_of(body)}")
    surface = _surface_of(message) if kind in CALL_KINDS else required(body, "surfaceId", str)
    if kind in V0_8_KINDS:
        return decode_v0_8(kind, body, surface, limits, number)
    if kind == "deleteSurface":
        return [CloseSurface(surface)]

    # "v1.0" was in use both before and after bindings got their "@", so only the content tells.
    prefixed = b'"@path":' in text or b'"@call":' in text
    dialect = _stated(message) or dialects.get(surface)
    if dialect is None or dialect == "v0.8":
        newest = prefixed or kind in CALL_KINDS or "/v1_0/" in str(body.get("catalogId"))
        dialect = "1.0" if newest else "v0.9"
    decoder = Decoder(dialect, dialect == "1.0" or (dialect == "v1.0" and prefixed), limits, number)
    match kind:
        case "updateDataModel":
            return decoder.update_data_model(body, surface)
        case "updateComponents":
            return decoder.update_components(body, surface)
        case "createSurface":
            return decoder.create_surface(body, surface)
        case "callRendererFunction":
            return decoder.call_function(body)
    return decoder.function_response(body)


def _encoded(message: Json, limits: Limits) -> bytes:
    """Encoding in order also proves that all keys are strings and that no surrogate is unpaired."""
    try:
        text = msgspec.json.encode(message, order="deterministic")
    except (TypeError, ValueError) as error:
        raise Malformed(f"the message is not valid JSON: {error}") from None
    if len(text) > limits.message_size:
        raise Malformed(f"the message is over {limits.message_size} bytes (max-message-size)")
    return text


def _kind(message: Json) -> str:
    kinds = [key for key in message if key in _KINDS and message[key] is not None]
    if len(kinds) == 1:
        return kinds[0]
    if kinds:
        raise Malformed(f"one message holds {' and '.join(kinds)}; send each as a message of its own")
    for key in message:
        if key != "version" and key not in _KINDS:
            raise Malformed(unknown("message", str(key), KINDS))
    raise Malformed("the message is empty; it needs a key such as createSurface or updateComponents")


def _stated(message: Json) -> Dialect | None:
    dialect = dialect_of(message)
    version = message.get("version")
    if dialect is None and version is not None:
        if not isinstance(version, str):
            raise Malformed(f"version must be a string, not {kind_of(version)}")
        raise Malformed(unknown("version", version, SPELLINGS.values()))
    return dialect


def _surface_of(message: Any) -> str:
    """The surface that a message, however wrong, seems to be about."""
    for body in (*message.values(), message) if isinstance(message, dict) else ():
        if isinstance(body, dict) and isinstance(surface := body.get("surfaceId"), str):
            return surface.encode(errors="replace").decode()
    return ""
