"""What is wrong with an agent's output, and where."""

from collections.abc import Iterable
from difflib import get_close_matches

from msgspec import Struct


class Problem(Struct, frozen=True, omit_defaults=True):
    """An error goes to the agent and the developer; a warning only to the developer."""

    surface: str
    pointer: str
    """A JSON pointer into the message's body, such as /components/3/child."""
    cause: str
    code: str = "VALIDATION_FAILED"
    warning: bool = False
    message: int = 0
    """Which of the conversation's A2UI messages, counted from 1; 0 when no single one is at fault."""


class AgentError(Exception):
    """The agent's message cannot be applied."""

    def __init__(self, surface: str, pointer: str, cause: str) -> None:
        super().__init__(f"{pointer}: {cause}")
        self.problem = Problem(surface, pointer, cause)


class ExpressionError(Exception):
    """A binding or a function call has no value."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is unknown, with the likely fix."""
    spellings = {each.lower(): each for each in known}
    close = get_close_matches(name[:80].lower(), spellings, n=1)
    return f"unknown {kind} {name[:80]}" + (f"; did you mean {spellings[close[0]]}?" if close else "")
