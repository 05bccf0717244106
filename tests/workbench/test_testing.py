"""a2ui_gateway.testing, as an agent's author uses it."""

import re
from pathlib import Path

import pytest

from a2ui_gateway.demo.agent import create_agent
from a2ui_gateway.testing import Visitor
from streams import bind, button, call, node, surface

MANUAL = (Path(__file__).parents[2] / "docs/workbench.md").read_text()


def test_the_manuals_example():
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    [test] = [each for name, each in names.items() if name.startswith("test_")]
    assert test() is None


def test_every_input_and_a_refused_click(agent):
    options = [{"label": word.title(), "value": word} for word in ("red", "green")]
    agreed = [{"condition": bind("/agreed"), "message": "Agree first"}]
    link = {"functionCall": call("openUrl", url="https://example.com/terms")}
    agent.reply(
        *surface(
            node("root", "Column", children=["agree", "colours", "size", "terms", "go"]),
            node("agree", "CheckBox", label="I agree", value=bind("/agreed")),
            node("colours", "ChoicePicker", label="Colours", options=options, value=bind("/colours")),
            node("size", "Slider", label="Size", max=10, value=bind("/size")),
            node("terms", "Button", child="words", action=link),
            node("words", "Text", text="Terms"),
            *button("go", "Go", checks=agreed, all=bind("/")),
        )
    )
    with Visitor(agent.url) as visitor:
        visitor.say("hello")
        visitor.click("Go")
        visitor.see("Agree first")
        visitor.check("I agree")
        visitor.choose("Colours", "Green")
        visitor.fill("Size", 7)
        visitor.click("Terms")
        visitor.click("Go")
        expected = {"agreed": True, "colours": ["green"], "size": 7}
        assert [each["context"]["all"] for each in visitor.actions] == [expected] == [visitor.data()]
        assert (visitor.value("Colours"), visitor.opened) == (["Green"], ["https://example.com/terms"])


def test_what_a_person_could_not_do_fails_and_says_what_is_there():
    with Visitor(create_agent(pace=0)) as visitor:
        visitor.say("Find me a restaurant")
        with pytest.raises(AssertionError, match=r"(?s)Did you mean 'Book a table'.*Paper Crane"):
            visitor.click("Book table")
        with pytest.raises(AssertionError, match="more than one"):
            visitor.click("Book a table")
        with pytest.raises(AssertionError, match="does not show 'Sushi'"):
            visitor.see("Sushi")
