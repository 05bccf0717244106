"""Custom catalogs, beginning with docs/components.md as it is written."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from a2ui_gateway import create_app, render
from a2ui_gateway.rendering.controls import FORMATS
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.proofreading import HELPERS
from browsing import say
from dom import parse
from playing import Play
from replicas import run
from streams import bind, call, data, node, surface

MANUAL = (Path(__file__).parents[2] / "docs/components.md").read_text()
RATING = re.search(r"```jinja\n(\{% import.*?)```", MANUAL, re.DOTALL)[1]


def common(name):
    return {"$ref": f"common_types.json#/$defs/{name}"}


@pytest.fixture
def folder(tmp_path):
    """Writes a catalog whose one component, Thing, has these properties."""

    def write(template, properties=(), files=(), **more):
        catalog = {"catalogId": "mine", "components": {"Thing": {"properties": dict(properties)}}, **more}
        files = {"catalog.json": json.dumps(catalog, indent=1), "Thing.html": template, **dict(files)}
        for name, content in files.items():
            (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "mine" / name).write_text(content)
        return tmp_path / "mine"

    return write


def thing(*others, model=None, **props):
    return surface(node("root", "Thing", **props), *others, model=model, catalogId="mine")


def test_the_manual_names_every_helper_and_format():
    assert [name for name in HELPERS if f"`ui.{name}" not in MANUAL] == []
    assert [name for name in FORMATS if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("script", [True, False])
def test_an_input_a_check_and_an_action(agent, gateway, visit, folder, script):
    properties = {
        "label": common("DynamicString"),
        "value": common("DynamicNumber"),
        "action": common("Action"),
    }
    checks = [{"condition": call("numeric", value=bind("/stars"), min=1), "message": "Give a star"}]
    action = {"event": {"name": "rate", "context": {"stars": bind("/stars")}}}
    agent.reply(*thing(label="Stars", value=bind("/stars"), checks=checks, action=action, model={"stars": 0}))
    page = visit(gateway(catalog_dirs=[folder(RATING, properties)]), java_script_enabled=script)
    say(page, "hello")
    page.get_by_role("button", name="Rate").click(force=True)
    expect(page.get_by_text("Give a star")).to_be_visible()
    page.get_by_label("Stars").fill("4")
    page.get_by_role("button", name="Rate").click(force=True)
    assert [action["context"] for action in agent.wait_for("action")] == [{"stars": 4}]
    announced = agent.heard[0]["metadata"]["a2uiClientCapabilities"]["v0.9"]
    assert announced["supportedCatalogIds"][:2] == ["mine", "a2ui-gateway:extended/v1"]
    assert "inlineCatalogs" not in announced


def test_styles_and_static_files_load(agent, gateway, visit, folder):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    files = {
        "static/a dot.svg": svg,
        "style.css": "img { outline: 3px solid; background: url(static/a dot.svg) }",
    }
    agent.reply(*thing())
    page = visit(
        gateway(catalog_dirs=[folder('<img {{ attrs }} src="{{ ui.static("a dot.svg") }}">', files=files)])
    )
    say(page, "hello")
    expect(page.locator("img")).to_have_js_property("naturalWidth", 7)
    source = page.locator("img").evaluate("image => image.src")
    expect(page.locator("img")).to_have_css("background-image", f'url("{source}")')


def test_children_are_patched_alone_and_a_basic_component_can_be_replaced(folder):
    own = {"Text.html": "<q {{ attrs }}>{{ props.text }}</q>"}
    kit = Kit(
        catalog_dirs=[
            folder('<ol {{ attrs }}>{{ props.items.each("li") }}</ol>', {"items": common("ChildList")}, own)
        ]
    )
    rows = {"componentId": "row", "path": "/rows"}
    play = Play(*thing(node("row", "Text", text=bind("")), items=rows, model={"rows": [*"abc"]}), kit=kit)
    [swap] = parse(play.send(data("/rows/1", "<new>")))
    assert (swap.children[0].tag, play.text()) == ("q", "a <new> c")
    play.send(*surface(node("root", "Text", text="basic"), id="other"))
    assert len(play.page.find("q")) == 3


def test_values_are_validated(folder):
    properties = {
        "size": {"type": "number", "minimum": 1, "maximum": 5},
        "tone": {"enum": ["calm", "loud"], "default": "calm"},
        "href": common("DynamicString"),
        "tags": common("DynamicStringList"),
    }
    template = (
        "<p {{ attrs }}>{{ props.size }} {{ props.tone }} [{{ props.href }}] {{ props.tags|join('+') }}</p>"
    )
    sent = thing(size="99", tone="odd", href=bind("/u"), tags=[1, True], model={"u": "javascript:x"})
    assert Play(*sent, kit=Kit(catalog_dirs=[folder(template, properties)])).text() == "5 calm [] 1+true"


def test_functions_come_from_the_folder_or_from_python(folder):
    code = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
    where = folder(
        "<p {{ attrs }}>[{{ props.a }}]</p>",
        {"a": common("DynamicString")},
        {"functions.py": code},
        functions={"initials": {}},
    )
    sent = thing(a=call("shout", words=call("initials", name="ada lovelace")))
    assert "[AL]" in render(
        sent, catalog_dirs=where, functions={"shout": lambda words: words.upper()}, strict=True
    )


def test_a_template_that_fails_costs_only_its_own_place(folder, caplog):
    kit = Kit(catalog_dirs=[folder("<p {{ attrs }}>{{ 6 // props.n }}</p>", {"n": common("DynamicNumber")})])
    rows = node("root", "Column", children={"componentId": "row", "path": "/n"})
    play = Play(
        *surface(rows, node("row", "Thing", n=bind("")), model={"n": [3, 0, 2]}, catalogId="mine"), kit=kit
    )
    assert play.text() == "2 This part could not be shown. 3"
    assert "mine/Thing.html failed: ZeroDivisionError" in caplog.text


def test_a_catalog_says_what_may_hold_what(folder):
    where = folder("<p {{ attrs }}>Thing</p>", components={"Thing": {"allowedParents": ["Surface", "Row"]}})
    for holder, codes in (("Row", []), ("Column", ["UNALLOWED_PARENT"])):
        sent = surface(node("root", holder, children=["a"]), node("a", "Thing"), catalogId="mine")
        play = Play(*sent, kit=Kit(catalog_dirs=[where]))
        assert [each.code for each in play.problems()] == codes


def test_a_component_may_name_another_catalog(folder):
    kit = Kit(
        catalog_dirs=[folder("<p {{ attrs }}>Thing</p>", files={"Text.html": "<q {{ attrs }}>Mine</q>"})]
    )
    texts = [node("a", "Text", text="Basic"), node("b", "Text", text="x", **{"@catalogId": "mine"})]
    body = {"surfaceId": "s", "components": [node("root", "Row", children=["a", "b"]), *texts]}
    assert Play({"version": "1.0", "createSurface": body}, kit=kit).text() == "Basic Mine"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"Thing.html": "<p {{ attrs }}>\n{% if %}</p>"}, r"Thing.html:2: Expected an expression"),
        ({"Thing.html": "<p {{ attrs }}>\n{{ props.lable }}</p>"}, r"Thing.html:2: .*did you mean label\?"),
        ({"Thing.html": "\n<p>text</p>"}, r"Thing.html:\d: the outermost element needs"),
        ({"Thing.html": "<p {{ attrs }}></p><p></p>"}, r"Thing.html:1: a component is one element"),
        ({"Thnig.html": ""}, r"Thnig.html:1: .*did you mean Thing\?"),
        ({"catalog.json": '{\n"catalogId": "mine",\n}'}, r"catalog.json:[23]: not JSON"),
        ({"catalog.json": '{"components": {"Thing": {}}}'}, r'catalog.json:1: a catalog needs a "catalogId"'),
        ({"functions.py": "\nimport nothing_of_the_kind"}, r"functions.py:2: ModuleNotFoundError"),
        ({"style.css": "\np { background: url(static/gone.png) }"}, r"style.css:2: unknown static file"),
    ],
)
def test_a_mistake_is_named_at_the_start_by_file_and_line(folder, files, cause):
    with pytest.raises(ValueError, match=cause):
        create_app("http://127.0.0.1:9", catalog_dirs=[folder("<p {{ attrs }}></p>", {"label": {}}, files)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_saved_on_windows(folder, encoding):
    where = folder("<p {{ attrs }}>\n日本語</p>\n", files={"style.css": "p { color: red }\n"})
    clean = Play(*thing(), kit=Kit(catalog_dirs=[where])).view.transcript()
    for file in where.iterdir():
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert Play(*thing(), kit=Kit(catalog_dirs=[where])).view.transcript() == clean


@pytest.mark.parametrize("version", ["v0.8", "v0.9", "v1.0"])
def test_a_printed_catalog_can_be_loaded_again(folder, version):
    where = folder("<p {{ attrs }}>[{{ props.label }}]</p>", {"label": common("DynamicString")})
    printed = run("catalog", where, "--a2ui", version, check=True).stdout
    assert {"Thing", "Text"} <= json.loads(printed)["components"].keys()
    (where / "catalog.json").write_bytes(printed)
    assert Play(*thing(label=bind("/a"), model={"a": 1}), kit=Kit(catalog_dirs=[where])).text() == "[1]"
