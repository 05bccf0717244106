"""What the page can name in a POST. The browser sends a name; these say what it means."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from math import isfinite
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from a2ui_gateway.protocol.changes import Path
from a2ui_gateway.rendering.files import Held, Intake, Refusal
from a2ui_gateway.rendering.nodes import Node
from a2ui_gateway.surface.actions import Action
from a2ui_gateway.surface.checks import Failure
from a2ui_gateway.surface.coercion import to_bool, to_number, to_text
from a2ui_gateway.surface.scope import Scope

DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
TIME = re.compile(r"(?:^|[T ])(\d\d:\d\d)", re.ASCII)


class Format(Struct, frozen=True):
    """How a value goes into an input and comes back."""

    show: Callable[[Any], Any]
    parse: Callable[[Sequence[str]], Any]
    """From what the form holds under the field's name. Raises ValueError if no input could send that."""
    secret: bool = False
    most: int | None = None
    """How many choices may be sent. More are kept, so that the visitor decides which go."""


class Field(Struct, gc=False):
    name: str
    node: Node
    value: Any
    format: Format
    path: Path | None = None
    """None for a value that is kept as view state."""
    failures: Sequence[Failure] = ()
    """Those to show now."""
    blocks: bool = False
    """Its value breaks its own pattern or limit, so no action may carry it."""

    @property
    def invalid(self) -> bool:
        return any(failure.severity == "error" for failure in self.failures)


class Upload(Field, kw_only=True):
    intake: Intake
    files: list[Held]
    refusals: list[Refusal]
    """Of the last choice."""

    @property
    def invalid(self) -> bool:
        return bool(self.refusals) or super().invalid


class Button(Struct, gc=False):
    name: str
    node: Node
    scope: Scope
    action: Action
    blocked: bool
    failures: Sequence[Failure]
    """Those to show now."""
    url: str

    @property
    def attrs(self) -> Markup:
        return Markup(f'name="click" value="{self.name}"' + ' aria-disabled="true"' * self.blocked)


Control = Field | Button


def _text(values: Sequence[str]) -> str:
    return values[-1].replace("\r\n", "\n") if values else ""


@cache
def line() -> Format:
    return Format(lambda value: re.sub("[\r\n]", "", to_text(value)), _text)


@cache
def lines() -> Format:
    return Format(lambda value: to_text(value).replace("\r\n", "\n"), _text)


@cache
def secret() -> Format:
    """The page learns only whether there is a value."""
    return Format(lambda value: bool(to_text(value)), _text, secret=True)


@cache
def numeral() -> Format:
    """A number that is written back as text."""
    return Format(lambda value: "" if to_number(value) is None else to_text(value).strip(), _text)


@cache
def boolean() -> Format:
    return Format(to_bool, any)


def number(low: float, high: float, step: float) -> Format:
    def show(value: Any) -> float:
        """As a range input will hold it, so that an untouched one is seen to be untouched."""
        given = to_number(value)
        steps = round((min(max(low if given is None else given, low), high) - low) / step)
        return round(low + step * min(steps, int((high - low) / step + 1e-9)), 10)

    def parse(values: Sequence[str]) -> float:
        given = float(_text(values))
        if not isfinite(given):
            raise ValueError("not a number")
        held = show(given)
        return int(held) if held == int(held) else held

    return Format(show, parse)


def choices(options: Sequence[str], most: int | None = None) -> Format:
    known = dict.fromkeys(options)

    def show(value: Any) -> list[str]:
        chosen = set(map(to_text, value if isinstance(value, list) else [] if value is None else [value]))
        return [option for option in known if option in chosen][: 1 if most == 1 else None]

    return Format(show, lambda values: show(list(values)), most=most)


def names() -> Format:
    """Any list of texts."""
    return Format(lambda value: [*map(to_text, value)] if isinstance(value, list) else [], list)


def moment(kind: str) -> Format:
    """For an input of type date, time or datetime-local: the wall time as written."""

    def show(value: Any) -> str:
        text = to_text(value)
        day, clock = DATE.match(text), TIME.search(text[:32])
        if kind == "time":
            return clock[1] if clock else ""
        if not day:
            return ""
        return day[0] if kind == "date" else f"{day[0]}T{clock[1] if clock else '00:00'}"

    def parse(values: Sequence[str]) -> str:
        text = show(_text(values))
        return f"{text}:00" if text and kind == "datetime-local" else text

    return Format(show, parse)


FORMATS: dict[str, Callable[..., Format]] = {
    make.__name__: make for make in (line, lines, secret, numeral, boolean, number, choices, names, moment)
}
