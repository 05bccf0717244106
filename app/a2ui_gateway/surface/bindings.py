"""Dynamic values, compiled once into functions of a scope."""

from collections.abc import Callable
from typing import Any

from a2ui_gateway.protocol.changes import Json, Path
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.pointers import parse_pointer
from a2ui_gateway.protocol.problems import ExpressionError, unknown
from a2ui_gateway.surface import data
from a2ui_gateway.surface.coercion import to_number
from a2ui_gateway.surface.data import MISSING
from a2ui_gateway.surface.functions import Function
from a2ui_gateway.surface.interpolation import parse_template
from a2ui_gateway.surface.scope import AgentCall, Scope, Sight

Getter = Callable[[Scope], Any]
Functions = Callable[[str | None], dict[str, Function]]
"""The functions of the catalog with that id, or of the surface's own."""


class Constant:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __call__(self, scope: Scope) -> Any:
        return self.value


class Binding:
    __slots__ = ("absolute", "or_root", "path", "pointer")

    def __init__(self, pointer: object, or_root: bool = False) -> None:
        if not isinstance(pointer, str):
            raise ExpressionError("a path must be a string")
        try:
            self.path = parse_pointer(pointer)
        except ValueError as error:
            raise ExpressionError(str(error)) from None
        self.pointer = pointer
        self.absolute = pointer.startswith("/")
        self.or_root = or_root

    def locate(self, scope: Scope) -> Path:
        if self.absolute or not scope.base:
            return self.path
        if self.or_root:
            first = self.path[:1]
            in_item = data.read(scope.reader.keys(scope.base), first, MISSING) is not MISSING
            if not in_item and data.read(scope.reader.keys(()), first, MISSING) is not MISSING:
                return self.path
        return scope.base + self.path

    def __call__(self, scope: Scope) -> Any:
        return scope.reader.read(self.locate(scope))


def is_dynamic(value: object) -> bool:
    return isinstance(value, dict) and ("@path" in value or "@call" in value)


def with_sight(sight: Sight, getter: Getter) -> Getter:
    def get(scope: Scope) -> Any:
        before, scope.reader.sight = scope.reader.sight, sight
        try:
            return getter(scope)
        finally:
            scope.reader.sight = before

    return get


def combined(getters: list[Getter], build: Callable[[list[Any]], Any]) -> Getter:
    """`build` of the getters' values, worked out now if none of them varies."""
    constants = [getter.value for getter in getters if isinstance(getter, Constant)]
    if len(constants) == len(getters):
        return Constant(build(constants))
    return lambda scope: build([getter(scope) for getter in getters])


class Compiler:
    """Raises ExpressionError for a value that can never be evaluated."""

    def __init__(
        self, functions: Functions, limits: Limits, asks_agent: bool = False, built_ins: bool = True
    ) -> None:
        self.functions = functions
        self.built_ins = built_ins
        self.limits = limits
        self.asks_agent = asks_agent
        self.bindings: list[Binding] = []
        """Every binding compiled so far."""
        self.agent_calls = 0
        self._from_data = False

    def compile(self, value: Any, depth: int = 0) -> Getter:
        if isinstance(value, list):
            return combined([self.compile(item, depth) for item in value], list)
        if not isinstance(value, dict):
            return Constant(value)
        if "@path" in value:
            self.bindings.append(Binding(value["@path"], value.get("@orRoot") is True))
            return self.bindings[-1]
        if "@call" in value:
            return self._call(value, depth + 1)
        return self.mapping(value, depth)

    def mapping(self, value: Json, depth: int = 0) -> Getter:
        for key in value:
            if key.startswith("@") and not key.startswith("@@"):
                raise ExpressionError(f"{key[:80]} is a reserved key; write @{key[:80]} to mean it literally")
        keys = [key.removeprefix("@") for key in value]
        getters = [self.compile(item, depth) for item in value.values()]
        return combined(getters, lambda values: dict(zip(keys, values, strict=True)))

    def _call(self, call: Json, depth: int) -> Getter:
        name, args, catalog = call_parts(call)
        if depth > self.limits.expression_depth:
            raise ExpressionError(f"calls nest past the limit of {depth - 1} (max-expression-depth)")
        if not self.built_ins and name not in self.functions(catalog):
            raise ExpressionError(unknown("function", name, self.functions(catalog)))
        if name == "formatString":
            return self._format(args.get("value"), catalog, depth)
        if name == "openUrl":
            raise ExpressionError("openUrl needs a click, so it can only be a Button's action")
        arguments = self.mapping(args, depth)
        if name == "@index":
            return lambda scope: _index(scope, arguments(scope))
        functions = self.functions(catalog)
        if function := functions.get(name):
            return lambda scope: function(arguments(scope), scope.reader.env)
        if not self.asks_agent:
            raise ExpressionError(unknown("function", name, [*functions, "formatString"]))
        self.agent_calls += 1
        return lambda scope: scope.reader.ask_agent(AgentCall(name, arguments(scope), catalog))

    def _format(self, template: Any, catalog: str | None, depth: int) -> Getter:
        inner = Compiler(lambda other: self.functions(other or catalog), self.limits)
        inner.bindings, inner._from_data = self.bindings, self._from_data
        if isinstance(template, str):
            parts = [inner.compile(part, depth) for part in parse_template(template, self.limits)]
            return lambda scope: "".join([scope.reader.text(part(scope)) for part in parts])
        if self._from_data:
            raise ExpressionError("a formatString that is read from data cannot read another")
        source = self.compile(template, depth)

        def expand(scope: Scope) -> Any:
            scope.reader.check_time()
            late = Compiler(inner.functions, self.limits)
            late._from_data = True
            return late._format(scope.reader.text(source(scope)), None, depth)(scope)

        return expand


def call_parts(call: Json) -> tuple[str, Json, str | None]:
    """A call's name, arguments and catalog."""
    name, args, catalog = call.get("@call"), call.get("args") or {}, call.get("catalogId")
    if not isinstance(name, str) or not isinstance(args, dict) or not isinstance(catalog, str | None):
        raise ExpressionError("a call needs a function's name, and its args as an object")
    return name, args, catalog


def _index(scope: Scope, args: Json) -> int | float:
    if scope.index is None:
        raise ExpressionError("@index has no value outside a template")
    return scope.index + (to_number(args.get("offset")) or 0)
