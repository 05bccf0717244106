"""Where a binding is read: a surface's data, seen from a template's item."""

from enum import Enum, auto
from hashlib import blake2b
from time import thread_time
from typing import Any

from msgspec import Struct
from msgspec.json import encode

from a2ui_gateway.protocol.changes import Json, Path
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.surface import data
from a2ui_gateway.surface.coercion import to_text
from a2ui_gateway.surface.data import KEYS
from a2ui_gateway.surface.functions import Env
from a2ui_gateway.surface.model import Surface

MASK = "••••••••"


class Sight(Enum):
    """How much of what the visitor typed a read may see."""

    ALL = auto()
    """Checks and actions."""
    SHOWN = auto()
    """The page: secrets are masked."""
    SENT = auto()
    """Media URLs, which the browser fetches unasked: only what the agent already knows."""


class TooLarge(Exception):
    """Rendering would pass a limit."""


class Pending(ExpressionError):
    """The agent has yet to answer a function call."""


class AgentCall(Struct, frozen=True):
    name: str
    args: Json
    catalog: str | None


class Reader:
    """Reads one surface for one locale, and records the paths that it read."""

    def __init__(self, surface: Surface, locale: str, limits: Limits) -> None:
        self.surface = surface
        self.limits = limits
        self.env = Env(locale, limits)
        self.sight = Sight.SHOWN
        self.reads: list[Path] = []
        self.errors: list[tuple[str, str]] = []
        """A pointer and a cause for each value that failed."""
        self.doubts = True
        """Something may be wrong that was not at the last diagnosis."""
        self.wanted: dict[str, AgentCall] = {}
        self.begin()

    def begin(self) -> None:
        """Start a pass, with a fresh allowance of time and text."""
        self._deadline = 0.0
        self.allowance = self.limits.html_size

    def check_time(self) -> None:
        """The time counts from the first check, since most passes are over before that."""
        self._deadline = self._deadline or thread_time() + self.limits.render_seconds
        if thread_time() > self._deadline:
            raise TooLarge(f"it takes over {self.limits.render_seconds:g} s to render (max-render-seconds)")

    def text(self, value: Any) -> str:
        """Bindings can repeat a large value, so text is counted as it is made."""
        text = value if type(value) is str else to_text(value)
        if len(text) > self.allowance:
            raise TooLarge(f"it makes over {self.limits.html_size} characters (max-html-size)")
        self.allowance -= len(text)
        return text

    def read(self, path: Path) -> Any:
        self.reads.append(path)
        value = data.read(self.surface.data, path)
        if value is None:
            self.doubts = True
        if self.surface.drafts and self.sight is not Sight.ALL:
            return self._hide_drafts(path, value)
        return value

    def keys(self, path: Path) -> Any:
        """The container at `path`, for a caller that depends on its keys alone."""
        self.reads.append((*path, KEYS))
        container = data.read(self.surface.data, path)
        if container is None:
            self.doubts = True
        return container

    def _hide_drafts(self, path: Path, value: Any) -> Any:
        for draft in self.surface.drafts:
            if self.sight is Sight.SENT:
                instead = draft.sent
            elif draft.secret:
                instead = MASK if data.read(self.surface.data, draft.path) else ""
            else:
                continue
            if data.starts_with(path, draft.path):
                return data.read(instead, path[len(draft.path) :])
            if data.starts_with(draft.path, path):
                value = data.replaced(value, draft.path[len(path) :], instead)
        return value

    def ask_agent(self, call: AgentCall) -> Any:
        call_id = blake2b(encode([self.surface.number, call], order="sorted"), digest_size=8).hexdigest()
        self.reads.append((KEYS, call_id))
        answer = self.surface.answers.get(call_id)
        if answer is None and len(self.wanted) < self.limits.agent_calls:
            self.wanted[call_id] = call
        if answer is None or answer.pending:
            raise Pending
        return answer.value


class Scope(Struct, eq=False, gc=False):
    reader: Reader
    base: Path = ()
    index: int | None = None
    """The item's position, or None outside a template."""
