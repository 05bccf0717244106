import random

import pytest

from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.surface.interpolation import parse_template

LIMITS = Limits()


def call(name, **args):
    return {"@call": name, "args": args}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", []),
        ("$5 {a}", ["$5 {a}"]),
        ("Hi ${ /user/name }${n}", ["Hi ", {"@path": "/user/name"}, {"@path": "n"}]),
        (r"\${a} ${null}${}${'it\'s\n'}${${" + '"}"}}', ["${a} it's\n}"]),
        ("${-4.}${+.5}${2.5E+2}${007}${true}", [-4, 0.5, 250, 7, True]),
        ("${nullable}${./a-1}${.e5}${0/नाम}", [{"@path": p} for p in ("nullable", "./a-1", ".e5", "0/नाम")]),
        ("${@index(offset: 1)}", [call("@index", offset=1)]),
        ("${f(a: ${/a}, b: g( ), c: 'x,)',)}", [call("f", a={"@path": "/a"}, b=call("g"), c="x,)")]),
    ],
)
def test_parts(text, parts):
    assert parse_template(text, LIMITS) == parts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("${a", "expected '}' but found the end"),
        ("${a + b}", "expected '}' but found '\\+'"),
        ("${'a}", "never closed"),
        ("${f(1)}", "arguments need names"),
        ("${f(a: 1}", "expected ','"),
        ("${@index}", "must be called"),
        *[("${" + each + "}", "neither a number") for each in ("1.2.3", "-.5e", "1e+", "1e999", "-1x")],
        ("${" * 5000, "max-expression-depth"),
        ("${" + "f(a: " * 33, "max-expression-depth"),
        ("${a}" * 10_001, "more than 10000"),
    ],
    ids=lambda each: each[:20],
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(ExpressionError, match=cause):
        parse_template(text, LIMITS)


def test_the_highest_depth_limit_is_reachable():
    assert parse_template("${" + "f(a: ${" * 100 + "1" + "})" * 100 + "}", Limits(expression_depth=100))


def test_any_text_survives_escaping_and_raises_nothing_else():
    rng = random.Random(1)
    for _ in range(3000):
        text = "".join(rng.choices(["${", "f(", "a:", *"})'\"\\, 1./@e-é"], k=rng.randint(1, 10)))
        assert parse_template(text.replace("${", "\\${"), LIMITS) == [text]
        try:
            assert "" not in parse_template("${" + text + "}", LIMITS)
        except ExpressionError as error:
            assert "at character" in str(error)
