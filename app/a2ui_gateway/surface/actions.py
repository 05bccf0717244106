"""What a click means, resolved in the clicked row."""

from contextlib import suppress
from typing import Any
from zlib import crc32

from msgspec import Struct
from msgspec.json import encode

from a2ui_gateway.protocol.changes import Json, Path
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.surface import data
from a2ui_gateway.surface.bindings import Compiler, Constant, Getter, call_parts, with_sight
from a2ui_gateway.surface.scope import AgentCall, Scope, Sight, TooLarge
from a2ui_gateway.surface.urls import link_url

IDENTITY_KEYS = ("id", "key", "name", "title", "label", "text")


class Event(Struct, frozen=True):
    name: str
    context: Json
    user_message: str | None


class Action:
    """An event for the agent, a link to open, or a function to call."""

    def __init__(self, action: Any, compiler: Compiler) -> None:
        first, calls = len(compiler.bindings), compiler.agent_calls
        self.url: Getter | None = None
        self.mistakes: list[str] = []
        """Of values that can never be evaluated. The event is sent with null in their place."""
        self._resolve = self._compile(action if isinstance(action, dict) else {}, compiler)
        self._bindings = compiler.bindings[first:]
        written = encode(action)
        self._digest, self.has_calls = crc32(written), b'"@call"' in written
        self.asks_agent = compiler.agent_calls > calls

    def _compile(self, action: Json, compiler: Compiler) -> Getter:
        event, call = action.get("event"), action.get("functionCall")
        if isinstance(event, dict) and isinstance(name := event.get("name"), str):
            fields = event.get("context") or {}
            if not isinstance(fields, dict):
                raise ExpressionError("an event's context must be an object")
            values = {key.removeprefix("@"): self._or_null(item, compiler) for key, item in fields.items()}
            said = with_sight(Sight.SHOWN, self._or_null(event.get("userMessage"), compiler))
            return lambda scope: Event(
                name, {key: get(scope) for key, get in values.items()}, scope.reader.text(said(scope)) or None
            )
        if not isinstance(call, dict):
            raise ExpressionError("an action needs an event with a name, or a functionCall")
        function, args, catalog = call_parts(call)
        if function == "openUrl":
            url = compiler.compile(args.get("url"))
            self.url = lambda scope: _safe(scope.reader.text(url(scope)))
            return lambda scope: None
        if compiler.asks_agent and function not in (*compiler.functions(catalog), "formatString", "@index"):
            arguments = compiler.mapping(args)
            return lambda scope: AgentCall(function, arguments(scope), catalog)
        return compiler.compile(call)

    def _or_null(self, value: Any, compiler: Compiler) -> Getter:
        try:
            getter = compiler.compile(value)
        except ExpressionError as error:
            self.mistakes.append(str(error))
            return Constant(None)

        def get(scope: Scope) -> Any:
            try:
                return getter(scope)
            except ExpressionError:
                return None

        return get

    def paths(self, scope: Scope) -> list[Path]:
        return [binding.locate(scope) for binding in self._bindings]

    def resolve(self, scope: Scope) -> Any:
        """An Event or an AgentCall; anything else came from a function that has now run."""
        reader, total = scope.reader, 0
        for path in self.paths(scope):
            total += data.size(data.read(reader.surface.data, path))
            if total > 2 * reader.limits.data_size:
                raise TooLarge("its context repeats more data than a surface may hold (max-data-size)")
        return with_sight(Sight.ALL, self._resolve)(scope)

    def prepare(self, scope: Scope) -> None:
        """Ask for the agent's functions that it uses, so that their answers are at hand by the click."""
        with suppress(ExpressionError):
            self.resolve(scope)

    def stamp(self, scope: Scope) -> int:
        """Changes whenever the same click would mean something else, as when another item takes the row."""
        if not scope.base:
            return self._digest
        paths = [path for path in self.paths(scope) if data.starts_with(path, scope.base)]
        return _stamp(scope, identity(scope) + paths or [scope.base], self._digest)


def identity(scope: Scope) -> list[Path]:
    """The path that best names the scope's item, if any does."""
    item = scope.reader.keys(scope.base)
    if type(item) is dict:
        for key in IDENTITY_KEYS:
            if key in item:
                return [(*scope.base, key)]
    return []


def field_stamp(scope: Scope, path: Path) -> int:
    """Changes when another item takes the row, but not as the row's other values do."""
    return _stamp(scope, [name for name in identity(scope) if name != path], 0)


def _stamp(scope: Scope, paths: list[Path], start: int) -> int:
    reader = scope.reader
    before, reader.sight = reader.sight, Sight.SENT
    values = [reader.read(path) for path in dict.fromkeys(paths)]
    reader.sight = before
    return crc32(encode(values), start)


def _safe(url: str) -> str:
    if url and not (url := link_url(url) or ""):
        raise ExpressionError("openUrl takes only http, https, mailto and tel URLs")
    return url
