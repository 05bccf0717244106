"""An agent on the AG-UI package."""

import pytest

from a2ui_gateway.agents.interface import File, TransportError, Ui
from agents.talking import ACTION, LIVE, connected, say, script

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def url():
    with script(LIVE / "agui.py") as url:
        yield "agui+" + url


async def test_without_the_middleware_the_render_tool_draws_and_a_click_is_a_tool_call(url):
    async with connected(url) as agent:
        drawn = await say(agent, "render")
        history = [("user", "render"), ("agent", "Here it is")]
        [run] = (await say(agent, ui=[ACTION], checkpoint=drawn.checkpoint, history=history)).values
    text, *messages = drawn.shown
    assert text == "Here it is"
    assert [list(each)[1] for each in messages] == ["createSurface", "updateComponents", "updateDataModel"]
    assert drawn.values == [{"v": "a"}]
    assert run["forwardedProps"]["a2uiAction"] == {"userAction": ACTION["action"]}
    roles = [each["role"] for each in run["messages"]]
    assert roles == ["user", "assistant", "assistant", "tool", "assistant", "tool"]
    assert run["messages"][3]["toolCallId"] == "c"
    assert run["messages"][4]["toolCalls"][0]["function"]["name"] == "log_a2ui_event"


async def test_with_activities_only_changes_pass_and_a_click_is_told_once(url):
    async with connected(url) as agent:
        drawn = await say(agent, "activity")
        [run] = (await say(agent, ui=[ACTION], checkpoint=drawn.checkpoint)).values
    assert (drawn.values, len(drawn.shown)) == (["a", "b", "a", "c"], 5)
    assert run["messages"] == []
    assert run["forwardedProps"]["a2uiAction"] == {"userAction": ACTION["action"]}


async def test_a_tool_result_of_a_sub_agent(url):
    async with connected(url) as agent:
        heard = await say(agent, "result")
    assert [event.author for event in heard.of(Ui)] == ["Specialist", "Specialist"]


async def test_an_interrupt_is_answered_by_the_next_turn(url):
    async with connected(url) as agent:
        asked = await say(agent, "ask")
        files = [File("a.png", "image/png", data=b"png")]
        [run] = (await say(agent, "yes", checkpoint=asked.checkpoint, files=files)).values
    assert (asked.shown, asked.outcome) == (["Sure?"], "input-required")
    assert run["resume"] == [{"interruptId": "i", "status": "resolved", "payload": "yes"}]
    assert run["messages"][0]["content"][1]["source"]["value"] == "cG5n"


async def test_a_failed_run_and_a_cut_one(url, caplog):
    async with connected(url) as agent:
        failed = await say(agent, "fail")
        with pytest.raises(TransportError) as raised:
            await say(agent, "stop")
    assert (failed.shown, failed.outcome, raised.value.failure) == ([], "failed", "interrupted")
    assert "a private reason" in caplog.text
