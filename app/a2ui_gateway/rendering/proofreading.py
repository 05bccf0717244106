"""Mistakes in an operator's templates, found before any visitor meets them."""

from collections.abc import Callable, Iterable, Iterator
from html.parser import HTMLParser
from pathlib import Path

from jinja2 import Environment, TemplateNotFound, TemplateSyntaxError, meta, nodes

from a2ui_gateway.protocol.problems import unknown
from a2ui_gateway.rendering.catalogs import BUILT_IN, ComponentType
from a2ui_gateway.rendering.controls import FORMATS
from a2ui_gateway.rendering.folders import CatalogError, read_text
from a2ui_gateway.rendering.helpers import Ui

Mistakes = Iterator[tuple[int, str]]
VARIABLES = ("props", "ui", "attrs")
HELPERS = sorted({name for name in dir(Ui) if name[0] != "_"} - {"particular"} | {"place", "audience"})
VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
USES = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)


def proofread(environment: Environment, file: Path, name: str, kind: ComponentType | None) -> None:
    """`name` is the template's, and `kind` is given if it is a component's."""
    try:
        tree = environment.parse(read_text(file))
        found = [*_anywhere(environment, tree, name)]
        if not found:
            free = meta.find_undeclared_variables(tree)
            found = [*_names(tree, free, kind), *_calls(tree, kind), *_root(tree)] if kind else []
    except TemplateSyntaxError as error:
        found = [(error.lineno, str(error.message))]
    if found:
        raise CatalogError("\n".join(f"{file}:{line}: {cause}" for line, cause in sorted(set(found))))


def _anywhere(environment: Environment, tree: nodes.Template, name: str) -> Mistakes:
    for kind, known in ((nodes.Filter, environment.filters), (nodes.Test, environment.tests)):
        for use in tree.find_all(kind):
            assert isinstance(use, nodes.Filter | nodes.Test)
            if use.name not in known:
                yield use.lineno, unknown(kind.__name__.lower(), use.name, known)
    for node in tree.find_all(USES):
        assert isinstance(node, USES) and environment.loader
        if isinstance(node.template, nodes.Const) and not getattr(node, "ignore_missing", False):
            try:
                environment.loader.get_source(environment, environment.join_path(node.template.value, name))
            except TemplateNotFound:
                yield node.lineno, f"there is no template {node.template.value}"


def _names(tree: nodes.Template, free: set[str], kind: ComponentType) -> Mistakes:
    # Jinja also lists a name that only some branches set.
    free -= {*VARIABLES, *(node.name for node in tree.find_all(nodes.Name) if node.ctx != "load")}
    for node in tree.find_all(nodes.Name):
        if node.name in free:
            hints = [*VARIABLES, *(f"props.{name}" for name in kind.props if name == node.name)]
            cause = f"unknown variable {node.name}; did you mean {hints[-1]}?"
            yield node.lineno, cause if node.name in kind.props else unknown("variable", node.name, hints)
    for use in tree.find_all(nodes.Getattr):
        if _is(use.node, "props") and use.attr not in (*kind.props, "weight", "accessibility"):
            yield use.lineno, unknown("property", use.attr, kind.props)
        elif _is(use.node, "ui") and use.attr not in HELPERS:
            yield use.lineno, unknown("helper", use.attr, HELPERS)


def _calls(tree: nodes.Template, kind: ComponentType) -> Mistakes:
    properties = ("property", kind.props)
    expected: dict[str, list[tuple[str, Iterable[str]]]] = {
        "field": [properties, ("format", FORMATS)],
        "upload": [properties],
        "path": [properties],
        "row": [properties],
        "call": [("function", {*kind.helpers, *BUILT_IN} - {"formatString", "openUrl"})],
        "static": [("static file", kind.folder.static if kind.folder else ())],
    }
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Getattr) and _is(call.node.node, "ui"):
            for given, (what, known) in zip(call.args, expected.get(call.node.attr, ()), strict=False):
                if isinstance(given, nodes.Const) and given.value not in known:
                    yield call.lineno, unknown(what, str(given.value), known)


def _is(node: nodes.Node, name: str) -> bool:
    return isinstance(node, nodes.Name) and node.name == name


def _names_itself(node: nodes.Node) -> bool:
    helper = (
        isinstance(node, nodes.Getattr) and _is(node.node, "ui") and node.attr in ("attrs", "ident", "id")
    )
    return helper or _is(node, "attrs")


def _anything(tree: nodes.Node, test: Callable[[nodes.Node], bool]) -> bool:
    return any(map(test, tree.find_all(nodes.Node)))


def _root(tree: nodes.Template) -> Mistakes:
    """A patch replaces one element, found by its id. Only what no condition or loop surrounds is judged."""
    outputs = [part for node in tree.body if isinstance(node, nodes.Output) for part in node.nodes]
    if not _anything(tree, _names_itself) and not _anything(tree, lambda node: isinstance(node, USES[:2])):
        texts = [part for part in tree.find_all(nodes.TemplateData) if "<" in part.data]
        yield texts[0].lineno if texts else 1, "the outermost element needs {{ attrs }}"
    elif any(_names_itself(part) and getattr(part, "attr", "") != "id" for part in outputs):
        outline = _Outline()
        for part in outputs:
            outline.line = part.lineno
            text = part.data if isinstance(part, nodes.TemplateData) else "x"
            outline.feed(" a2ui-own " if _names_itself(part) else text)
        for at, (line, own) in enumerate(outline.tops if outline.depth == 0 else ()):
            if at or not own:
                yield line, "a component is one element, with {{ attrs }} on it; wrap these in one"


class _Outline(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.depth = self.line = 0
        self.tops: list[tuple[int, bool]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self.depth:
            self.tops.append((self.line, "a2ui-own" in (self.get_starttag_text() or "")))
        self.depth += tag not in VOID

    def handle_endtag(self, tag: str) -> None:
        self.depth -= tag not in VOID
