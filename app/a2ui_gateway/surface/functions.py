"""The basic catalog's functions that need nothing but their arguments."""

import operator
import re
from collections.abc import Callable
from typing import Any

from ..protocol.changes import Json
from ..protocol.problems import ExpressionError
from .coercion import to_bool, to_number, to_text
from .env import Env as Env
from .formats import MAX_DECIMALS, format_date, number_format, plural_category
from .patterns import matches

Function = Callable[[Json, Env], Any]
"""Takes resolved arguments, of which any may be None while its data is on the way. Raises ExpressionError."""

_EMAIL = re.compile(r"[A-Za-z0-9._%+-]++@[A-Za-z0-9.-]+\.[A-Za-z]{2,}+")
_EXACT_FORMS: dict[float, str] = {0: "zero", 1: "one", 2: "two"}


def _required(args: Json, env: Env) -> bool:
    return args.get("value") not in (None, "", [])


def _regex(args: Json, env: Env) -> bool:
    pattern = args.get("pattern")
    return pattern is not None and matches(to_text(pattern), to_text(args.get("value")), env)


def _within(number: float | None, args: Json) -> bool:
    least, most = to_number(args.get("min")), to_number(args.get("max"))
    return number is not None and (least is None or number >= least) and (most is None or number <= most)


def _length(args: Json, env: Env) -> bool:
    value = args.get("value")
    if isinstance(value, str):  # In UTF-16 units, as a browser counts.
        return _within(len(value.encode("utf-16-le", "surrogatepass")) // 2, args)
    return _within(len(value) if isinstance(value, list) else 0, args)


def _numeric(args: Json, env: Env) -> bool:
    return _within(to_number(args.get("value")), args)


def _email(args: Json, env: Env) -> bool:
    value = args.get("value")
    return isinstance(value, str) and _EMAIL.fullmatch(value) is not None


def _logic(name: str, combine: Callable[[Any], bool]) -> Function:
    def function(args: Json, env: Env) -> bool:
        values = args.get("values")
        if values is None:
            return False
        if not isinstance(values, list):
            raise ExpressionError(f"{name} needs a list as values")
        return combine(map(to_bool, values))

    return function


def _not(args: Json, env: Env) -> bool:
    return not to_bool(args.get("value"))


def _format_number(args: Json, env: Env, currency: str | None = None) -> str:
    number = to_number(args.get("value"))
    if number is None:
        return ""
    decimals, grouping = args.get("decimals"), args.get("grouping")
    if decimals is not None and (decimals := to_number(decimals)) is not None:
        if not 0 <= decimals <= MAX_DECIMALS:
            raise ExpressionError(f"decimals must be from 0 to {MAX_DECIMALS}")
        decimals = int(decimals)
    return number_format(env.locale, currency, decimals, grouping is None or to_bool(grouping))(number)


def _format_currency(args: Json, env: Env) -> str:
    code = to_text(args.get("currency"))
    if code and not (len(code) == 3 and code.isascii() and code.isalpha()):
        raise ExpressionError(f"currency must be an ISO 4217 code such as USD, not {code[:20]}")
    return _format_number(args, env, code.upper() or None)


def _format_date(args: Json, env: Env) -> str:
    value = args.get("value")
    if not isinstance(value, str):
        return ""
    return format_date(value, to_text(args.get("format")) or "yyyy-MM-dd", env.locale)


def _pluralize(args: Json, env: Env) -> str:
    number = to_number(args.get("value"))
    if number is None:
        return to_text(args.get("other"))
    form = args.get(_EXACT_FORMS.get(number, ""))
    if form is None:
        form = args.get(plural_category(number, env.locale))
    return to_text(args.get("other") if form is None else form)


def _on_numbers(operation: Callable[[Any, Any], Any], missing: bool | None = None) -> Function:
    def function(args: Json, env: Env) -> Any:
        a, b = to_number(args.get("a")), to_number(args.get("b"))
        if a is None or b is None:
            return missing
        try:
            result = operation(a, b)
        except ZeroDivisionError:
            raise ExpressionError("division by zero") from None
        except OverflowError:
            result = None
        if to_number(result) is None:
            raise ExpressionError("the result is too large")
        return result

    return function


def _equals(args: Json, env: Env) -> bool:
    a, b = args.get("a"), args.get("b")
    return bool(a == b) and isinstance(a, bool) == isinstance(b, bool)


def _on_texts(operation: Callable[[str, str], bool], other: str) -> Function:
    return lambda args, env: operation(to_text(args.get("string")), to_text(args.get(other)))


BASIC_FUNCTIONS: dict[str, Function] = {
    "required": _required,
    "regex": _regex,
    "length": _length,
    "numeric": _numeric,
    "email": _email,
    "and": _logic("and", all),
    "or": _logic("or", any),
    "not": _not,
    "formatNumber": _format_number,
    "formatCurrency": _format_currency,
    "formatDate": _format_date,
    "pluralize": _pluralize,
    # No catalog lists the rest any more, but the reference renderer still exports them.
    "add": _on_numbers(operator.add),
    "subtract": _on_numbers(operator.sub),
    "multiply": _on_numbers(operator.mul),
    "divide": _on_numbers(operator.truediv),
    "equals": _equals,
    "not_equals": lambda args, env: not _equals(args, env),
    "greater_than": _on_numbers(operator.gt, missing=False),
    "less_than": _on_numbers(operator.lt, missing=False),
    "contains": _on_texts(operator.contains, "substring"),
    "starts_with": _on_texts(str.startswith, "prefix"),
    "ends_with": _on_texts(str.endswith, "suffix"),
}
