import pytest

from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.surface.functions import Env
from a2ui_gateway.surface.patterns import matches


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        (r"^\d+$", "12", "１２"),
        (r"^\d+$", "12", "12\n"),
        (r"^\w+$", "a_1", "é"),
        (r"\bcat", "écat", "scat"),
        (r"^\s$", "\u3000", "\x1c"),
        (r"^.$", "😀", "\r"),
        (r"^(?=.*[A-Z])(?!.*x).{3,}$", "aBc", "aBx"),
        (r"^[^\s@]+@[\w.-]+$", "é@a-b.c", "a b@c"),
        (r"^[\w-.]$", "-", ","),
        (r"^[^]$|[]", "\n", ""),
        (r"a[^\d\D]|b", "b", "a1"),
        (r"^[[:a&&b]$", "&", "c"),
        (r"^(?<q>['\"])?a\k<q>$", "a", "'a"),
        (r"^\u{1F600}\uD83D\uDE00\x41\cJ$", "😀😀A\n", "A"),
        (r"^\p{Lu}", "É", "é"),
        (r"^a{e<=1}b{,2}$", "a{e<=1}b{,2}", "b"),
        (r"^.{1,100000}$", "a", ""),
    ],
)
def test_a_pattern_means_what_it_does_in_a_browser(pattern, hit, miss):
    env = Env("en", Limits(regex_seconds=10))
    assert matches(pattern, hit, env)
    assert not matches(pattern, miss, env)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[a(", "unfinished"),
        ("(a", "missing \\)"),
        ("a)", "unmatched"),
        ("a++", "nothing to repeat"),
        ("(?i)a", "nothing to repeat"),
        (r"\Z", "unknown escape"),
        ("((a{999}){999}){999}", "too much"),
        ("(" * 30 + "a" + ")+" * 30, "too much"),
        ("(" * 900 + ")" * 900, "too much"),
        ("a" * 2001, "longer than"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_pattern_names_its_fault(pattern, cause):
    with pytest.raises(ExpressionError, match=cause):
        matches(pattern, "a", Env("en", Limits()))


def test_a_slow_pattern_gets_its_time_once_and_a_corrected_text_still_passes():
    env = Env("en", Limits())
    with pytest.raises(ExpressionError, match="max-regex-seconds"):
        matches("^(a|aa)+$", "a" * 80 + "!", env)
    env.limits = Limits(regex_seconds=100)
    with pytest.raises(ExpressionError):
        matches("^(a|aa)+$", "a" * 33 + "!", env)  # Seconds of work: within the limit, had it been given.
    assert matches("^(a|aa)+$", "a" * 80, env)
