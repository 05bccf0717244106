"""A page without a browser: it applies patches as htmx does, and fails on any that htmx would misapply."""

from selectolax.lexbor import LexborHTMLParser


class Element:
    def __init__(self, tag, attrs, children):
        self.tag, self.attrs, self.parent, self.children = tag, attrs, None, []
        self.insert(0, children)

    def insert(self, index, children):
        self.children[index:index] = children
        for child in children:
            if isinstance(child, Element):
                child.parent = self

    def replace(self, others):
        parent, index, self.parent = self.parent, self.parent.children.index(self), None
        del parent.children[index]
        parent.insert(index, others)

    def walk(self):
        yield self
        for child in self.children:
            if isinstance(child, Element):
                yield from child.walk()

    def text(self):
        """The words inside, with one space between them."""
        parts = (child if isinstance(child, str) else child.text() for child in self.children)
        return " ".join(" ".join(parts).split())

    def outline(self, depth=0):
        """One line for each element and text, so that a failed comparison reads as a diff."""
        lines = [f"{' ' * depth}<{self.tag} {sorted(self.attrs.items())}>"]
        for child in self.children:
            lines += [f"{' ' * depth} {child!r}"] if isinstance(child, str) else child.outline(depth + 1)
        return lines


def parse(html):
    return _children(LexborHTMLParser(f"<!doctype html><body>{html}").body)


def _children(node):
    return [
        child.text_content if child.tag == "-text" else Element(child.tag, child.attributes, _inside(child))
        for child in node.iter(include_text=True)
        if child.tag != "-comment"
    ]


def _inside(node):
    return _children(node.template_fragments()[0] if node.tag == "template" else node)


class Page:
    """From a whole document or a fragment. Compare two by `outline()`, or by `page[id].outline()`."""

    def __init__(self, html):
        self.root = Element("body", {}, parse(html))
        self.ids = self._index()

    def __getitem__(self, id):
        return self.ids[id]

    def text(self):
        return self.root.text()

    def outline(self):
        return self.root.outline()

    def find(self, tag):
        return [element for element in self.root.walk() if element.tag == tag]

    def apply(self, patch):
        """One event of the stream. Every target is found before any is swapped."""
        swaps = parse(patch)
        for swap in swaps:
            assert isinstance(swap, Element) and swap.tag == "template", f"not a swap: {swap}"
            assert swap.attrs["id"] in self.ids, f"no target {swap.attrs['id']}"
        for swap in swaps:
            self._swap(self.ids[swap.attrs["id"]], swap.attrs["hx-swap"], swap)
        self.ids = self._index()

    def _swap(self, target, style, swap):
        above = target
        while above.parent:
            above = above.parent
        assert above is self.root, f"an earlier swap removed the target {target.attrs['id']}"
        if style == "delete":
            target.replace([])
        elif style == "beforeend":
            target.insert(len(target.children), swap.children)
        elif style in ("beforebegin", "afterend"):
            target.parent.insert(target.parent.children.index(target) + (style == "afterend"), swap.children)
        elif style == "outerHTML":
            target.replace(swap.children)
        elif style == "outerMorph":
            target.replace(_morph(target, swap))
        else:
            assert style == "innerMorph", f"unknown swap {style}"
            children, target.children = _morph(target, swap), []
            target.insert(0, children)

    def _index(self):
        ids = {}
        for element in self.root.walk():
            assert "data-keep" not in element.attrs, f"a stub stayed on the page: {element.attrs}"
            if id := element.attrs.get("id"):
                assert id not in ids, f"duplicate id {id}"
                ids[id] = element
        return ids


def _morph(target, swap):
    """The swap's content, in which each stub is the element that `target` held under the same id and tag."""
    held = {(element.tag, element.attrs.get("id")): element for element in target.walk()}
    for stub in [element for element in swap.walk() if "data-keep" in element.attrs]:
        assert (stub.tag, stub.attrs["id"]) in held, f"nothing to keep for <{stub.tag}> {stub.attrs['id']}"
        stub.replace([held[stub.tag, stub.attrs["id"]]])
    return swap.children
