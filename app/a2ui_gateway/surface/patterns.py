"""An agent's regular expressions: ECMAScript's meaning, in bounded time and memory."""

import re
from contextlib import suppress
from functools import lru_cache

import regex

from ..protocol.problems import ExpressionError
from .env import Env

MAX_LENGTH = 2_000
MAX_NESTING = 40
MAX_SIZE = 10_000
"""Atoms once repeats are written out, which is what the engine does with a repeat's minimum."""

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_SETS = {"d": "0-9", "w": "0-9A-Za-z_", "s": _SPACE}
_CLASSES = {rf"\{name}": f"[{body}]" for name, body in _SETS.items()}
_CLASSES |= {rf"\{name.upper()}": f"[^{body}]" for name, body in _SETS.items()}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "0": "\0", "b": "\b"}
_ASSERTIONS = {"^": r"\A", "$": r"\Z", r"\b": r"(?a:\b)", r"\B": r"(?a:\B)", "|": "|"}
_ANYTHING = r"\x00-\U0010ffff"

_CHARACTER = (
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\u\{[0-9a-fA-F]{1,6}\}"
    r"|\\x[0-9a-fA-F]{2}|\\c[A-Za-z]|\\[pP]\{[\w=]+\}|\\.|."
)
_MEMBER = re.compile(rf"({_CHARACTER})(?:-({_CHARACTER}))?", re.DOTALL)
_TOKEN = re.compile(
    r"(?P<set>\[(?:[^\]\\]|\\.)*+\])"
    r"|(?P<open>\((?:\?(?:[:=!]|<[=!]|<[A-Za-z_]\w*>))?)"
    r"|(?P<repeat>(?:[*+?]|\{(?P<least>[0-9]+)(?:,[0-9]*)?\})\??)"
    r"|(?P<reference>\\[1-9][0-9]?|\\k<\w+>)"
    rf"|{_CHARACTER}",
    re.DOTALL,
)


def matches(pattern: str, text: str, env: Env) -> bool:
    """Whether `pattern` is found in `text`. Raises ExpressionError if it is invalid or too slow."""
    if len(pattern) > MAX_LENGTH:
        raise ExpressionError(f"the pattern is longer than {MAX_LENGTH} characters")
    compiled = _compile(pattern)
    if isinstance(compiled, str):
        raise ExpressionError(f"invalid pattern {pattern[:80]}: {compiled}")
    seconds = env.limits.regex_seconds
    # Nearly every search ends within a moment, and winning the GIL back would take longer than that.
    # A pattern known to be slow still gets this moment, so that a visitor can correct a text.
    with suppress(TimeoutError):
        return compiled.search(text, timeout=seconds / 1000, concurrent=False) is not None
    if pattern not in env.slow_patterns:
        with suppress(TimeoutError, MemoryError):
            return compiled.search(text, timeout=seconds, concurrent=True) is not None
        env.slow_patterns.add(pattern)
    raise ExpressionError(f"the pattern {pattern[:80]} takes over {seconds} s (max-regex-seconds)")


@lru_cache(maxsize=128)
def _compile(pattern: str) -> "regex.Pattern[str] | str":
    """The compiled pattern or what is wrong with it, so that a failure is cached too."""
    try:
        return regex.compile(_translate(pattern), regex.VERSION1, cache_pattern=False)
    except regex.error as error:
        return str(error).partition(" at position")[0]  # The position is in our translation.
    except (ValueError, OverflowError, RecursionError) as error:
        return str(error)


def _translate(pattern: str) -> str:
    """Every token is rewritten, so none of the engine's own extensions can be reached."""
    output = []
    sizes = [0]  # Of each group that is open.
    last = 0  # The size of what a repeat would apply to.
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if token["repeat"]:
            if not last:
                raise ValueError(f"nothing to repeat before {text}")
            # The engine writes out the minimum, and once more for the rest.
            sizes[-1] += last * int(token["least"] or text[0] == "+")
            last = 0
        elif token["open"]:
            sizes.append(1)
            last = 0
        elif text == ")":
            if len(sizes) == 1:
                raise ValueError("unmatched )")
            last = sizes.pop()
            sizes[-1] += last
        elif text in _ASSERTIONS:
            text, last = _ASSERTIONS[text], 0
            sizes[-1] += 1
        else:
            text, last = _atom(token), 1 + len(text) // 8
            sizes[-1] += last
        if sizes[-1] > MAX_SIZE or len(sizes) > MAX_NESTING:
            raise ValueError("it repeats or nests too much")
        output.append(text)
    return "".join(output)


def _atom(token: re.Match[str]) -> str:
    text = token[0]
    if token["set"]:
        return _set(text[1:-1])
    if token["reference"]:
        # A reference to a group that took no part matches the empty text.
        group = text[3:-1] if text[1] == "k" else text[1:]
        return rf"(?({group})\g<{group}>)"
    if text in ("[", "\\"):
        raise ValueError(f"unfinished {text}")
    return r"[^\n\r\u2028\u2029]" if text == "." else _character(text)


def _set(body: str) -> str:
    negated = body.startswith("^")
    members = []
    for first, last in _MEMBER.findall(body[negated:]):
        if not last:
            members.append(_character(first))
        else:
            is_range = not _is_class(first) and not _is_class(last)
            members.append(_character(first) + ("-" if is_range else r"\-") + _character(last))
    if not members:
        return f"[{_ANYTHING}]" if negated else "(?:(?!))"
    # A difference, since the engine mistakes the complement of a class and its own complement.
    return f"[[{_ANYTHING}]--[{''.join(members)}]]" if negated else f"[{''.join(members)}]"


def _is_class(text: str) -> bool:
    return text in _CLASSES or text.startswith((r"\p{", r"\P{"))


def _character(text: str) -> str:
    if _is_class(text):
        return _CLASSES.get(text, text)
    if len(text) == 1:
        code = ord(text)
    elif len(text) == 2:
        if text[1].isascii() and text[1].isalnum() and text[1] not in _CONTROLS:
            raise ValueError(f"unknown escape {text}")
        code = ord(_CONTROLS.get(text[1], text[1]))
    elif text[1] == "c":
        code = ord(text[2]) % 32
    elif len(text) == 12:
        code = ord(bytes.fromhex(text.replace(r"\u", "")).decode("utf-16-be"))
    else:
        code = int(text[2:].strip("{}"), 16)
    return rf"\U{code:08x}"
