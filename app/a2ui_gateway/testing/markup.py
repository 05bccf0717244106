"""The gateway's HTML as a tree, and the words that a person sees in it."""

from collections.abc import Iterator
from html.parser import HTMLParser

from a2ui_gateway.rendering.proofreading import VOID

INLINE = {"b", "code", "del", "em", "i", "mark", "s", "small", "strong", "sub", "sup", "u"}
SAME_LINE = {"a", "span", "td", "th"}
WORDLESS = {"script", "style", "svg", "template", "textarea", "select", "audio", "video"}


class Element:
    def __init__(self, tag: str, attrs: dict[str, str], parent: "Element | None") -> None:
        self.tag = tag
        self.attrs = attrs
        self.parent = parent
        self.children: list[Element | str] = []

    def has_class(self, name: str) -> bool:
        return name in self.attrs.get("class", "").split()

    @property
    def hidden(self) -> bool:
        closed = self.tag == "dialog" and "open" not in self.attrs
        return closed or "hidden" in self.attrs or self.attrs.get("type") == "hidden"

    def walk(self) -> Iterator["Element"]:
        """Itself and all inside it that is not hidden, in the page's order."""
        pending = [self]
        while pending:
            yield (element := pending.pop())
            inside = reversed(element.children)
            pending += [each for each in inside if isinstance(each, Element) and not each.hidden]

    def ancestors(self) -> Iterator["Element"]:
        element = self.parent
        while element:
            yield element
            element = element.parent

    def lines(self) -> list[str]:
        lines = (" ".join(line.split()) for line in "".join(self._words()).split("\n"))
        return [line for line in lines if line]

    def text(self) -> str:
        return " ".join(self.lines())

    def _words(self) -> Iterator[str]:
        for child in self.children:
            if isinstance(child, str):
                yield child if self.tag == "code" else child.replace("\n", " ")
            elif child.is_read:
                in_prose = child.tag == "a" and not child.has_class("a2ui-button")
                gap = "" if in_prose or child.tag in INLINE else " " if child.tag in SAME_LINE else "\n"
                yield gap
                yield from child._words()
                yield gap

    @property
    def is_read(self) -> bool:
        aside = self.has_class("a2ui-unseen") or self.has_class("a2ui-plain-only")
        return not (self.hidden or aside or self.tag in WORDLESS)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = self.top = Element("", {}, None)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element(tag, {name: value or "" for name, value in attrs}, self.open)
        self.open.children.append(element)
        if tag not in VOID:
            self.open = element

    def handle_endtag(self, tag: str) -> None:
        closed = next((each for each in (self.open, *self.open.ancestors()) if each.tag == tag), None)
        if closed and closed.parent:
            self.open = closed.parent

    def handle_data(self, data: str) -> None:
        self.open.children.append(data)


def parse(html: str) -> Element:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    return parser.top
