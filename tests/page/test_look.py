"""Themes, dark mode, language, and following the conversation."""

import re
from pathlib import Path
from random import Random

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.frontend import parse_mapping_cfg
from babel.messages.pofile import read_po
from playwright.sync_api import expect

from a2ui_gateway.rendering.theme import contrast, surface_theme
from browsing import say
from servers import eventually
from streams import button, call, form, node, surface

ROOT = Path(__file__).parents[2]


def themed(id, **theme):
    go, label = button("root", id)
    return surface(go | {"variant": "primary"}, label, id=id, theme=theme)


def test_an_empty_conversation_introduces_the_agent(agent, gateway, visit):
    page = visit(gateway())
    expect(page.locator(".a2ui-welcome")).to_contain_text("Puppet Says what it is told.")
    page.get_by_role("button", name="Show me a form").click()
    assert eventually(lambda: agent.heard)[0]["parts"][0]["text"] == "Show me a form"
    expect(page.locator(".a2ui-welcome")).to_be_hidden()


@pytest.mark.parametrize("allowed", [True, False])
def test_an_agents_theme_is_for_its_own_surface(agent, gateway, visit, allowed):
    theme = {"primaryColor": "#ffff00", "font": "Courier", "agentDisplayName": "Sunny"}
    agent.reply(*themed("Yellow", **theme), *themed("Plain"))
    page = visit(gateway(agent_themes=allowed))
    say(page, "hello")
    yellow, plain = (page.get_by_role("button", name=name) for name in ("Yellow", "Plain"))
    expect(plain).to_have_css("background-color", "rgb(65, 82, 212)")
    expect(yellow).to_have_css("background-color", "rgb(255, 255, 0)" if allowed else "rgb(65, 82, 212)")
    expect(yellow).to_have_css("color", "rgb(0, 0, 0)" if allowed else "rgb(255, 255, 255)")
    expect(yellow).to_have_css("font-family", re.compile("^Courier" if allowed else "^-apple"))
    expect(page.get_by_text("Sunny")).to_have_count(int(allowed))


def test_any_colour_is_readable():
    chance = Random(1)
    for colour in ["#000", "#fff", "#777777", *(f"#{chance.getrandbits(24):06x}" for _ in range(500))]:
        found = re.findall(r"#(\w+)", surface_theme(colour, "").css)
        light, dark, on_light, on_dark, brand, ink = (
            tuple(bytes.fromhex(it * (6 // len(it)))) for it in found
        )
        pairs = [(light, on_light), (dark, on_dark), (brand, ink), (light, (240,) * 3), (dark, (46,) * 3)]
        assert min(contrast(*pair) for pair in pairs) >= 4.5, colour


def test_the_manuals_stylesheet_and_template_override(agent, gateway, visit):
    agent.reply(*surface(node("root", "Card", child="go"), *button("go", "Go")))
    brand = ROOT / "examples/brand"
    page = visit(gateway(stylesheets=[brand / "brand.css"], template_dirs=[brand]))
    say(page, "hello")
    expect(page.get_by_role("button", name="Go", exact=True)).to_have_css("border-radius", "2px")
    expect(page.get_by_role("heading", level=1)).to_have_text("Harbour Works · Puppet")
    expect(page.get_by_role("link", name="New conversation")).to_be_visible()


@pytest.mark.parametrize("script", [True, False])
def test_dark_follows_the_system_until_it_is_switched(gateway, visit, script):
    page = visit(gateway(), color_scheme="dark", java_script_enabled=script)
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 20, 22)")
    with page.expect_response("**/scheme*"):
        page.get_by_role("button", name="Switch to light").click()
    for _ in range(2):
        expect(page.locator("body")).to_have_css("background-color", "rgb(250, 250, 250)")
        page.reload()


def test_the_view_follows_growing_text_until_the_visitor_scrolls_up(agent, gateway, visit):
    turn = agent.reply("Start.", keep_open=True)
    page = visit(gateway())
    say(page, "hello")
    turn.send(*(f"\n\nLine {n}" for n in range(60)))
    expect(page.get_by_text("Line 59")).to_be_in_viewport()
    assert page.locator(".a2ui-told").count() == 1
    page.mouse.wheel(0, -5000)
    expect(page.get_by_text("Start.")).to_be_in_viewport()
    turn.send(*(f"\n\nLine {n}" for n in range(60, 90)))
    expect(page.get_by_text("Line 89")).to_be_attached()
    expect(page.get_by_text("Start.")).to_be_in_viewport()
    page.get_by_role("button", name="Go to the latest").click()
    expect(page.get_by_text("Line 89")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("browser_locale", "setting", "label", "number", "direction"),
    [
        ("ja-JP", None, "メッセージ", "1,234.5", "ltr"),
        ("en-US", "ja", "メッセージ", "1,234.5", "ltr"),
        ("de-DE", None, "Message", "1.234,5", "ltr"),
        ("he-IL", None, "Message", "1,234.5", "rtl"),
    ],
)
def test_language(agent, gateway, visit, browser_locale, setting, label, number, direction):
    agent.reply(*surface(node("root", "Text", text=call("formatNumber", value=1234.5))))
    page = visit(gateway(locale=setting), locale=browser_locale)
    page.get_by_label(label, exact=True).fill("hello")
    page.keyboard.press("Enter")
    expect(page.locator("[data-a2ui-surface]")).to_have_text(number)
    said = page.get_by_text("hello").bounding_box()
    assert (said["x"] < page.viewport_size["width"] / 2) == (direction == "rtl")


def test_every_sentence_is_translated():
    with (ROOT / "templates/locales/babel.cfg").open() as file:
        methods, options = parse_mapping_cfg(file)
    with (ROOT / "templates/locales/ja.po").open("rb") as file:
        translated = {message.id for message in read_po(file) if message.id and message.string}
    folders = (ROOT / "app", ROOT / "templates")
    assert {found[2] for each in folders for found in extract_from_dir(each, methods, options)} == translated


@pytest.mark.parametrize("framed", [False, True])
def test_all_script_is_small_cached_for_good_and_from_the_gateway(agent, gateway, visit, framed):
    agent.reply(*form())
    url, page, responses = gateway(), visit("about:blank"), []
    page.on("response", lambda response: responses.append(response))
    page.goto(url + "history" * framed)
    if framed:
        page.set_content('<script src="embed.js"></script><a2ui-gateway></a2ui-gateway>')
    within = page.frame_locator("iframe") if framed else page
    say(within, "hello")
    expect(within.get_by_label("Name")).to_be_visible()
    assert all(each.url.startswith(url) for each in responses)
    assert all("immutable" in each.headers["cache-control"] for each in responses if "/static/" in each.url)
    scripts = [each.headers for each in responses if each.url.endswith(".js")]
    assert {each["content-encoding"] for each in scripts} == {"gzip"}
    assert 10_000 < sum(int(each["content-length"]) for each in scripts) <= 25_000
