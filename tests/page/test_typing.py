"""How server-driven pages lose input, each tried with 300 ms of delay on every request."""

import logging

import pytest
from playwright.sync_api import expect

from browsing import delay, say
from servers import eventually
from streams import bind, button, call, components, data, form, node, surface


@pytest.fixture
def show(agent, gateway, visit):
    """Shows messages in a turn that stays open, and gives the page and that turn."""

    def open_page(*messages, keep_open=True):
        reply = agent.reply(*messages, keep_open=keep_open)
        page = visit(gateway())
        say(page, "hello")
        expect(page.locator("[data-a2ui-surface] :is(input, button, audio):visible").first).to_be_visible()
        delay(page, 300)
        return page, reply

    return open_page


def tick(page, reply, number):
    reply.send(data("/tick", f"Tick {number}"))
    expect(page.get_by_text(f"Tick {number}", exact=True)).to_be_attached()


def contexts(agent):
    return [action["context"] for action in agent.received("action")]


def selection(field):
    return field.evaluate(
        "field => [field === document.activeElement, field.selectionStart, field.selectionEnd]"
    )


def test_a_late_echo_keeps_newer_typing(show):
    page, _ = show(*form())
    text = "the quick brown fox jumps over"
    page.get_by_label("Name").press_sequentially(text, delay=45)
    expect(page.get_by_text(f"Echo: {text}")).to_be_visible()
    expect(page.get_by_label("Name")).to_have_value(text)


def test_the_agent_can_clear_the_focused_field(show):
    page, reply = show(*form())
    page.get_by_label("Name").fill("draft")
    expect(page.get_by_text("Echo: draft")).to_be_visible()
    reply.send(data("/name", ""))
    expect(page.get_by_label("Name")).to_have_value("")
    expect(page.get_by_label("Name")).to_be_focused()


def test_a_write_that_the_visitor_overtakes_does_not_flicker_in(show):
    page, reply = show(*form())
    page.route("**/send*", lambda route: held.append(route))
    held = []
    page.get_by_label("Name").fill("mine")
    page.get_by_label("Message").focus()
    reply.send(data("/name", "theirs"))
    expect(page.get_by_text("Echo: theirs")).to_be_visible()
    assert page.get_by_label("Name").input_value() == "mine"
    eventually(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    expect(page.get_by_text("Echo: mine")).to_be_visible()
    expect(page.get_by_label("Name")).to_have_value("mine")


@pytest.mark.parametrize(
    "change",
    [
        [node("name", "TextField", label="Name please", value=bind("/name"))],
        [node("root", "Column", children=["new", "name", "echo", "tick"]), node("new", "Text", text="New")],
        [node("root", "Row", children=["tick", "echo", "name"])],
        [node("root", "Column", children=["card", "echo", "tick"]), node("card", "Card", child="name")],
    ],
    ids=["relabelled", "sibling added", "reordered", "moved"],
)
def test_text_focus_and_selection_outlive_a_new_definition(show, change):
    page, reply = show(*form())
    field = page.get_by_label("Name")
    field.fill("hello world")
    field.evaluate("field => field.setSelectionRange(2, 5)")
    reply.send(components(*change))
    tick(page, reply, 1)
    expect(page.get_by_text("Echo: hello world")).to_be_visible()
    assert (field.input_value(), selection(field)) == ("hello world", [True, 2, 5])


def test_composition_outlives_echoes_and_patches(show):
    page, reply = show(*form())
    field, keyboard = page.get_by_label("Name"), page.context.new_cdp_session(page)
    field.focus()
    for number, text in enumerate(["に", "にほ", "にほん"], 1):
        keyboard.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": number, "selectionEnd": number}
        )
        expect(page.get_by_text(f"Echo: {text}", exact=True)).to_be_visible()
        reply.send(components(node("name", "TextField", label=f"Name {number}", value=bind("/name"))))
        tick(page, reply, number)
    reply.send(data("/name", "agent's"))
    tick(page, reply, 9)
    keyboard.send("Input.insertText", {"text": "日本"})
    expect(page.get_by_text("Echo: 日本", exact=True)).to_be_visible()
    expect(field).to_have_value("日本")


def test_the_enter_that_ends_a_composition_sends_no_message(agent, show):
    page, _ = show(*form(), keep_open=False)
    box, keyboard = page.get_by_label("Message"), page.context.new_cdp_session(page)
    box.focus()
    keyboard.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    keyboard.send("Input.insertText", {"text": "日本"})
    box.press("Enter")
    eventually(lambda: len(agent.heard) == 2)
    assert agent.heard[1]["parts"][0]["text"] == "日本"


def test_tab_dialog_scroll_and_sound_outlive_patches(show):
    silence = (
        "data:audio/wav;base64,UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0Yf///38" + "A" * 200_001
    )
    tabs = [{"title": "First", "child": "first"}, {"title": bind("/tick"), "child": "second"}]
    page, reply = show(
        *surface(
            node("root", "Tabs", tabs=tabs),
            node("first", "Text", text="On the first tab"),
            node("second", "Column", children=["sound", "modal"]),
            node("sound", "AudioPlayer", url=silence, description=bind("/about")),
            node("modal", "Modal", trigger="open", content="rows"),
            node("open", "Text", text="Details"),
            node("rows", "Column", children={"componentId": "row", "path": "/rows"}),
            node("row", "Text", text=bind("")),
            model={"tick": "Tick 0", "about": "A sound", "rows": [f"Row {n}" for n in range(80)]},
        )
    )
    page.get_by_role("tab", name="Tick 0").click()
    page.locator("audio").evaluate("audio => audio.play()")
    page.get_by_role("button", name="Details").click()
    page.get_by_text("Row 79").scroll_into_view_if_needed()
    page.get_by_text("Row 79").click()  # which waits until the rows around it are laid out
    before = page.get_by_text("Row 79").bounding_box()

    reply.send(data("/about", "Another name"), data("/rows/78", "Row 87"))
    reply.send(components(node("modal", "Modal", trigger="open", content="rows", weight=2)))
    tick(page, reply, 1)
    assert page.locator("dialog:modal").count() == 1
    assert page.get_by_text("Row 79").bounding_box() == before
    assert page.locator("audio").evaluate("audio => !audio.paused")
    expect(page.get_by_text("On the first tab")).to_be_hidden()


def test_typing_outlives_a_long_list_whose_buttons_are_in_no_form(agent, show):
    page, reply = show(*form())
    field = page.get_by_label("Name")
    field.press_sequentially("Ada")
    field.press("ArrowLeft")
    rows = node("root", "List", children={"componentId": "buy", "path": "/rows"})
    reply.send(*surface(rows, *button("buy", "Buy", row=bind("")), model={"rows": [*range(500)]}, id="list"))
    expect(page.get_by_text("Buy")).to_have_count(500)
    assert (selection(field), field.input_value()) == ([True, 2, 2], "Ada")
    assert page.get_by_role("button", name="Buy").last.evaluate("button => button.form") is None
    page.get_by_text("Buy").last.click()
    assert agent.wait_for("action")[0]["context"] == {"row": 499}


def test_a_click_straight_after_a_key_sends_the_whole_text(agent, show):
    long_enough = {"condition": call("length", value=bind("/name"), min=5), "message": "Too short"}
    page, _ = show(
        *form(),
        components(*button("send", "Send it", checks=[long_enough], who=bind("/name"))),
        keep_open=False,
    )
    page.get_by_label("Name").press_sequentially("Grace", delay=20)
    page.get_by_role("button", name="Send it").click(force=True)
    agent.wait_for("action")
    assert contexts(agent) == [{"who": "Grace"}]


@pytest.mark.parametrize("latency", [0, 300])
def test_a_double_click_sends_one_action(agent, show, latency):
    page, _ = show(*form(), keep_open=False)
    delay(page, latency)
    page.get_by_role("button", name="Send it").dblclick(delay=60)
    say(page, "after")
    eventually(lambda: agent.heard[-1]["parts"][0].get("text") == "after")
    assert contexts(agent) == [{"who": ""}]


def rows():
    return surface(
        node("root", "List", children={"componentId": "row", "path": "/items"}),
        node("row", "Row", children=["done", "stock", "buy"]),
        node("done", "CheckBox", label=bind("name"), value=bind("done")),
        node("stock", "Text", text=bind("stock")),
        *button("buy", "Buy", item=bind("name")),
        model={"items": [{"name": "Apples", "stock": "3 left"}, {"name": "Pears", "stock": "5 left"}]},
    )


def overtaken(page, act, reply, message, shown):
    """Let the agent's message reach the server between `act` and its post."""
    held = []
    page.route("**/send*", lambda route: held.append(route), times=1)
    act()
    eventually(lambda: page.wait_for_timeout(10) or held)
    reply.send(message)
    reply.finish()
    expect(page.get_by_text(shown)).to_be_visible()
    held[0].continue_()


@pytest.mark.parametrize("role", ["button", "checkbox"])
def test_a_click_never_lands_on_the_item_that_took_its_row(agent, show, role):
    page, reply = show(*rows())
    first = page.locator("[data-a2ui-surface]").get_by_role(role).first
    overtaken(page, first.click, reply, data("/items", [{"name": "Pears", "stock": "4 left"}]), "4 left")
    expect(page.get_by_text("That changed just before your click")).to_be_visible()
    expect(page.get_by_label("Pears")).not_to_be_checked()
    assert contexts(agent) == []


def test_a_click_still_counts_when_only_another_cell_of_its_row_changed(agent, show):
    page, reply = show(*rows())
    overtaken(
        page,
        page.get_by_role("button", name="Buy").first.click,
        reply,
        data("/items/0/stock", "2 left"),
        "2 left",
    )
    agent.wait_for("action")
    assert contexts(agent) == [{"item": "Apples"}]


def test_errors_wait_for_a_touch_or_a_refused_click_and_the_first_takes_the_focus(agent, show):
    def needed(name):
        return {"condition": call("length", value=bind(f"/{name}"), min=2), "message": f"{name} is too short"}

    names = ["City", "Street", "Zip"]
    page, _ = show(
        *surface(
            node("root", "Column", children=[*names, "go"]),
            *[
                node(name, "TextField", label=name, value=bind(f"/{name}"), checks=[needed(name)])
                for name in names[::-1]
            ],
            *button("go", "Go", checks=[needed("Zip") | {"message": "Not yet"}]),
            model={"City": "Oslo"},
        ),
        keep_open=False,
    )
    expect(page.get_by_text("is too short")).to_have_count(0)
    page.get_by_label("Zip").fill("1")
    expect(page.get_by_text("is too short")).to_have_text(["Zip is too short"])
    page.get_by_role("button", name="Go", exact=True).click(force=True)
    expect(page.get_by_text("is too short")).to_have_text(["Street is too short", "Zip is too short"])
    expect(page.get_by_label("Street")).to_be_focused()
    assert contexts(agent) == []


def test_a_lost_connection_shows_heals_and_loses_no_edit_or_click(agent, show):
    page, reply = show(*form())
    delay(page, 300, offline=True)
    page.get_by_label("Name").fill("Ada")
    page.get_by_role("button", name="Send it").click()
    page.get_by_label("Name").fill("Ada King")
    expect(page.get_by_text("Connection lost")).to_be_visible()
    reply.send(data("/tick", "Tick 1"))
    reply.finish()
    delay(page, 300)
    for text in ("Echo: Ada King", "Tick 1"):
        expect(page.get_by_text(text)).to_be_visible()
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    agent.wait_for("action")
    assert contexts(agent) == [{"who": "Ada"}]


def test_a_post_whose_answer_is_lost_is_repeated_but_acts_once(agent, show):
    page, _ = show(*form(), keep_open=False)
    page.route("**/send*", lambda route: (route.fetch(), route.abort()), times=2)
    page.get_by_role("button", name="Send it").click()
    say(page, "after")
    expect(page.get_by_text("after", exact=True)).to_be_visible()
    eventually(lambda: agent.heard[-1]["parts"][0].get("text") == "after")
    assert contexts(agent) == [{"who": ""}]


def test_a_reload_straight_after_typing_keeps_the_text(show):
    page, _ = show(*form(), keep_open=False)
    page.get_by_label("Message").fill("not sent yet")
    page.get_by_label("Name").fill("Ada")
    page.reload()
    expect(page.get_by_label("Name")).to_have_value("Ada")
    expect(page.get_by_label("Message")).to_have_value("not sent yet")


def test_what_is_typed_before_the_script_has_loaded_counts(show):
    page, _ = show(*form())
    held = []
    page.route("**/page.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    page.get_by_label("Name").fill("Early")
    held[0].continue_()
    expect(page.get_by_text("Echo: Early")).to_be_visible()


def test_eight_tabs_all_work(show):
    page, reply = show(*form())
    tabs = [page, *(page.context.new_page() for _ in range(7))]
    for tab in tabs[1:]:
        tab.goto(page.url)
    for number, tab in enumerate(tabs):
        tab.get_by_label("Name").fill(f"tab {number}")
        expect(tab.get_by_text(f"Echo: tab {number}")).to_be_visible()
    reply.send(data("/tick", "Tick 1"))
    for tab in tabs:
        expect(tab.get_by_text("Tick 1")).to_be_visible()
        expect(tab.get_by_label("Name")).to_have_value("tab 7")


def test_a_page_polls_when_its_stream_is_held_back(agent, gateway, browser):
    agent.reply(*form())
    with browser.new_context() as context:
        held = []
        context.route(lambda url: "/events" in url and "&once" not in url, lambda route: held.append(route))
        page = context.new_page()
        page.goto(gateway())
        say(page, "hello")
        expect(page.get_by_text("Tick 0")).to_be_visible()
        assert held
        context.unroute_all(behavior="ignoreErrors")


def test_an_obscured_value_reaches_the_agent_and_nothing_else(agent, show, caplog):
    caplog.set_level(logging.DEBUG, logger="a2ui_gateway")
    obscured = node("name", "TextField", label="Name", variant="obscured", value=bind("/name"))
    page, reply = show(*form(), components(obscured))
    page.evaluate("""new MutationObserver(() => window.everShown += document.body.outerHTML)
        .observe(document, {subtree: true, childList: true, attributes: true, characterData: true})""")
    page.get_by_label("Name").press_sequentially("hunter2", delay=45)
    expect(page.get_by_text("Echo: •")).to_be_visible()
    reply.finish()
    page.get_by_role("button", name="Send it").click()
    agent.wait_for("action")
    assert contexts(agent) == [{"who": "hunter2"}]
    assert page.get_by_label("Name").input_value() == "hunter2"
    assert "hunt" not in page.evaluate("everShown") + page.request.get(page.url).text() + caplog.text


def test_inputs_that_nobody_touched_are_not_written_back(agent, show):
    model = {"when": "2027-01-09T10:30:15+09:00", "level": 0.123, "name": ""}
    page, _ = show(
        *surface(
            node("root", "Column", children=["when", "level", "name", "go"]),
            node("when", "DateTimeInput", value=bind("/when"), enableDate=True, enableTime=True),
            node("level", "Slider", value=bind("/level"), max=1),
            node("name", "TextField", label="Name", value=bind("/name")),
            *button("go", "Go", all=bind("/")),
            model=model,
        ),
        keep_open=False,
    )
    page.get_by_label("Name").fill("Ada")
    page.get_by_role("button", name="Go", exact=True).click()
    agent.wait_for("action")
    assert contexts(agent) == [{"all": model | {"name": "Ada"}}]
