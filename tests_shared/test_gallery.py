"""The official examples, in a browser."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from a2ui_gateway.protocol.reader import unwrap
from a2ui_gateway.rendering.kit import Kit
from browsing import say, violations
from playing import Play

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
CASES = json.loads((SHARED / "acceptance/gallery.json").read_bytes())["cases"]
GALLERY = [case["example"] for name, case in CASES.items() if name.startswith("v0_9/basic")]


def messages(path):
    return unwrap(json.loads((SHARED / "spec" / path).read_bytes()))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_and_nothing_overflows(agent, gateway, visit, scheme, width):
    assert len(GALLERY) == 43
    page, found = visit(gateway(), color_scheme=scheme, viewport={"width": width, "height": 3000}), {}
    for path in GALLERY:
        agent.reply(*messages(path), "The end.")
        page.get_by_role("link", name="New conversation").click()
        say(page, "Show it")
        expect(page.get_by_text("The end.", exact=True)).to_be_visible()
        overflow = page.evaluate("document.documentElement.scrollWidth") > width
        found[path] = violations(page) + ["too wide"] * overflow
    assert {path: each for path, each in found.items() if each} == {}


@pytest.mark.parametrize("version", ["0.8", "0.9"])
@pytest.mark.parametrize(("name", "words"), [("chart", "Apparel 41"), ("map", "Griffith Observatory")])
def test_the_example_catalog_shows_the_rizzcharts_payloads(version, name, words):
    sent = messages(f"samples/rizzcharts/examples/rizzcharts_catalog/{version}/{name}.json")
    play = Play(*sent, kit=Kit(catalog_dirs=[ROOT / "examples/rizzcharts"]))
    assert [problem for problem in play.problems() if not problem.warning] == []
    assert words in play.text()
