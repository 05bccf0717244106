"""The `${…}` language of formatString."""

import re
from functools import lru_cache

from ..protocol.limits import Limits
from ..protocol.problems import ExpressionError
from .coercion import to_number

MAX_EXPRESSIONS = 10_000

_OPENING = re.compile(r"\\?\$\{")
_SPACE = re.compile(r"\s*+")
_QUOTED = re.compile(r"""'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)\"""", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# All but space and ASCII punctuation other than _ / . ~ + -, since `\w` leaves out many scripts' marks.
_WORD = re.compile(r"@?[^\s\x00-\x1f!-*,:-@\[-^`{-}]++")
_KEYWORDS = {"true": True, "false": False, "null": ""}
_NUMBER_START = re.compile(r"[+-]?\.?[0-9]")


def parse_template(text: str, limits: Limits) -> list[object]:
    """The parts of a template, as literals, bindings and calls. They are shared: do not change them."""
    if "${" not in text:
        return [text] if text else []
    return (_parse_short if len(text) <= 500 else _parse)(text, limits.expression_depth)


def _parse(text: str, max_depth: int) -> list[object]:
    return _Parser(text, max_depth).template()


_parse_short = lru_cache(maxsize=1024)(_parse)


class _Parser:
    def __init__(self, text: str, max_depth: int) -> None:
        self.text = text
        self.max_depth = max_depth
        self.position = 0
        self.expressions = 0

    def template(self) -> list[object]:
        parts: list[object] = []
        plain: list[str] = []
        while opening := _OPENING.search(self.text, self.position):
            plain.append(self.text[self.position : opening.start()])
            self.position = opening.end()
            if opening[0] != "${":
                plain.append("${")
                continue
            value = self.enclosed(0)
            if isinstance(value, str):
                plain.append(value)
            else:
                parts += ["".join(plain), value]
                plain.clear()
        parts.append("".join(plain) + self.text[self.position :])
        return [part for part in parts if part != ""]

    def enclosed(self, depth: int) -> object:
        if self.accept("}"):
            return ""
        value = self.expression(depth)
        self.expect("}")
        return value

    def expression(self, depth: int) -> object:
        """`depth` counts calls, and braces that directly hold braces."""
        self.expressions += 1
        if self.expressions > MAX_EXPRESSIONS:
            raise ExpressionError(f"formatString holds more than {MAX_EXPRESSIONS} expressions")
        if self.accept("${"):
            return self.enclosed(self.deeper(depth) if self.next_is("${") else depth)
        if quoted := _QUOTED.match(self.text, self.position):
            self.position = quoted.end()
            return _ESCAPE.sub(lambda each: _ESCAPES.get(each[1], each[1]), quoted[1] or quoted[2] or "")
        if self.text.startswith(("'", '"'), self.position):
            raise self.error("the quote is never closed")
        word = self.word("a path, a value or a call")
        if self.accept("("):
            if not word.removeprefix("@").replace("-", "_").isidentifier():
                raise self.error(f"{word[:80]} is not a function's name")
            return {"@call": word, "args": self.arguments(self.deeper(depth))}
        if word in _KEYWORDS:
            return _KEYWORDS[word]
        if (number := to_number(word)) is not None:
            return number
        if word[0] == "@":
            raise self.error(f"{word[:80]} must be called, as {word[:80]}()")
        if "+" in word or (_NUMBER_START.match(word) and "/" not in word):
            raise self.error(f"{word[:80]} is neither a number nor a path")
        return {"@path": word}

    def arguments(self, depth: int) -> dict[str, object]:
        arguments = {}
        while not self.accept(")"):
            name = self.word("an argument's name")
            if not name.isidentifier() or not self.accept(":"):
                raise self.error("arguments need names, as in formatNumber(value: /total)")
            arguments[name] = self.expression(depth)
            if not self.next_is(")"):
                self.expect(",")
        return arguments

    def deeper(self, depth: int) -> int:
        if depth >= self.max_depth:
            raise self.error(f"nested more than {self.max_depth} deep (max-expression-depth)")
        return depth + 1

    def word(self, expected: str) -> str:
        match = _WORD.match(self.text, self.position)
        if not match:
            raise self.error(f"expected {expected}")
        self.position = match.end()
        return match[0]

    def next_is(self, token: str) -> bool:
        if space := _SPACE.match(self.text, self.position):
            self.position = space.end()
        return self.text.startswith(token, self.position)

    def accept(self, token: str) -> bool:
        found = self.next_is(token)
        if found:
            self.position += len(token)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            found = self.text[self.position : self.position + 1]
            raise self.error(f"expected '{token}' but found " + (f"'{found}'" if found else "the end"))

    def error(self, cause: str) -> ExpressionError:
        return ExpressionError(f"formatString, at character {self.position + 1}: {cause}")
