"""What a flow is given, and what it gives back."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from .ui import Json, Surface


@dataclass(frozen=True)
class Turn:
    media: str
    """The URL of the agent's pictures, sound and video, with its last slash."""
    surface: Surface
    """Where the visitor clicked, if they did."""
    context: Json
    files: list[str]
    """The names of those that came with the message."""


Reply = AsyncIterator[str | list[Json] | float]
"""Text, which joins the text before it; A2UI messages; or seconds to wait."""

Handler = Callable[[Turn], Reply]


@dataclass(frozen=True)
class Flow:
    """One of the agent's skills. It starts on an action named `id`, or on words that match `words`."""

    id: str
    name: str
    description: str
    example: str
    words: str
    icon: str
    button: str
    start: Handler
    actions: dict[str, Handler] = field(default_factory=dict)
