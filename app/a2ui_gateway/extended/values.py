"""The values in a table's column or a chart's series, and how they are written."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

from babel import Locale, dates

from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.rendering.helpers import Ui
from a2ui_gateway.surface import data
from a2ui_gateway.surface.coercion import to_number, to_text
from a2ui_gateway.surface.formats import format_date, number_format

NUMERIC = ("number", "currency", "percent")


class Style(NamedTuple):
    locale: str
    format: str = "text"
    currency: str | None = None
    decimals: int | None = None
    pattern: str = ""

    def __call__(self, value: Any) -> str:
        """A value that does not suit the format is written as it is."""
        if self.format in NUMERIC and type(value) is not bool and (number := to_number(value)) is not None:
            return _number(self, number)
        if self.format == "date" and type(value) is str and len(value) < 40:
            return _date(self, value)
        return ", ".join(map(to_text, value)) if type(value) is list else to_text(value)


def style_of(ui: Ui, pointer: str, format: str, currency: str, decimals: Any, pattern: str) -> Style:
    code = currency.upper() if format == "currency" else None
    if code is not None and not (len(code) == 3 and code.isascii() and code.isalpha()):
        ui.report(f"{pointer}currency", "the currency format needs an ISO 4217 code, such as USD")
        format, code = "number", None
    try:
        format_date("2000-01-01", pattern or "y", ui.audience.locale)
    except ExpressionError as error:
        pattern = ui.report(f"{pointer}dateFormat", str(error))
    digits = None if decimals is None else int(decimals)
    return Style(
        ui.audience.locale, "date" if pattern and format == "text" else format, code, digits, pattern
    )


@lru_cache(32_768)
def _number(style: Style, number: float) -> str:
    write = number_format(style.locale, style.currency, style.decimals, True)
    if style.format != "percent":
        return write(number)
    pattern = Locale.parse(style.locale).percent_formats[None]
    hundreds = float(Decimal(repr(number)).scaleb(2)) if abs(number) < 1e300 else number
    return f"{pattern.prefix[0]}{write(hundreds)}{pattern.suffix[0]}"


@lru_cache(32_768)
def _date(style: Style, text: str) -> str:
    pattern = style.pattern or _usual_pattern(style.locale, len(text.strip()))
    return format_date(text, pattern, style.locale) or text


@lru_cache(256)
def _usual_pattern(locale: str, length: int) -> str:
    """By the length of the ISO text: a time, a month, a day, or a day and a time."""
    day, clock = dates.get_date_format("medium", locale), dates.get_time_format("short", locale)
    if length == 7:
        return str(Locale.parse(locale).datetime_skeletons["yMMM"].pattern)
    return clock.pattern if length < 9 else day.pattern if length == 10 else f"{day.pattern} {clock.pattern}"


def instant(value: Any) -> float | None:
    """Seconds since the epoch, for an ISO 8601 date."""
    if type(value) is not str or value[4:5] != "-":
        return None
    try:
        moment = datetime.fromisoformat(value + "-01" if len(value) == 7 else value)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def items_of(value: Any) -> list[Any]:
    """v0.8 has no lists, so a map's values are its items."""
    return value if isinstance(value, list) else [*value.values()] if isinstance(value, dict) else []


def picker(field: str) -> Callable[[Any], Any]:
    """Reads a field of an item: a key, or a path such as customer/name or customer.name."""
    path = tuple(filter(None, field.replace(".", "/").split("/")))
    nested = partial(data.read, path=path)
    return lambda item: item[field] if type(item) is dict and field in item else nested(item)
