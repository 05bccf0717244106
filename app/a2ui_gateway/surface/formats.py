"""Numbers, money, dates and plurals in the visitor's locale."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from babel import Locale, dates, numbers

from ..protocol.problems import ExpressionError

MAX_DECIMALS = 100
MAX_DATE_PATTERN = 200

_ROUNDING = Context(prec=500, rounding=ROUND_HALF_UP)  # Room for the largest float, with its decimals.
_TIME_OF_DAY = re.compile(r"[0-9]{2}:[0-9]{2}")
_QUOTED_OR_FIELD = re.compile(r"'[^']*'?|Y+|D+")

_locale = lru_cache(maxsize=64)(Locale.parse)


@lru_cache(maxsize=512)
def number_format(
    locale: str, currency: str | None, decimals: int | None, grouping: bool
) -> Callable[[int | float], str]:
    """A formatter with Babel's data looked up once, which is most of what Babel's own call costs."""
    data = _locale(locale)
    pattern = data.currency_formats["standard"] if currency else data.decimal_formats[None]
    symbol = numbers.get_currency_symbol(currency, data) if currency else ""
    if decimals is None and currency:
        decimals = numbers.get_currency_precision(currency)
    step = Decimal(1).scaleb(-(3 if decimals is None else decimals))
    minus = numbers.get_minus_sign_symbol(data)
    prefixes = [_affix(each, symbol, minus, before=True) for each in pattern.prefix]
    suffixes = [_affix(each, symbol, minus, before=False) for each in pattern.suffix]
    symbols = data.number_symbols["latn"]
    point = (currency and symbols.get("currencyDecimal")) or symbols["decimal"]
    separator = (currency and symbols.get("currencyGroup")) or symbols["group"]
    first, later = pattern.grouping
    in_threes = grouping and first == later == 3
    boundary = re.compile(rf"(?<=[0-9])(?=(?:[0-9]{{{later}}})*[0-9]{{{first}}}$)")

    def format_number(number: int | float) -> str:
        # The shortest digits that give this float are the ones its author wrote: 1.005 rounds up.
        rounded = _ROUNDING.quantize(Decimal(repr(number)), step)
        whole, _, fraction = format(rounded.copy_abs(), ",f" if in_threes else "f").partition(".")
        if in_threes:
            whole = whole.replace(",", separator)
        elif grouping:
            whole = boundary.sub(separator, whole)
        if decimals is None:
            fraction = fraction.rstrip("0")
        negative = rounded < 0
        return f"{prefixes[negative]}{whole}{point if fraction else ''}{fraction}{suffixes[negative]}"

    return format_number


def _affix(pattern: str, symbol: str, minus: str, before: bool) -> str:
    """CLDR keeps a symbol made of letters apart from the digits."""
    if before and pattern.endswith("¤") and symbol[-1].isalpha():
        pattern += "\xa0"
    elif not before and pattern.startswith("¤") and symbol[0].isalpha():
        pattern = "\xa0" + pattern
    return pattern.replace("'", "").replace("-", minus).replace("¤", symbol)


def format_date(text: str, pattern: str, locale: str) -> str:
    """An ISO 8601 text's own wall time, by a TR35 pattern. Any other text gives nothing."""
    if len(pattern) > MAX_DATE_PATTERN:
        raise ExpressionError(f"the date format is longer than {MAX_DATE_PATTERN} characters")
    try:
        moment = _moment(text.strip())
        if pattern == "ISO":
            return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):
        return ""
    try:
        return str(_date_pattern(pattern).apply(moment, _locale(locale)))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, NotImplementedError):
        raise ExpressionError(f"{pattern[:80]} is not a date format; quote plain text, as 'at'") from None


def _moment(text: str) -> datetime:
    if _TIME_OF_DAY.match(text):
        moment = datetime.combine(date(1970, 1, 1), time.fromisoformat(text))
    else:
        moment = datetime.fromisoformat(text + "-01" if len(text) == 7 else text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@lru_cache(maxsize=256)
def _date_pattern(pattern: str) -> dates.DateTimePattern:
    if "M" in pattern and "w" not in pattern:
        # Beside a month, YYYY and DD never mean the week's year and the day of the year.
        pattern = _QUOTED_OR_FIELD.sub(
            lambda each: each[0] if each[0][0] == "'" else each[0].lower(), pattern
        )
    return dates.parse_pattern(pattern)


def plural_category(number: int | float, locale: str) -> str:
    return _locale(locale).plural_form(int(number) if number == int(number) else number)
