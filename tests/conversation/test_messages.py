"""What goes to the agent: actions, data models, and v1.0's calls in both directions."""

import json

import pytest

from a2ui_gateway import Limits
from a2ui_gateway.testing import Visitor
from streams import bind, button, call, form, node, surface, v1_0


@pytest.mark.parametrize("dialect", "ABCD")
def test_an_action_is_answered_in_the_agents_own_dialect(agent, dialect):
    go, label = button("go", "Go", checks=[{"condition": bind("/ok")}], who=bind("/who"))
    go["action"]["event"]["userMessage"] = call("formatString", value="Go, says ${/who}")
    top = node("root", "Card", child="go")
    sent = v1_0(surface(top, go, label, model={"who": "Ada", "ok": True}, sendDataModel=True), dialect)
    agent.reply(*sent)
    with Visitor(agent.url) as visitor:
        visitor.say("hello")
        visitor.click("Go")
        assert (visitor.text, visitor.problems) == ("hello\nGo\nGo, says Ada", [])
    [data] = [part["data"] for part in agent.heard[1]["parts"] if "data" in part]
    assert data["version"] == sent[0]["version"]
    assert (data["action"]["context"], data["action"]["userMessage"]) == ({"who": "Ada"}, "Go, says Ada")
    assert agent.heard[1]["metadata"]["a2uiRendererDataModel"]["surfaces"]["main"]["who"] == "Ada"


def test_only_a_surface_that_asks_has_its_data_sent(agent):
    agent.reply(*form(), *surface(node("root", "Divider"), model={"n": 1}, id="asks", sendDataModel=True))
    with Visitor(agent.url) as visitor:
        visitor.say("hello")
        visitor.say("again")
    assert agent.heard[1]["metadata"]["a2uiClientDataModel"]["surfaces"] == {"asks": {"n": 1}}


def test_a_context_value_that_fails_is_null_and_reported(agent):
    go = button("go", "Go", lost=call("noSuchFunction"), kept="here")
    agent.reply(*surface(node("root", "Card", child="go"), *go))
    with Visitor(agent.url) as visitor:
        visitor.say("hello")
        visitor.click("Go")
    assert agent.received("action")[0]["context"] == {"lost": None, "kept": "here"}
    assert "unknown function noSuchFunction" in agent.received("error")[0]["message"]


def stock():
    asks = call("formatNumber", value=call("stock", sku=bind("/sku")))
    fields = [node("sku", "TextField", label="SKU", value=bind("/sku")), node("n", "Text", text=asks)]
    return v1_0(surface(node("root", "Column", children=["sku", "n"]), *fields, model={"sku": "abc"}))


def test_a_function_that_the_gateway_lacks_is_asked_of_the_agent_once(agent):
    def answer(message):
        asked = message["parts"][0]["data"]["callAgentFunction"]
        value = 1000 * len(asked["callFunction"]["args"]["sku"])
        body = {"functionCallId": asked["functionCallId"], "value": value}
        return [{"version": "1.0", "agentFunctionResponse": body}]

    agent.reply(*stock())
    agent.otherwise = answer
    with Visitor(agent.url) as visitor:
        visitor.say("hello")
        visitor.see("3,000")
        for sku, shown in (("abcde", "5,000"), ("abc", "3,000")):
            visitor.fill("SKU", sku)
            visitor.see(shown)
    assert len(agent.received("callAgentFunction")) == 2


def test_a_call_that_is_never_answered_ends(agent, caplog):
    agent.reply(*stock())
    agent.reply(keep_open=True)
    with Visitor(agent.url, limits=Limits(call_seconds=0.3), timeout=20) as visitor:
        visitor.say("hello")
        visitor.fill("SKU", "abc")
        assert visitor.text == "hello\nSKU"
    assert "max-call-seconds" in caplog.text


@pytest.fixture
def tools(tmp_path):
    callers = {"add": "rendererOrAgent", "fail": "agentOnly", "own": "rendererOnly", "tap": "rendererOrAgent"}
    functions = {name: {"allowedCallers": who} for name, who in callers.items()}
    functions["tap"]["requiresUserActivation"] = True
    catalog = {"catalogId": "tools", "protocolVersion": "1.0", "functions": functions}
    (tmp_path / "catalog.json").write_text(json.dumps(catalog))
    code = "def add(a, b): return a + b\ndef fail(): return 1 / 0\ndef own(): return 1\ndef tap(): return 1\n"
    (tmp_path / "functions.py").write_text(code)
    return tmp_path


def asking(name, **args):
    body = {"functionCallId": "id", "callFunction": {"@call": name, "catalogId": "tools", "args": args}}
    return {"version": "1.0", "callRendererFunction": body}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (asking("add", a=1, b=2), 3),
        (asking("fail"), "EXECUTION_ERROR"),
        (asking("own"), "INVALID_FUNCTION_CALL"),
        (asking("tap"), "INVALID_FUNCTION_CALL"),
        (asking("add", a=1, b={"@call": "own"}), "INVALID_FUNCTION_CALL"),
        (asking("openUrl", url="https://example.com"), "INVALID_FUNCTION_CALL"),
    ],
)
def test_the_agent_may_call_only_what_a_catalog_opens_to_it(agent, tools, message, expected):
    agent.reply("One moment.", message)
    with Visitor(agent.url, catalog_dirs=[tools]) as visitor:
        visitor.say("hello")
        [answer] = agent.wait_for("rendererFunctionResponse")
    assert (answer["functionCallId"], answer.get("value") or answer["error"]["code"]) == ("id", expected)


def test_calls_cannot_loop(agent):
    agent.otherwise = lambda _: [asking("anything")]
    with Visitor(agent.url) as visitor:
        visitor.say("hello")
        agent.wait_for("rendererFunctionResponse", 50)
        visitor.see("hello")
    assert len(agent.heard) == 51
