"""Work follows the change, not the page."""

import weakref

import pytest

from a2ui_gateway.rendering.tree import Tree
from dom import parse
from playing import Play
from streams import EXTENDED, bind, button, components, create, data, form, node, surface


def items(count):
    return [{"id": n, "name": f"Name {n}", "detail": f"Detail {n}"} for n in range(count)]


@pytest.fixture(scope="module")
def rows():
    return surface(
        node("root", "List", children={"componentId": "row", "path": "/items"}),
        node("row", "Row", children=["name", "detail", "buy"]),
        node("name", "Text", text=bind("name")),
        node("detail", "Text", text=bind("detail")),
        *button("buy", "Buy", item=bind("id")),
        model={"items": items(1000)},
    )


def swaps(patch):
    return [(swap.attrs["hx-swap"], swap.text()) for swap in parse(patch)]


def test_one_cell_of_a_thousand_rows_is_drawn_and_sent_alone(rows, monkeypatch):
    play, drawn, draw = Play(*rows), [], Tree._draw
    monkeypatch.setattr(Tree, "_draw", lambda tree, node: drawn.append(node) or draw(tree, node))
    assert swaps(play.send(data("/items/500/detail", "New"))) == [("outerMorph", "New")]
    assert len(drawn) == 1


def test_a_list_that_is_sent_again_costs_what_changed(rows):
    play, again = Play(*rows), items(1000)
    again[7]["detail"] = "New"
    assert swaps(play.send(rows[1], data("/items", again))) == [("outerMorph", "New")]
    assert play.send(*rows[:2], data("/", {"items": again})) == ""


def test_a_row_is_added_and_removed_alone(rows):
    play = Play(*rows)
    assert swaps(play.send(data("/items/1000", items(1001)[-1]))) == [
        ("afterend", "Name 1000 Detail 1000 Buy")
    ]
    assert swaps(play.send(data("/items", items(1000)))) == [("delete", "")]


def test_a_view_that_is_dropped_leaves_no_node_behind(rows):
    play = Play(*rows, *form("other"))
    play.send(data("/items", items(5)))
    readers = [weakref.ref(tree.reader) for tree in play.view.trees.values()]
    del play
    assert [reader() for reader in readers] == [None, None]


def test_a_parent_that_changes_keeps_its_children():
    play = Play(*form())
    patch = play.send(components(node("root", "Row", children=["name", "echo", "tick", "send"])))
    assert swaps(patch) == [("outerMorph", "")]
    assert play.text() == "Name Echo: Tick 0 Send it"


def test_a_surface_grows_as_its_parts_arrive():
    play = Play(create(), components(node("root", "Column", children=["first", "second"])))
    play.send(components(node("second", "Text", text=bind("/later"))))
    assert play.text() == ""
    play.send(data("/later", "Two"), components(node("first", "Text", text="One")))
    assert play.text() == "One Two"


def test_a_table_sends_the_row_that_changed_and_nothing_for_another_page():
    table = node("root", "Table", rows=bind("/items"), columns=[{"field": "name"}, {"field": "detail"}])
    play = Play(*surface(table, model={"items": items(10_000)}, catalogId=EXTENDED))
    assert swaps(play.send(data("/items/3/detail", "New"))) == [("outerMorph", "Name 3 New")]
    assert play.send(data("/items/9000/detail", "New")) == ""
