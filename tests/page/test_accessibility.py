import pytest
from playwright.sync_api import expect

from a2ui_gateway import create_app
from a2ui_gateway.demo.agent import create_agent
from browsing import say, violations
from servers import serving
from streams import bind, button, form, node, surface


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 320)])
def test_axe_finds_nothing_in_the_demo(visit, scheme, width):
    with serving(create_agent(pace=0)) as agent, serving(create_app(agent)) as url:
        # Tall, since axe takes a button that has scrolled half under the Message box for a small one.
        page = visit(url, color_scheme=scheme, viewport={"width": width, "height": 4000})
        assert violations(page) == []
        for words in ("hello", "restaurant", "tour", "report", "dashboard"):
            page.get_by_role("link", name="New conversation").click()
            say(page, words)
            expect(page.locator("[data-a2ui-surface] button").first).to_be_visible()
            expect(page.get_by_text("Working…")).to_have_count(0)
            assert violations(page) == [], words
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            for tab in page.get_by_role("tab").all():
                tab.click()
                assert violations(page) == []
        for path in ("/history", "/nowhere"):
            page.goto(url + path)
            assert violations(page) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_errors_or_while_working(agent, gateway, visit, scheme):
    checks = [{"condition": False, "message": "Not this"}]
    top = node("root", "Column", children=["field", "wrong", "go"])
    nodes = [node("field", "TextField", label="A", checks=checks), node("wrong", "Txt")]
    agent.reply(keep_open=True).finish("failed")
    agent.reply(*surface(top, *nodes, *button("go", "Go", checks=checks)), keep_open=True)
    page = visit(gateway(), color_scheme=scheme, reduced_motion="reduce")
    for words in ("one", "two"):
        say(page, words)
    page.get_by_role("button", name="Go", exact=True).click(force=True)
    expect(page.get_by_text("Not this")).to_have_count(2)
    assert violations(page) == []
    assert page.evaluate("document.getAnimations().length") == 0


def test_the_keyboard_alone_will_do(agent, gateway, visit):
    tabs = [{"title": "One", "child": "one"}, {"title": "Two", "child": "modal"}]
    agent.reply(
        *surface(
            node("root", "Tabs", tabs=tabs),
            node("one", "Text", text="First"),
            node("modal", "Modal", trigger="open", content="inside"),
            node("open", "Text", text="More"),
            node("inside", "Column", children=["box", "go"]),
            node("box", "CheckBox", label="Tick", value=bind("/ticked")),
            *button("go", "Go", ticked=bind("/ticked")),
        )
    )
    page = visit(gateway())

    def reach(control, key="Tab"):
        for _ in range(6):
            if not control.evaluate("it => it === document.activeElement"):
                page.keyboard.press(key)
        expect(control).to_be_focused()
        expect(control).to_have_css("outline-style", "solid")

    page.keyboard.type("hello\n")
    expect(page.get_by_text("First")).to_be_visible()
    reach(page.get_by_role("tab", name="One"), "Shift+Tab")
    page.keyboard.press("ArrowRight")
    reach(page.get_by_role("button", name="More"))
    page.keyboard.press("Enter")
    reach(page.get_by_label("Tick"))
    page.keyboard.press("Space")
    reach(page.get_by_role("button", name="Go", exact=True))
    page.keyboard.press("Enter")
    assert agent.wait_for("action")[0]["context"] == {"ticked": True}
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="More")).to_be_focused()


def test_accessibility_properties_reach_the_control(agent, gateway, visit):
    go, label = button("root", "×")
    agent.reply(*surface(go | {"accessibility": {"label": "Dismiss", "description": "For good"}}, label))
    page = visit(gateway())
    say(page, "hello")
    expect(page.get_by_role("button", name="Dismiss")).to_have_accessible_description("For good")


def test_what_the_agent_adds_is_announced_once(agent, gateway, visit):
    agent.reply("Here ", "it ", "is.", *form())
    page = visit(gateway())
    page.evaluate("window.heard = []; Element.prototype.ariaNotify = words => heard.push(words); null")
    say(page, "hello")
    page.wait_for_function("() => heard.length")
    assert page.evaluate("heard") == ["Here it is.\nName Echo: Tick 0 Send it"]
