"""Everything that happens in a conversation, as plain values. They are the stored format."""

from typing import Any, Literal

from msgspec import Struct

from a2ui_gateway.agents.interface import AgentEvent, File, User
from a2ui_gateway.protocol.changes import Json, Path


class _Event(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Ask(Struct, frozen=True, omit_defaults=True):
    """A message for the agent. The visitor causes the first two kinds, the gateway the others."""

    kind: Literal["message", "action", "report", "call"]
    text: str = ""
    ui: list[Json] = []
    files: list[File] = []
    user: User | None = None

    @property
    def by_visitor(self) -> bool:
        return self.kind in ("message", "action")


class Asked(_Event, frozen=True):
    turn: str
    runner: str
    """The process that will send it."""
    ask: Ask
    shown: str = ""
    """What the transcript shows as the visitor's words."""
    calls: list[tuple[str, str]] = []
    """The surface and id of each function call that it makes."""
    answers: list[str] = []
    """The ids of the agent's calls that it answers."""


class Started(_Event, frozen=True):
    """Stored before the message is sent, so that it is never sent twice."""

    turn: str


class Adopted(_Event, frozen=True):
    turn: str
    dead: str
    runner: str


class Heard(_Event, frozen=True):
    turn: str
    events: list[AgentEvent]


class Ended(_Event, frozen=True):
    turn: str
    outcome: str
    """An agent's outcome, a transport's failure, or "stopped"."""


class Reported(_Event, frozen=True):
    problems: list[int]
    """Digests of those that have now been told."""


class Dismissed(_Event, frozen=True):
    item: int


class Edited(_Event, frozen=True):
    surface: str
    control: str
    value: Any
    path: Path | None = None
    """None for view state."""
    secret: bool = False


class Refused(_Event, frozen=True):
    surface: str
    control: str


class Submitted(_Event, frozen=True):
    """An action has carried the data at these paths to the agent."""

    surface: str
    paths: list[Path]


Event = Asked | Started | Adopted | Heard | Ended | Reported | Dismissed | Edited | Refused | Submitted


class Entry(Struct, frozen=True, omit_defaults=True):
    """Events that are stored together. An author counts its entries, so a repeated one is ignored."""

    events: list[Event]
    author: str = ""
    count: int = 0
    turn: str = ""
    """Set when the author is the process that runs this turn. The entry is void once it no longer does."""
