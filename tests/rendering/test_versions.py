"""One model behind every version and dialect."""

import json

import pytest

from a2ui_gateway.agents.interface import Ui
from a2ui_gateway.conversation.events import Heard
from playing import Play
from streams import bind, button, node, surface, v1_0

MODEL = {"who": "Ada", "items": [{"name": "Tea"}, {"name": "Cake"}]}
V0_9 = surface(
    node("root", "Column", children=["who", "list"], justify="center"),
    node("who", "TextField", label="Who", value=bind("/who"), variant="longText"),
    node("list", "List", children={"componentId": "row", "path": "/items"}),
    node("row", "Row", children=["name", "buy"], align="end"),
    node("name", "Text", text=bind("name"), variant="h3", weight=2),
    *button("buy", "Buy", item=bind("name")),
    model=MODEL,
)


def old(id, kind, **props):
    return {"id": id, "component": {kind: props}}


BUY = {"name": "buy", "context": [{"key": "item", "value": bind("name")}]}
OLD_COMPONENTS = [
    old("root", "Column", children={"explicitList": ["who", "list"]}, distribution="center"),
    old("who", "TextField", label={"literalString": "Who"}, text=bind("/who"), textFieldType="longText"),
    old("list", "List", children={"template": {"componentId": "row", "dataBinding": "/items"}}),
    old("row", "Row", children={"explicitList": ["name", "buy"]}, alignment="end"),
    old("name", "Text", text=bind("/name"), usageHint="h3") | {"weight": 2},
    old("buy", "Button", child="buy-label", action=BUY),
    old("buy-label", "Text", text={"literalString": "Buy"}),
]
CONTENTS = [{"key": "who", "valueString": "Ada"}, {"key": "items", "valueString": json.dumps(MODEL["items"])}]
V0_8 = [
    {"surfaceUpdate": {"surfaceId": "main", "components": OLD_COMPONENTS}},
    {"dataModelUpdate": {"surfaceId": "main", "contents": CONTENTS}},
    {"beginRendering": {"surfaceId": "main", "root": "root"}},
]


@pytest.mark.parametrize("messages", [V0_8, *(v1_0(V0_9, dialect) for dialect in "ABCD")])
def test_equivalent_streams_give_the_same_html(messages):
    play = Play(*messages)
    assert (play.text(), play.problems()) == ("Who Ada Tea Buy Cake Buy", [])
    assert play.view.transcript() == Play(*V0_9).view.transcript()


def test_nothing_shows_before_begin_rendering():
    assert Play(*V0_8[:2]).text() == ""


def test_a_sub_agent_is_named_on_its_own_surface():
    play = Play(*surface(node("root", "Text", text="Mine")))
    theirs = surface(node("root", "Text", text="Booked"), id="theirs")
    play.apply(Heard("turn", [Ui(each, "Travel desk") for each in theirs]))
    assert play.text() == "Mine Travel desk Booked"


def inline(*nodes, model):
    body = {"surfaceId": "main", "components": nodes, "dataModel": model}
    return {"version": "1.0", "createSurface": body}


def test_a_surface_may_come_whole_and_null_deletes():
    count = {"@call": "formatString", "args": {"value": "${@index(offset: 1)}: ${name}"}}
    rows = node("root", "List", children={"componentId": "row", "path": "/items"})
    play = Play(inline(rows, node("row", "Text", text=count), model=MODEL))
    assert play.text() == "1: Tea 2: Cake"
    play.send({"version": "1.0", "updateDataModel": {"surfaceId": "main", "path": "/who", "value": None}})
    assert list(play.data()) == ["items"]


def test_index_outside_a_template_is_an_error():
    play = Play(inline(node("root", "Text", text={"@call": "@index"}), model={}))
    assert "@index has no value outside a template" in play.causes()


@pytest.mark.parametrize(("severity", "invalid"), [("error", True), ("warning", False)])
def test_a_validation_result_brings_its_message_and_severity(severity, invalid):
    field = node("root", "TextField", label="Who", value={"@path": "/who"})
    field["@checks"] = [{"condition": {"@path": "/result"}}]
    play = Play(inline(field, model={"result": {"valid": False, "message": "Taken", "severity": severity}}))
    [box] = play.page.find("input")
    play.edit(box.attrs["name"], "Ada")
    assert (play.text(), "aria-invalid" in play.page.find("input")[0].attrs) == ("Who Taken", invalid)
