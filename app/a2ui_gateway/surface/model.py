"""The state of surfaces. A message is applied whole or not at all."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from msgspec import Struct, field
from msgspec.json import encode

from a2ui_gateway.protocol.changes import (
    CloseSurface,
    Component,
    DeleteData,
    Dialect,
    Json,
    OpenSurface,
    Path,
    SetComponents,
    SetData,
    ShowRoot,
    SurfaceChange,
)
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import AgentError, unknown
from a2ui_gateway.surface import data
from a2ui_gateway.surface.data import KEYS, MISSING, Undo


class Draft(Struct, omit_defaults=True):
    """The visitor wrote at `path`, where the agent still believes `sent` to be."""

    path: Path
    sent: Any
    secret: bool = False


class Answer(Struct, omit_defaults=True):
    """What the agent returned for a function of its own."""

    pending: bool = False
    value: Any = None


class Touched(Struct):
    """What some changes altered on one surface."""

    paths: list[Path] = []
    components: set[str] = set()
    controls: set[str] = set()
    """By name; "" stands for them all."""
    frame: bool = False
    """The root, the catalog or the theme."""


class Surface(Struct, omit_defaults=True):
    id: str
    number: int
    """Unique in the conversation, even when an id is used again."""
    dialect: Dialect
    catalog: str | None = None
    theme: Json = {}
    author: str = ""
    send_data_model: bool = False
    asks_agent: bool = False
    root: str | None = None
    components: dict[str, Component] = {}
    data: Any = field(default_factory=dict)
    data_size: int = 2
    components_size: int = 0
    seeds: dict[str, int] = {}
    """By component and path, a digest of the literal that was last written there."""
    drafts: list[Draft] = []
    answers: dict[str, Answer] = {}
    view: dict[str, Any] = {}
    """By control name: the chosen tab, an open dialog, the value of an input that is bound to nothing."""
    entered: dict[str, int] = {}
    """By control name, a digest of the visitor's last value. While a field holds it, its failures show."""
    refused: set[str] = set()
    """Buttons refused since the last accepted click. While there are any, every field's failures show."""

    @property
    def size(self) -> int:
        return self.data_size + self.components_size

    def edit(self, path: Path, value: Any, secret: bool, limits: Limits) -> list[Path]:
        """Write what the visitor entered. Raises ValueError if it has no place in the data."""
        sent = data.read(self.data, path)
        changed, _ = self.write(path, value, limits, through_scalars=False)
        draft = next((draft for draft in self.drafts if draft.path == path), None)
        if draft:
            draft.secret |= secret
        else:
            self.drafts.append(Draft(path, sent, secret))
        return [path, *changed]

    def sent(self, paths: list[Path]) -> list[Path]:
        """The agent has now seen `paths`. Returns the drafts that this ends."""
        ended = [
            draft.path
            for draft in self.drafts
            if not draft.secret and any(data.starts_with(draft.path, path) for path in paths)
        ]
        self.drafts = [draft for draft in self.drafts if draft.path not in ended]
        return ended

    def answer(self, call_id: str, answer: Answer, limits: Limits) -> Path:
        self.answers[call_id] = answer
        if len(self.answers) > limits.agent_calls:
            del self.answers[next(iter(self.answers))]
        return (KEYS, call_id)

    def write(self, path: Path, value: Any, limits: Limits, through_scalars: bool) -> tuple[list[Path], Undo]:
        if len(path) > limits.depth:
            raise ValueError(f"the path is deeper than the limit of {limits.depth} (max-depth)")
        value = data.copy(value)  # the caller's message must not change with later writes
        if not path:
            old = self.data
            self._grow(data.size(value) - self.data_size, limits)
            self.data = value
            return list(data.differences(old, value, ())), lambda: setattr(self, "data", old)
        write = data.Write(self.data, path, value, limits.array_index, through_scalars)
        self._grow(write.growth, limits)
        return write.changed(), write.commit()

    def _grow(self, growth: int, limits: Limits) -> None:
        if growth > 0 and self.data_size + growth > limits.data_size:
            raise ValueError(f"the data would pass the limit of {limits.data_size} bytes (max-data-size)")
        self.data_size += growth


class _Dialects(Mapping[str, Dialect]):
    def __init__(self, live: dict[str, Surface]) -> None:
        self._live = live

    def __getitem__(self, name: str) -> Dialect:
        return self._live[name].dialect

    def __iter__(self) -> Iterator[str]:
        return iter(self._live)

    def __len__(self) -> int:
        return len(self._live)


class Surfaces(Struct, omit_defaults=True):
    live: dict[str, Surface] = {}
    opened: int = 0

    def dialects(self) -> Mapping[str, Dialect]:
        return _Dialects(self.live)

    def apply(self, changes: list[SurfaceChange], limits: Limits) -> Touched:
        """Apply one message's changes. After an AgentError nothing has changed."""
        transaction, name = _Transaction(self, limits), changes[0].surface
        before = _size(self.live.get(name))
        try:
            for change in changes:
                transaction.apply(change)
            grew = _size(self.live.get(name)) > before
            if grew and sum(map(_size, self.live.values())) > (most := limits.conversation_size):
                cause = f"the surfaces would pass the limit of {most} bytes (max-conversation-size)"
                raise AgentError(name, "", f"{cause}; delete one")
        except AgentError:
            for step in reversed(transaction.undo):
                step()
            raise
        return transaction.touched


class _Transaction:
    def __init__(self, surfaces: Surfaces, limits: Limits) -> None:
        self.surfaces = surfaces
        self.limits = limits
        self.undo: list[Undo] = []
        self.touched = Touched()

    def apply(self, change: SurfaceChange) -> None:
        surface = self.surfaces.live.get(change.surface)
        if isinstance(change, OpenSurface):
            self._open(surface, change)
        elif isinstance(change, CloseSurface):
            self.surfaces.live.pop(change.surface, None)
        elif surface is None:
            cause = unknown("surface", change.surface, self.surfaces.live)
            raise AgentError(change.surface, "/surfaceId", f"{cause} (a surface must be created first)")
        elif isinstance(change, SetData):
            if change.seed_of is None or self._is_new_seed(surface, change):
                self._write(surface, change.path, change.value, change.through_scalars)
        elif isinstance(change, DeleteData):
            if data.read(surface.data, change.path, MISSING) is not MISSING:
                self._write(surface, change.path, MISSING if change.path else {}, False)
        elif isinstance(change, ShowRoot):
            self._set(surface, root=change.root)
            self.touched.frame = True
        else:
            self._define(surface, change)

    def _set(self, target: object, **values: object) -> None:
        for name, value in values.items():
            self.undo.append(partial(setattr, target, name, getattr(target, name)))
            setattr(target, name, value)

    def _is_new_seed(self, surface: Surface, change: SetData) -> bool:
        """A definition that is only sent again must not overwrite what was typed."""
        key, seeds = encode([change.seed_of, change.path]).decode(), surface.seeds
        before, seeds[key] = seeds.get(key), data.digest(change.value)
        self.undo.append(partial(_restore, seeds, {key: before}))
        return before != seeds[key]

    def _open(self, surface: Surface | None, change: OpenSurface) -> None:
        live = self.surfaces.live
        if surface is None:
            if len(live) >= self.limits.surfaces:
                cause = f"the limit of {self.limits.surfaces} surfaces is reached (max-surfaces); delete one"
                raise AgentError(change.surface, "/surfaceId", cause)
            surface = live[change.surface] = Surface(change.surface, self.surfaces.opened, change.dialect)
            self.undo.append(lambda: live.pop(change.surface))
            self._set(self.surfaces, opened=surface.number + 1)
        elif change.if_missing:
            return
        self._set(surface, dialect=change.dialect, catalog=change.catalog, theme=change.theme)
        self._set(surface, send_data_model=change.send_data_model, asks_agent=change.asks_agent)
        self.touched.frame = True

    def _define(self, surface: Surface, change: SetComponents) -> None:
        defined = surface.components
        incoming = {component.id: component for component in change.components}
        if len(defined) + sum(name not in defined for name in incoming) > self.limits.components:
            cause = (
                f"the surface would pass the limit of {self.limits.components} components (max-components)"
            )
            raise AgentError(surface.id, "/components", cause)
        before = {name: defined.get(name) for name in incoming}
        self.undo.append(lambda: _restore(defined, before))
        size = surface.components_size
        for name, new in incoming.items():
            was, now = definition(before[name]), definition(new)
            if was != now:
                defined[name] = new
                size += len(now) - len(was)
                self.touched.components.add(name)
        self._set(surface, components_size=size)

    def _write(self, surface: Surface, path: Path, value: Any, through_scalars: bool) -> None:
        covered = [draft for draft in surface.drafts if data.starts_with(draft.path, path)]
        secrets = {draft.path: data.read(surface.data, draft.path) for draft in covered if draft.secret}
        self._set(surface, data_size=surface.data_size)
        try:
            changed, undo = surface.write(path, value, self.limits, through_scalars)
        except ValueError as error:
            raise AgentError(surface.id, "/path", str(error)) from None
        self.undo.append(undo)
        self.touched.paths += changed
        if covered:
            # A secret that the agent only echoes stays a secret.
            echoed = {path for path, typed in secrets.items() if data.read(surface.data, path) == typed}
            ended = {draft.path for draft in covered} - echoed
            self._set(surface, drafts=[draft for draft in surface.drafts if draft.path not in ended])
            self.touched.paths += ended


def _size(surface: Surface | None) -> int:
    return surface.size if surface else 0


def definition(component: Component | None) -> bytes:
    return encode([component.id, component.type, component.catalog, component.props]) if component else b""


def _restore(now: dict[str, Any], before: Mapping[str, Any]) -> None:
    for name, value in before.items():
        if value is None:
            del now[name]
        else:
            now[name] = value
