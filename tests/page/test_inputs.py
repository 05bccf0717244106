"""Every component that takes input, used the same way with and without JavaScript."""

from contextlib import nullcontext

import pytest
from playwright.sync_api import expect

from browsing import say
from servers import eventually
from streams import bind, button, call, data, form, node, surface

OPTIONS = [{"label": name.title(), "value": name} for name in ("red", "green", "blue")]


@pytest.fixture(params=[True, False], ids=["script", "plain"])
def script(request):
    return request.param


@pytest.fixture
def show(agent, gateway, visit, script):
    def open_page(*nodes, model=None):
        top = [each["id"] for each in nodes if not each["id"].startswith("_") and "-" not in each["id"]]
        root = node("root", "Column", children=[*top, "go"])
        agent.reply(*surface(root, *nodes, *button("go", "Go", all=bind("/")), model=model))
        page = visit(gateway(), java_script_enabled=script)
        say(page, "hello")
        expect(page.get_by_role("button", name="Go", exact=True)).to_be_visible()
        return page

    return open_page


def submit(page, agent):
    """A plain form loads a new page, which must be there before the test goes on."""
    before = len(agent.received("action"))
    with nullcontext() if page.locator("[data-live]").count() else page.expect_navigation():
        page.get_by_role("button", name="Go", exact=True).click()
    return agent.wait_for("action", before + 1)[-1]["context"]["all"]


def test_each_input_writes_its_own_type(agent, show):
    def field(name, component="TextField", **props):
        return node(name, component, label=name, value=bind(f"/{name}"), **props)

    page = show(
        field("short"),
        field("long", variant="longText"),
        field("count", variant="number"),
        field("pin", variant="obscured"),
        field("tick", "CheckBox"),
        field("untick", "CheckBox"),
        field("one", "ChoicePicker", options=OPTIONS),
        field("many", "ChoicePicker", options=OPTIONS, variant="multipleSelection"),
        field("level", "Slider", min=1, max=9),
        field("day", "DateTimeInput", enableDate=True),
        field("hour", "DateTimeInput", enableTime=True),
        field("moment", "DateTimeInput", enableDate=True, enableTime=True),
        model={"untick": True, "many": ["red"], "one": ["red"]},
    )
    typed = {
        "short": " a b ",
        "long": "\none\ntwo",
        "count": "007",
        "pin": "0042",
        "day": "2027-01-09",
        "hour": "09:05",
    }
    for name, text in (typed | {"level": "7", "moment": "2027-03-04T05:06"}).items():
        page.get_by_label(name, exact=True).fill(text)
    page.get_by_label("tick", exact=True).check()
    page.get_by_label("untick").uncheck()
    page.get_by_role("radio", name="Blue").check()
    page.get_by_role("checkbox", name="Red").uncheck()
    chosen = {"tick": True, "untick": False, "one": ["blue"], "many": [], "level": 7}
    expected = typed | chosen | {"moment": "2027-03-04T05:06:00"}
    assert submit(page, agent) == expected

    page.reload()
    expect(page.get_by_label("long")).to_have_value(typed["long"])
    assert submit(page, agent) == expected


def test_values_that_an_input_cannot_hold_stay_as_they_are(agent, show):
    model = {
        "when": "2027-01-09T10:30:15+09:00",
        "level": 250.5,
        "lines": "a\nb",
        "count": 3,
        "pick": ["gone"],
        "on": "yes",
    }
    page = show(
        node("when", "DateTimeInput", value=bind("/when"), enableDate=True, enableTime=True),
        node("level", "Slider", value=bind("/level"), max=10, steps=3),
        node("unset", "Slider", value=bind("/unset"), min=0.5, max=1),
        node("lines", "TextField", label="Lines", value=bind("/lines")),
        node("count", "TextField", label="Count", value=bind("/count"), variant="number"),
        node("pick", "ChoicePicker", value=bind("/pick"), options=OPTIONS),
        node("on", "CheckBox", label="On", value=bind("/on")),
        model=model,
    )
    assert submit(page, agent) == model


def test_tabs_switch_and_keep_what_was_typed(agent, show):
    page = show(
        node("tabs", "Tabs", tabs=[{"title": "One", "child": "_name"}, {"title": "Two", "child": "_two"}]),
        node("_name", "TextField", label="Name", value=bind("/name")),
        node("_two", "Text", text="Second panel"),
    )
    page.get_by_label("Name").fill("Ada")
    page.get_by_role("tab", name="Two").click()
    expect(page.get_by_text("Second panel")).to_be_visible()
    expect(page.get_by_label("Name")).to_be_hidden()
    assert submit(page, agent) == {"name": "Ada"}
    address, page = page.url, page.context.new_page()
    page.goto(address)
    expect(page.get_by_role("tab", name="Two")).to_have_attribute("aria-selected", "true")


@pytest.mark.parametrize(
    "trigger", [button("_open", "More"), [node("_open", "Text", text="More")]], ids=["Button", "Text"]
)
def test_a_modal_opens_and_closes(agent, show, trigger):
    page = show(
        node("modal", "Modal", trigger="_open", content="_name"),
        node("_name", "TextField", label="Name", value=bind("/name")),
        *trigger,
    )
    page.get_by_role("button", name="More").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Ada")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("button", name="Go", exact=True).click()
    names = ["_open", "go"] if len(trigger) > 1 else ["go"]
    assert [action["name"] for action in agent.wait_for("action", len(names))] == names
    assert agent.received("action")[-1]["context"] == {"all": {"name": "Ada"}}


def test_a_filter_hides_options_but_keeps_them_chosen(agent, show, script):
    picker = {"options": OPTIONS, "variant": "multipleSelection", "filterable": True}
    page = show(node("pick", "ChoicePicker", value=bind("/pick"), **picker), model={"pick": ["red"]})
    page.get_by_label("Filter options").fill("BL")
    page.get_by_label("Filter options").press("Enter")
    expect(page.get_by_text("Green")).to_be_hidden()
    page.get_by_label("Blue").check()
    assert submit(page, agent) == {"pick": ["red", "blue"]}


def test_too_many_choices_never_reach_the_agent_unannounced(agent, show, script):
    picker = {"options": OPTIONS, "variant": "multipleSelection", "maxAllowedSelections": 2}
    page = show(node("pick", "ChoicePicker", label="Colours", value=bind("/pick"), **picker))
    for name in ("Red", "Green", "Blue"):
        page.get_by_label(name).click()
    if not script:
        page.get_by_role("button", name="Go", exact=True).click()
        expect(page.locator("[aria-invalid]").first).to_be_focused()
        page.get_by_label("Blue").uncheck()
    assert submit(page, agent) == {"pick": ["red", "green"]}
    assert len(agent.received("action")) == 1


def test_a_value_that_breaks_its_pattern_is_not_sent(agent, show):
    page = show(node("zip", "TextField", label="Zip", value=bind("/zip"), validationRegexp=r"^\d{3}$"))
    page.get_by_label("Zip").fill("12x")
    page.get_by_role("button", name="Go", exact=True).click()
    expect(page.get_by_text("Check this value.")).to_be_visible()
    expect(page.get_by_label("Zip")).to_be_focused()
    page.get_by_label("Zip").fill("123")
    assert submit(page, agent) == {"zip": "123"}
    assert len(agent.received("action")) == 1


def test_enter_in_a_field_presses_none_of_the_agents_buttons(agent, show):
    page = show(*button("erase", "Erase all"), node("name", "TextField", label="Name", value=bind("/name")))
    page.get_by_label("Name").fill("Ada")
    with page.expect_response("**/send*"):
        page.get_by_label("Name").press("Enter")
    assert submit(page, agent) == {"name": "Ada"}
    assert [action["name"] for action in agent.received("action")] == ["go"]


def test_a_button_inside_a_button_works_and_so_does_its_holder(agent, show):
    outer = node("outer", "Button", child="_card", action={"event": {"name": "outer"}})
    inside = [node("_card", "Column", children=["_title", "_inner"]), node("_title", "Text", text="Title")]
    page = show(outer, *inside, *button("_inner", "Inner"))
    for count, words in enumerate(("Inner", "Title"), 1):
        page.get_by_text(words).click()
        agent.wait_for("action", count)
    assert [action["name"] for action in agent.received("action")] == ["_inner", "outer"]


def test_open_url_is_a_link(show):
    action = {"functionCall": call("openUrl", url="https://example.com/a?b=c")}
    page = show(node("link", "Button", child="_label", action=action), node("_label", "Text", text="Visit"))
    expect(page.get_by_role("link", name="Visit")).to_have_attribute("href", "https://example.com/a?b=c")


def test_without_script_a_slow_turn_refreshes_until_it_is_done(agent, gateway, visit):
    reply = agent.reply(*form(), keep_open=True)
    page = visit(gateway(), java_script_enabled=False)
    say(page, "hello")
    expect(page.get_by_text("Working…")).to_be_attached()
    reply.send(data("/tick", "Tick 1"))
    expect(page.get_by_text("Tick 1")).to_be_visible()
    reply.send("All done.")
    reply.finish()
    expect(page.get_by_text("All done.")).to_be_visible()
    expect(page.get_by_text("Working…")).to_have_count(0)
    assert "http-equiv" not in page.content()


def test_without_script_a_form_sent_twice_acts_once(agent, gateway, visit):
    agent.reply(*form())
    page = visit(gateway(), java_script_enabled=False)
    say(page, "hello")
    with page.expect_request("**/send*") as caught:
        page.get_by_role("button", name="Send it").click()
    assert page.request.fetch(caught.value, max_redirects=0).status == 303
    say(page, "after")
    eventually(lambda: agent.heard[-1]["parts"][0].get("text") == "after")
    assert len(agent.received("action")) == 1
