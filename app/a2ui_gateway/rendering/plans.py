"""A component's definition, checked against its catalog and compiled once for all its instances."""

import re
from sys import intern
from types import SimpleNamespace
from typing import Any

from msgspec import Struct

from a2ui_gateway.protocol.changes import Component, Json
from a2ui_gateway.protocol.pointers import format_pointer
from a2ui_gateway.protocol.problems import ExpressionError, Problem, unknown
from a2ui_gateway.rendering.catalogs import ComponentType
from a2ui_gateway.rendering.schema import Prop
from a2ui_gateway.rendering.slots import Hole, Slot
from a2ui_gateway.surface.actions import Action
from a2ui_gateway.surface.bindings import (
    Binding,
    Compiler,
    Constant,
    Getter,
    combined,
    is_dynamic,
    with_sight,
)
from a2ui_gateway.surface.checks import Check
from a2ui_gateway.surface.coercion import to_bool, to_number, to_text
from a2ui_gateway.surface.scope import Pending, Reader, Scope, Sight
from a2ui_gateway.surface.urls import link_url, media_url

COMMON = {
    "weight": Prop("number"),
    "accessibility": Prop(
        "object",
        fields={
            "label": Prop("text"),
            "description": Prop("text"),
            "live": Prop("text", enum=("off", "polite", "assertive")),
            "hidden": Prop("boolean"),
        },
    ),
}
IGNORED = {"checks", "metadata"}
LOOKS_LIKE_A_PATH = re.compile(r"(/[A-Za-z_]\w*)(/\w+)*")
Shell = tuple[str, ...]


class _Broken(Exception):
    """The component cannot be shown. The arguments are a pointer and a cause."""


class Plan(Struct, eq=False, weakref=True):
    surface: str
    component: Component
    number: int
    type: ComponentType | None = None
    """None when the component cannot be shown."""
    choosy: bool = False
    """Its type limits its parents or its children."""
    constants: Json = {}
    getters: tuple[tuple[str, Getter], ...] = ()
    bindings: dict[str, Binding] = {}
    """By pointer, the properties that are nothing but a path."""
    slots: tuple[Slot, ...] = ()
    checks: tuple[Check, ...] = ()
    problems: tuple[Problem, ...] = ()
    shells: dict[str, Shell] = {}
    """By place, the HTML of a component that is the same in every instance."""
    original: "Plan | None" = None
    """The plan of an equal definition, whose compiled parts this one shares."""

    def problem(
        self, pointer: str, cause: str, code: str = "VALIDATION_FAILED", warning: bool = False
    ) -> Problem:
        where = f"/components/{self.component.index}{pointer}"
        cause = f"{self.component.id[:80]}: {cause}"
        return Problem(self.surface, where, cause, code, warning, self.component.message)


def make_plan(plan: Plan, types: dict[str, ComponentType], compiler: Compiler) -> Plan:
    component = plan.component
    try:
        if not component.type:
            raise _Broken(component.props.get("pointer", ""), component.props.get("cause", "it has no type"))
        if component.type not in types:
            raise _Broken("/component", unknown("component", component.type, types))
        _Planner(plan, compiler).fill(types[component.type])
    except _Broken as broken:
        plan.bindings = {}
        plan.problems += (plan.problem(*broken.args),)
    return plan


def coerce(prop: Prop, value: Any, reader: Reader | None) -> Any:
    """`value` as the kind that the catalog promises its template."""
    if value is None:
        value = prop.default
    match prop.kind:
        case "text":
            text = reader.text(value) if reader else to_text(value)
            return to_text(prop.default) if prop.enum and text not in prop.enum else text
        case "url":
            return _url(reader.text(value) if reader else to_text(value))
        case "number":
            number = to_number(value)
            return prop.default if number is None else min(max(number, prop.low), prop.high)
        case "boolean":
            return to_bool(value)
        case "list":
            items = (
                value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
            )
            return (
                []
                if value in (None, "")
                else [coerce(prop.item or Prop("any"), each, reader) for each in items]
            )
        case "object":
            known = value if isinstance(value, dict) else {}
            return SimpleNamespace(
                **{key: coerce(each, known.get(key), reader) for key, each in prop.fields.items()}
            )
        case "child" | "children":
            return Slot(Hole(0), "", [], None, False)
        case "action":
            return None
    return value


def _url(text: str) -> str:
    return text and (media_url(text) or link_url(text) or "")


def _holds_url(prop: Prop) -> bool:
    return prop.kind == "url" or any(map(_holds_url, [prop.item] if prop.item else prop.fields.values()))


class _Coerced(Struct):
    getter: Getter
    prop: Prop
    pointer: str

    def __call__(self, scope: Scope) -> Any:
        try:
            result = self.getter(scope)
        except ExpressionError as error:
            if not isinstance(error, Pending):
                scope.reader.errors.append((self.pointer, str(error)))
            result = None
        return coerce(self.prop, result, scope.reader)


class _Planner:
    def __init__(self, plan: Plan, compiler: Compiler) -> None:
        self.plan = plan
        self.compiler = compiler
        self.slots: list[Slot] = []

    def fill(self, kind: ComponentType) -> None:
        plan, given = self.plan, self.plan.component.props
        common = {name: prop for name, prop in COMMON.items() if name in given}
        wanted = {name: value for name, value in given.items() if name not in IGNORED}
        for name, getter in self._fields(common | kind.props, wanted, "").items():
            if isinstance(getter, Constant):
                plan.constants[name] = getter.value
            else:
                plan.getters += ((name, getter),)
        rules, checks = given.get("checks") or [], []
        for index, rule in enumerate(rules if isinstance(rules, list) else [rules]):
            try:
                checks.append(Check(rule, f"/checks/{index}", self.compiler))
            except ExpressionError as error:
                self._report(f"/checks/{index}", str(error))
        plan.type, plan.slots, plan.checks = kind, tuple(self.slots), tuple(checks)
        plan.choosy = kind.allowed_parents is not None or kind.allowed_children is not None

    def _report(self, pointer: str, cause: str, warning: bool = False) -> None:
        if len(self.plan.problems) < 20:
            self.plan.problems += (self.plan.problem(pointer, cause, warning=warning),)

    def _fields(self, fields: dict[str, Prop], given: Json, pointer: str) -> dict[str, Getter]:
        strays = [name for name in given if name not in fields][:20]
        for name, prop in fields.items():
            if prop.required and given.get(name) is None:
                instead = f" (it has {', '.join(strays)[:80]})" if strays else ""
                raise _Broken(f"{pointer}/{name}", f"{self.plan.component.type} needs {name}{instead}")
        for name in strays:
            self._report(pointer + format_pointer((name,)), unknown("property", name, fields), warning=True)
        return {
            name: self._value(prop, given.get(name), intern(f"{pointer}/{name}"))
            for name, prop in fields.items()
        }

    def _value(self, prop: Prop, value: Any, pointer: str) -> Getter:
        if value is None:
            return Constant(coerce(prop, None, None))
        try:
            if prop.kind in ("child", "children"):
                return Constant(self._slot(value, pointer))
            if prop.kind == "action":
                action = Action(value, self.compiler)
                for cause in action.mistakes:
                    self._report(pointer, cause)
                return Constant(action)
            if is_dynamic(value) or prop.kind == "any":
                return self._dynamic(prop, value, pointer)
        except ExpressionError as error:
            if prop.kind in ("child", "children", "action"):
                raise _Broken(pointer, str(error)) from None
            self._report(pointer, str(error))
            return Constant(coerce(prop, None, None))
        if prop.item and isinstance(value, list):
            items = [self._value(prop.item, each, f"{pointer}/{index}") for index, each in enumerate(value)]
            return combined(items, list)
        if prop.kind == "object" and isinstance(value, dict):
            fields = self._fields(prop.fields, value, pointer)
            return combined(
                list(fields.values()), lambda got: SimpleNamespace(**dict(zip(fields, got, strict=True)))
            )
        return Constant(self._literal(prop, value, pointer))

    def _dynamic(self, prop: Prop, value: Any, pointer: str) -> Getter:
        getter = self.compiler.compile(value)
        if isinstance(getter, Constant):
            return getter
        if isinstance(getter, Binding):
            self.plan.bindings[pointer] = getter
        if _holds_url(prop):
            getter = with_sight(Sight.SENT, getter)

        return _Coerced(getter, prop, pointer)

    def _literal(self, prop: Prop, value: Any, pointer: str) -> Any:
        one_of_many = prop.item and prop.item.kind == "text" and isinstance(value, str)
        if not one_of_many and (isinstance(value, dict | list) or prop.kind in ("list", "object")):
            cause = f"expected {'an object' if prop.kind == 'object' else f'a {prop.kind} value'}"
            if prop.required:
                raise _Broken(pointer, cause)
            self._report(pointer, cause, warning=True)
            value = None
        elif prop.enum and value not in prop.enum:
            self._report(pointer, unknown("value", to_text(value), prop.enum), warning=True)
        elif prop.kind == "url" and value and not _url(to_text(value)):
            self._report(pointer, "this URL's scheme is not allowed; use http or https")
        elif prop.kind == "text" and isinstance(value, str):
            if "${" in value:
                self._report(pointer, "${…} is expanded only inside formatString", warning=True)
            elif LOOKS_LIKE_A_PATH.fullmatch(value):
                self._report(
                    pointer, f"{value[:80]} is shown as it is; did you mean a path binding?", warning=True
                )
        return coerce(prop, value, None)

    def _slot(self, value: Any, pointer: str) -> Slot:
        items, maps = None, False
        if isinstance(value, dict) and "componentId" in value:
            items, maps = Binding(value.get("path"), value.get("@orRoot") is True), value.get("@maps") is True
            self.plan.bindings[pointer] = items
            value = value["componentId"]
        ids = value if isinstance(value, list) and not items else [value]
        if not all(isinstance(name, str) for name in ids):
            raise ExpressionError("children are named by their ids; define each as a component of its own")
        self.slots.append(Slot(Hole(len(self.slots)), pointer, ids, items, maps))
        return self.slots[-1]
