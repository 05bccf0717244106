"""The one model that every A2UI version is decoded into.

Component properties use v1.0's names, with `checks` and `accessibility` unprefixed. Their values are:

- a literal, in which a key that starts with "@" is written "@@";
- `{"@path": pointer}`, relative unless it starts with "/". With `"@orRoot": true` it is read from the
  root when the template's item lacks its first key and the root has it;
- `{"@call": name, "args": {...}, "catalogId"?: id}`;
- children: a list of ids, or `{"componentId": id, "path": pointer}`. That may carry `"@orRoot": true`,
  and `"@maps": true` when it also repeats over an object's values;
- an action: `{"event": {"name", "context"?, "userMessage"?}}` or `{"functionCall": call}`;
- a check: `{"condition": value, "message"?: value}`.
"""

from typing import Any, Literal

from msgspec import Struct

Json = dict[str, Any]
Path = tuple[str, ...]

Dialect = Literal["v0.8", "v0.9", "v0.9.1", "v1.0", "1.0"]
"""How a surface's messages spelled their version. Replies use the same spelling."""

BASIC_CATALOG = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json"
"""Every known spelling of the basic, standard and minimal catalogs' ids is decoded to this one."""


class Component(Struct, frozen=True, omit_defaults=True):
    id: str
    type: str
    props: Json
    index: int = 0
    """Its position in the message's `components`, for pointers."""
    catalog: str | None = None
    message: int = 0
    """The number of the message that defined it."""


class OpenSurface(Struct, frozen=True):
    """Create the surface, or give a live one a new catalog and theme."""

    surface: str
    dialect: Dialect
    catalog: str | None = None
    theme: Json = {}
    """Any of primaryColor, font, iconUrl and agentDisplayName, as strings that are not yet validated."""
    send_data_model: bool = False
    asks_agent: bool = False
    """Whether a function that the gateway lacks is the agent's to run."""
    if_missing: bool = False
    """Leave a live surface as it is: this message only implies that it exists."""


class ShowRoot(Struct, frozen=True):
    surface: str
    root: str


class SetComponents(Struct, frozen=True):
    surface: str
    components: list[Component]


class SetData(Struct, frozen=True):
    surface: str
    path: Path
    value: Any
    through_scalars: bool = False
    """A scalar on the way becomes an object, and a missing parent is never a list."""
    seed_of: str | None = None
    """The component whose literal this is. The same literal is written only once."""


class DeleteData(Struct, frozen=True):
    surface: str
    path: Path


class CloseSurface(Struct, frozen=True):
    surface: str


class CallFunction(Struct, frozen=True):
    """The agent calls one of the gateway's functions."""

    surface: str | None
    dialect: Dialect
    call_id: str
    call: Json


class FunctionResult(Struct, frozen=True):
    """The agent answers a call of ours."""

    call_id: str
    value: Any = None
    error: str | None = None


SurfaceChange = OpenSurface | ShowRoot | SetComponents | SetData | DeleteData | CloseSurface
Change = SurfaceChange | CallFunction | FunctionResult
