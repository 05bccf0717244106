"""One look at the page: its text, and its controls by the labels that a person reads."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple

from a2ui_gateway.testing.markup import Element, parse

Kind = Literal["button", "field", "box", "choice"]
"""A box is one checkbox or radio button, and a choice is a whole group of them, or a select."""
LISTED = 40


class Control(NamedTuple):
    kind: Kind
    label: str
    element: Element


class Screen:
    def __init__(self, html: str) -> None:
        everything = list(parse(html).walk())
        self.address = next(each.attrs["data-send"] for each in everything if "data-send" in each.attrs)
        self.log = next(each for each in everything if each.has_class("a2ui-log"))
        self._ids = {each.attrs["id"]: each for each in everything if "id" in each.attrs}
        self._labels = {each.attrs["for"]: each for each in everything if "for" in each.attrs}
        dialogs = [each for each in self.log.walk() if each.tag == "dialog"]
        self.controls = list(self._controls(dialogs[-1] if dialogs else self.log))
        """While a dialog is open, only its own can be used."""

    def find(self, kinds: tuple[Kind, ...], label: str, near: str | None) -> Element:
        """A label that several answers have means the latest answer's."""
        __tracebackhide__ = True
        usable = [each for each in self.controls if each.kind in kinds]
        found = [each.element for each in usable if each.label == " ".join(label.split())]
        what = f"{kinds[0]} labelled {label!r}"
        if not found:
            close = get_close_matches(label, {each.label for each in usable}, n=1)
            raise self.failure(f"There is no {what}." + (f" Did you mean {close[0]!r}?" if close else ""))
        if near is not None:
            found = self._near(found, near)
            what += f" near {near!r}"
            if not found:
                raise self.failure(f"There is no {what}.")
        found = [each for each in found if self._item(each) is self._item(found[-1])]
        if len(found) > 1:
            raise self.failure(f"There is more than one {what}. Tell them apart with near='text in its row'.")
        return found[0]

    def options(self, choice: Element) -> dict[str, Element]:
        """By label."""
        return {
            each.text() if each.tag == "option" else self._label(each): each
            for each in choice.walk()
            if each.tag == "option" or each.attrs.get("type") in ("checkbox", "radio")
        }

    def ticked(self, name: str) -> list[str]:
        boxes = (each.attrs for each in self.log.walk() if each.attrs.get("name") == name)
        return [box.get("value", "on") for box in boxes if "checked" in box]

    def failure(self, cause: str) -> AssertionError:
        lines = self.log.lines()
        text = [f"… {len(lines) - LISTED} earlier lines"] * (len(lines) > LISTED) + lines[-LISTED:]
        counts = Counter(f"{each.kind} {each.label!r}" for each in self.controls)
        controls = [name + f" ({count} times)" * (count > 1) for name, count in counts.items()][-LISTED:]
        sections = {"The page shows": text, "Its controls": controls}
        listed = ("\n  ".join([f"{title}:", *(rows or ["(nothing)"])]) for title, rows in sections.items())
        return AssertionError("\n\n".join([cause, *listed]))

    def _near(self, found: list[Element], text: str) -> list[Element]:
        """A control's row is the largest part of its answer that holds none of the others."""
        holds = Counter(above for each in found for above in each.ancestors())
        rows = {}
        for each in found:
            own = [above for above in each.ancestors() if holds[above] == 1]
            rows[each] = self._item(each) if self.log in own else [each, *own][-1]
        exact = [each for each, row in rows.items() if any(part.text() == text for part in row.walk())]
        return exact or [each for each, row in rows.items() if text in row.text()]

    def _item(self, element: Element) -> Element:
        return next(each for each in (element, *element.ancestors()) if each.parent is self.log)

    def _controls(self, within: Element) -> Iterator[Control]:
        for each in within.walk():
            if (kind := _kind(each)) and not self._is_spare(each):
                yield Control(kind, self._label(each), each)

    def _is_spare(self, element: Element) -> bool:
        """A dialog's own opener gives way to a button that it would cover."""
        named = self._ids.get(element.attrs.get("aria-labelledby", "")) if element.tag == "button" else None
        return bool(named and any(_kind(each) == "button" for each in named.walk()))

    def _label(self, element: Element) -> str:
        attrs = element.attrs
        if _kind(element) == "button":
            parts = (
                each
                for each in element.children
                if isinstance(each, str) or each.attrs.get("role") != "alert"
            )
            words = " ".join(
                " ".join(each if isinstance(each, str) else each.text() for each in parts).split()
            )
            names = (each.attrs.get("aria-label") or each.attrs.get("alt") for each in element.walk())
            named = self._ids.get(attrs.get("aria-labelledby", ""))
            return words or (named.text() if named else "") or next(filter(None, names), "")
        around = (each for each in element.ancestors() if each.tag == "label")
        legends = (each for each in element.walk() if each.tag == "legend")
        label = self._labels.get(attrs.get("id", "")) or next(legends, None) or next(around, None)
        if label and label.is_read and label.text():
            return label.text()
        unseen = " ".join(each.text() for each in label.walk() if not each.is_read).strip() if label else ""
        return attrs.get("aria-label") or attrs.get("placeholder") or unseen


def _kind(element: Element) -> Kind | None:
    if element.tag == "button" or (element.tag == "a" and element.has_class("a2ui-button")):
        return "button" if "name" in element.attrs or "href" in element.attrs else None
    if element.tag in ("fieldset", "select"):
        return "choice"
    if element.tag in ("input", "textarea"):
        return "box" if element.attrs.get("type") in ("checkbox", "radio") else "field"
    return None
