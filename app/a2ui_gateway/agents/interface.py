"""What a conversation needs from an agent, whatever carries the messages."""

from collections.abc import AsyncGenerator
from typing import Any, Literal, Protocol

from msgspec import Struct

from a2ui_gateway.protocol.changes import Json


class Card(Struct, frozen=True):
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()


class User(Struct, frozen=True):
    """A signed-in visitor. `token` is set only when the operator forwards it."""

    id: str
    name: str = ""
    token: str | None = None


class Text(Struct, frozen=True, tag=True, omit_defaults=True):
    """Prose. It replaces or extends this turn's text of the same `key`; an empty one is not shown."""

    key: str
    text: str
    append: bool = False


class Ui(Struct, frozen=True, tag=True, omit_defaults=True):
    """One A2UI message as it was sent, right or wrong."""

    message: Any
    author: str = ""
    """The sub-agent that an orchestrator names."""


class File(Struct, frozen=True, tag=True, omit_defaults=True):
    """Either a link or the bytes themselves."""

    name: str
    media_type: str
    url: str = ""
    data: bytes = b""


class Unreadable(Struct, frozen=True, tag=True):
    """Something meant as A2UI that is not JSON or is too large. The turn goes on."""

    cause: str


class Checkpoint(Struct, frozen=True, tag=True):
    """A small record of how far the transport has come. The last one is stored and handed back."""

    state: Json


Outcome = Literal["completed", "input-required", "auth-required", "failed", "rejected", "cancelled"]


class Finished(Struct, frozen=True, tag=True):
    outcome: Outcome


class Wire(Struct, frozen=True, tag=True, omit_defaults=True):
    """Traffic as it was, for the inspector. It changes nothing, and its head holds no credential."""

    sent: bool
    head: str = ""
    body: str = ""


AgentEvent = Text | Ui | File | Unreadable | Checkpoint | Finished | Wire


class Request(Struct, frozen=True, kw_only=True):
    """One message to the agent."""

    id: str
    conversation: str
    """Stable for the conversation, and safe to show to the agent."""
    text: str = ""
    ui: list[Json] = []
    """A2UI messages, ready for the wire: an action, errors, or function calls and results."""
    files: list[File] = []
    metadata: Json = {}
    """Message metadata beside the capabilities: the data models that the agent asked for."""
    checkpoint: Json = {}
    """The conversation's latest checkpoint."""
    concurrent: bool = False
    """An earlier turn is still open, so this one must not join its task."""
    history: list[tuple[Literal["user", "agent"], str]] = []
    """The text so far, for agents that keep none themselves."""
    user: User | None = None


class Media(Struct, frozen=True):
    media_type: str
    data: bytes


Failure = Literal["unreachable", "timeout", "nonsense", "refused", "unauthorized", "interrupted"]


class TransportError(Exception):
    """The visitor is told `failure` in plain words. The detail is for the log, and holds no credential."""

    def __init__(self, failure: Failure, detail: str) -> None:
        super().__init__(detail)
        self.failure = failure


class Agent(Protocol):
    """Any method may raise TransportError, and nothing else.

    A turn is a stream of batches. A batch is stored whole or not at all, so its checkpoint never runs
    ahead of its content. The last batch ends with Finished.
    """

    async def card(self) -> Card:
        """Cached once it has been read."""

    def send(self, request: Request) -> AsyncGenerator[list[AgentEvent], None]: ...

    def resume(self, checkpoint: Json, user: User | None) -> AsyncGenerator[list[AgentEvent], None]:
        """The rest of a turn that another process began. Sends no message; "interrupted" if it cannot."""

    async def cancel(self, checkpoint: Json, user: User | None) -> None: ...

    def relays(self, url: str) -> bool:
        """Whether `url` names the agent's own host, which a browser may be unable to reach. No I/O."""

    async def media(self, url: str) -> Media:
        """Fetch an image, a sound or a video for which `relays` holds, from the configured origin only."""

    def secrets(self) -> list[str]:
        """The credentials that the agent is sent, to be masked wherever it repeats them. No I/O."""

    async def close(self) -> None: ...
