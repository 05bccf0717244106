"""Table, Chart and FileUpload, with and without JavaScript."""

import base64
import json
import subprocess
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from a2ui_gateway.protocol.carriage import capabilities
from a2ui_gateway.rendering.kit import Kit
from browsing import say
from playing import Play
from servers import eventually, program
from streams import EXTENDED, bind, button, data, node, surface

PNG = b"\x89PNG\r\n\x1a\n and the rest"


@pytest.fixture(params=[True, False], ids=["script", "plain"])
def script(request):
    return request.param


@pytest.fixture
def show(agent, gateway, visit, script):
    def open_page(*nodes, model):
        agent.reply(*surface(*nodes, model=model, catalogId=EXTENDED))
        page = visit(gateway(), java_script_enabled=script)
        say(page, "hello")
        return page

    return open_page


def test_a_table_sorts_filters_and_pages_without_the_agent(agent, show):
    rows = [{"id": n, "name": f"Café {n}", "price": n * 37 % 10_000 / 4} for n in range(10_000)]
    columns = [
        {"field": "name"},
        {"field": "price", "label": "Price", "format": "currency", "currency": "USD"},
    ]
    buy = {"label": "Buy", "action": {"event": {"name": "buy", "context": {"id": bind("id")}}}}
    table = node("root", "Table", rows=bind("/rows"), columns=columns, rowActions=[buy], pageSize=2)
    page = show(table, model={"rows": rows})
    names = page.locator("tbody td:first-child")
    expect(page.get_by_text("1–2 of 10,000")).to_be_visible()
    page.get_by_role("button", name="Next page").click()
    expect(names).to_have_text(["Café 2", "Café 3"])
    for order in ("ascending", "descending"):
        page.get_by_role("button", name="Price").click()
        expect(page.get_by_role("columnheader", name="Price")).to_have_attribute("aria-sort", order)
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["$2,499.75", "$2,499.50"])
    page.get_by_label("Filter rows").fill("cafe 7777")
    page.get_by_label("Filter rows").press("Enter")
    expect(names).to_have_text(["Café 7777"])
    assert len(agent.heard) == 1
    page.reload()
    page.get_by_role("button", name="Buy").click()
    assert agent.wait_for("action")[0]["context"] == {"id": 7777}


def chart(kind, **more):
    series = [{"field": "a", "label": "Apples"}, {"field": "b"}]
    return node("root", "Chart", type=kind, data=bind("/d"), labelField="k", series=series, **more)


@pytest.mark.parametrize("kind", ["bar", "line", "area", "pie"])
def test_a_chart_is_drawn_and_has_its_data_as_a_table(show, kind):
    page = show(chart(kind), model={"d": [{"k": "May", "a": 1200, "b": 2}, {"k": "June", "a": 5}]})
    expect(page.get_by_role("img", name=f"{kind} chart")).to_be_visible()
    page.get_by_role("button", name="Show data").click()
    expect(page.get_by_role("row")).to_contain_text(["Apples", "May1,200", "June5"])


def test_a_chart_follows_its_data():
    play = Play(*surface(chart("bar"), model={"d": [{"k": "x", "a": 10}, {"k": "y", "a": 10}]}))
    play.send(data("/d/1/a", 5))
    first, second = (float(each.attrs["height"][:-1]) for each in play.page.find("rect"))
    assert first == 2 * second > 0


@pytest.mark.parametrize("seed", range(40))
def test_any_data_makes_a_chart_and_a_table(seed):
    chance = Random(seed)
    odd = [
        None,
        True,
        "",
        "x",
        "12",
        "2027-01-02",
        "9999-12",
        [],
        {},
        0,
        -3,
        1e-320,
        1e308,
        -1e308,
        10**40,
        2.5,
    ]
    pool = chance.sample(odd, chance.randint(1, 5))
    rows = [{key: chance.choice(pool) for key in "kab"} for _ in range(chance.choice([0, 1, 2, 9, 700]))]
    style = {"format": chance.choice(["number", "percent", "currency"]), "currency": "JPY"}
    columns = [{"field": "a", **style}, {"field": "k", "format": "date"}]
    table = node("root", "Table", rows=bind("/d"), columns=columns, sortBy=chance.choice("kab"))
    kinds = ("bar", "line", "area", "pie")
    for top in (table, *(chart(kind, stacked=seed % 2 == 0, **style) for kind in kinds)):
        play = Play(*surface(top, model={"d": rows}))
        html = play.view.transcript()
        assert (play.causes(), "nan" in html, "inf%" in html) == ("", False, False)


def test_a_file_is_checked_and_reaches_the_agent_as_a_file_part(agent, show, script):
    upload = node(
        "file", "FileUpload", label="Photo", value=bind("/f"), accept=["image/*"], maxSize=1000, maxFiles=2
    )
    top = node("root", "Column", children=["file", "go"])
    page = show(top, upload, *button("go", "Go", files=bind("/f")), model={"f": []})

    def choose(name, content, outcome):
        page.get_by_label("Photo").set_input_files({"name": name, "mimeType": "image/png", "buffer": content})
        if not script:
            page.get_by_role("button", name="Upload").click()
        expect(page.get_by_text(outcome)).to_be_visible()

    choose("big.png", PNG * 100, "big.png is larger than 1 kB.")
    choose("fake.png", b"<script>", "fake.png is not of an accepted type")
    choose("old.png", PNG + b"old", "old.png")
    choose("写真.png", PNG, "写真.png")
    page.get_by_role("button", name="Remove old.png").click()
    expect(page.get_by_text("old.png")).to_have_count(0)
    page.reload()
    page.get_by_role("button", name="Go", exact=True).click()
    assert agent.wait_for("action")[0]["context"] == {"files": ["写真.png"]}
    [file] = eventually(lambda: [part["file"] for part in agent.heard[-1]["parts"] if "file" in part])
    assert (file["name"], file["mimeType"], base64.b64decode(file["bytes"])) == ("写真.png", "image/png", PNG)


def test_the_official_sdk_takes_the_inline_catalogs_in_every_version():
    reader = Path(__file__).parents[1] / "agents/live/catalogs.py"
    metadata = json.dumps(capabilities(*Kit().offers()))
    found = subprocess.check_output(
        [program("uv", "uv"), "run", "--quiet", reader], input=metadata, text=True
    )
    assert [{"Text", "Table", "Chart"} <= set(json.loads(line)) for line in found.splitlines()] == [True] * 3
