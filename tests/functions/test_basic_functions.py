import random
from contextlib import suppress
from decimal import Decimal

import pytest
from babel import numbers

from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.surface.functions import BASIC_FUNCTIONS, Env


def run(name, locale="en_US", **args):
    return BASIC_FUNCTIONS[name](args, Env(locale, Limits()))


@pytest.mark.parametrize(
    ("name", "args", "passing", "failing"),
    [
        ("required", {}, [False, 0, {}, " "], [None, "", []]),
        ("regex", {"pattern": r"^\d+$"}, ["12", 12.0], [None, "1a"]),
        ("length", {"min": 2, "max": 3}, ["ab", "😀", [1, 2, 3]], [None, "a", "😀😀", 123]),
        ("numeric", {"min": 0, "max": "10"}, [0, "10", 2.5], [None, "", "x", -1, 10.1]),
        ("email", {}, ["a.b+c@d-e.example.org"], [None, "a@b", "a@b.c", "a b@c.de", "a@b.cd\n"]),
        ("not", {}, [None, False, 0, {"valid": False}], [True, "true", {"valid": True}]),
    ],
)
def test_verdicts(name, args, passing, failing):
    assert [each for each in passing if run(name, value=each, **args) is not True] == []
    assert [each for each in failing if run(name, value=each, **args) is not False] == []


DATE = "2027-01-01T15:05:09+09:00"


@pytest.mark.parametrize(
    ("name", "args", "result"),
    [
        ("and", {"values": [True, {"valid": False}]}, False),
        ("or", {"values": [None, 1]}, True),
        ("formatNumber", {"value": 1234.56789}, "1,234.568"),
        ("formatNumber", {"value": "1234.5", "decimals": 2.0, "grouping": False}, "1234.50"),
        ("formatNumber", {"value": -2.5, "decimals": 0}, "-3"),
        ("formatNumber", {"value": 1.005, "decimals": 2}, "1.01"),
        ("formatNumber", {"value": -0.0001}, "0"),
        ("formatNumber", {"value": 1e21}, "1" + ",000" * 7),
        ("formatNumber", {"value": "many"}, ""),
        ("formatCurrency", {"value": -1234.5, "currency": "usd"}, "-$1,234.50"),
        ("formatCurrency", {"value": 1200.5, "currency": "JPY"}, "¥1,201"),
        ("formatCurrency", {"value": 5, "currency": "CHF"}, "CHF\xa05.00"),
        ("formatCurrency", {"value": 5}, "5"),
        ("formatCurrency", {"value": 1234567, "currency": "INR", "locale": "en_IN"}, "₹12,34,567.00"),
        ("formatDate", {"value": DATE, "format": "EEE, MMM d 'at' h:mm a"}, "Fri, Jan 1 at 3:05 PM"),
        ("formatDate", {"value": DATE, "format": "YYYY-MM-DD 'DD' 100%"}, "2027-01-01 DD 100%"),
        ("formatDate", {"value": DATE, "format": "ISO"}, "2027-01-01T06:05:09.000Z"),
        ("formatDate", {"value": "2027-03-04", "format": "MMMMd日EEEE", "locale": "ja"}, "3月4日木曜日"),
        ("formatDate", {"value": "19:30", "format": "h:mm a"}, "7:30 PM"),
        ("formatDate", {"value": "soon", "format": "d"}, ""),
        ("formatDate", {"value": 1700000000, "format": "d"}, ""),
        ("pluralize", {"value": 0, "zero": "", "other": "o"}, ""),
        ("pluralize", {"value": 2, "two": "t", "other": "o"}, "t"),
        ("pluralize", {"value": 0, "one": "1", "other": "o"}, "o"),
        ("pluralize", {"value": 21.0, "one": "1", "other": "o", "locale": "ru"}, "1"),
        ("pluralize", {"value": 3, "few": "f", "other": "o", "locale": "pl"}, "f"),
        ("subtract", {"a": "5", "b": 2}, 3),
        ("divide", {"a": 1, "b": 4}, 0.25),
        ("equals", {"a": 1, "b": True}, False),
        ("greater_than", {"a": 2, "b": 1}, True),
        ("starts_with", {"string": "abc", "prefix": "ab"}, True),
    ],
)
def test_results(name, args, result):
    assert run(name, **args) == result


@pytest.mark.parametrize("locale", ["de", "fr", "hi", "ja", "nl", "pt_BR"])
def test_the_fast_formats_agree_with_babel(locale):
    for value in (0, 12.25, -1234567.75):
        assert run("formatNumber", locale, value=value) == numbers.format_decimal(
            Decimal(value), locale=locale
        )
        expected = numbers.format_currency(value, "USD", locale=locale)
        assert run("formatCurrency", locale, value=value, currency="USD") == expected


@pytest.mark.parametrize(
    ("name", "args", "cause"),
    [
        ("formatNumber", {"value": 1, "decimals": 1e9}, "decimals"),
        ("formatCurrency", {"value": 1, "currency": "dollars"}, "ISO 4217"),
        ("formatDate", {"value": DATE, "format": "hhh"}, "not a date format"),
        ("formatDate", {"value": DATE, "format": "y" * 201}, "longer"),
        ("and", {"values": True}, "list"),
        ("divide", {"a": 1, "b": 0}, "zero"),
        ("multiply", {"a": 1e308, "b": 10}, "too large"),
    ],
)
def test_errors(name, args, cause):
    with pytest.raises(ExpressionError, match=cause):
        run(name, **args)


@pytest.mark.parametrize("name", BASIC_FUNCTIONS)
def test_missing_data_is_no_error_and_wrong_data_only_an_expression_error(name):
    assert run(name) in (None, "", True, False)
    rng = random.Random(name)
    keys = ["value", "values", "pattern", "min", "decimals", "grouping", "currency", "format", "a", "b"]
    values = [
        None,
        True,
        0,
        -1.5,
        1.7e308,
        5e-324,
        10**308,
        10**400,
        "",
        "(",
        "EUR",
        DATE,
        "0001-01-01",
        [1],
        {},
    ]
    for _ in range(300):
        with suppress(ExpressionError):
            assert len(str(run(name, **{key: rng.choice(values) for key in keys}))) < 1000


def test_every_date_field_formats_or_is_refused():
    for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz":
        for count in range(1, 7):
            for value in (DATE, "0001-01-01", "9999-12-31T23:59"):
                with suppress(ExpressionError):
                    assert run("formatDate", value=value, format=letter * count)
