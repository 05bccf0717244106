"""A conversation's state: a function of its log, so that any process can rebuild it."""

from msgspec import Struct, field

from a2ui_gateway.agents.interface import File
from a2ui_gateway.conversation.events import Ask
from a2ui_gateway.protocol.changes import CallFunction, Dialect, Json
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.surface.model import Surface, Surfaces, Touched


class _Item(Struct, tag=True, omit_defaults=True):
    pass


class Said(_Item):
    text: str


class Told(_Item):
    text: str


class Attached(_Item):
    file: File


class Shown(_Item):
    surface: str
    turn: str


class Notice(_Item):
    kind: str
    retry: Ask | None = None


Item = Said | Told | Attached | Shown | Notice


class Turn(Struct, omit_defaults=True):
    id: str
    runner: str
    ask: Ask
    calls: list[tuple[str, str]] = []
    started: bool = False
    inherited: bool = False
    """Another process began it, so it may have been sent."""
    count: int = 0
    checkpoint: Json = {}
    texts: dict[str, int] = {}
    """The transcript's item for each of the agent's text keys."""
    surfaces: set[str] = set()
    problems: list[Problem] = []
    answered: bool = False


class State(Struct, omit_defaults=True):
    items: dict[int, Item] = {}
    """The transcript, in order. A number is never used twice."""
    next_item: int = 0
    told_size: int = 0
    """Of the agent's texts and files."""
    surfaces: Surfaces = field(default_factory=Surfaces)
    places: dict[str, int] = {}
    """Each shown surface's item."""
    turns: dict[str, Turn] = {}
    """Those that have not ended."""
    newest_turn: str = ""
    checkpoint: Json = {}
    authors: dict[str, int] = {}
    messages: int = 0
    dialect: Dialect = "v0.9"
    """The agent's latest, for a report on a surface that does not exist."""
    calls: dict[str, CallFunction] = {}
    """The agent's calls that wait for an answer."""
    automatic: int = 0
    """Turns of function calls since the visitor last did something."""
    reported: list[int] = []


class Dirt(Struct):
    """What some entries altered."""

    items: set[int] = set()
    surfaces: list[tuple[Surface, Touched]] = []

    @property
    def draws(self) -> bool:
        return bool(self.items or self.surfaces)
