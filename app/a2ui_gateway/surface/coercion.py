"""Any JSON value as text, a truth value or a number, the way a browser's renderer sees it."""

import re
from decimal import Decimal
from math import isfinite

import msgspec

_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
_LARGEST = 10**308


def to_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return _number_text(value)
    try:
        return msgspec.json.encode(_with_plain_numbers(value)).decode()
    except (TypeError, ValueError, RecursionError):
        return ""


def to_bool(value: object) -> bool:
    if isinstance(value, int | float):
        return value != 0 and value == value
    if isinstance(value, str):
        return value.lower() == "true"
    return isinstance(value, dict) and value.get("valid") is True


def to_number(value: object) -> int | float | None:
    """A finite number, or None."""
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, int):
        return int(value) if abs(value) <= _LARGEST else None
    if not isinstance(value, str) or not _NUMBER.fullmatch(text := value.strip()):
        return None
    return to_number(int(text) if len(text) < 300 and text.lstrip("+-").isdigit() else float(text))


def _number_text(number: int | float) -> str:
    if isinstance(number, int):
        return str(number) if abs(number) <= _LARGEST else "Infinity" if number > 0 else "-Infinity"
    text = repr(number)
    if "e" in text:
        # JavaScript turns to exponents later than Python does, and does not pad them.
        return format(Decimal(text), "f" if 1e-6 <= abs(number) < 1e21 else "e")
    if not isfinite(number):
        return str(Decimal(text))
    return text.removesuffix(".0") if number else "0"


def _with_plain_numbers(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_plain_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_plain_numbers(each) for each in value]
    if isinstance(value, float) and isfinite(value):
        return msgspec.Raw(_number_text(value))
    return value
