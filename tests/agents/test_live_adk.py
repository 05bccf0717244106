"""Google ADK with scripted models, and the restaurant example."""

import pytest

from a2ui_gateway.agents.interface import Ui
from agents.talking import ACTION, LIVE, connected, say, script

pytestmark = pytest.mark.anyio
executors = pytest.mark.parametrize("path", ["/plain", "/converted", "/new"])


@pytest.fixture(scope="module")
def url():
    with script(LIVE / "adk.py") as url:
        yield url


def outline(heard):
    """Prose as it is; of A2UI, the root's text."""
    return [
        each if isinstance(each, str) else each.get("updateComponents", {"components": [{}]})["components"][0]
        for each in heard.shown
    ]


def root(text):
    return {"id": "root", "component": "Text", "text": text}


@executors
async def test_deltas_join_the_ui_comes_once_and_the_rest_stays_hidden(url, path):
    async with connected(url + path) as agent:
        heard = await say(agent, "hello")
    assert outline(heard) == ["Here it is.", {}, root("lead"), "Anything else?"]
    assert [event.author for event in heard.of(Ui)] == ["", ""]
    assert heard.outcome == "completed"


@executors
async def test_a_sub_agent_is_named(url, path):
    async with connected(url + path) as agent:
        heard = await say(agent, "delegate")
    assert outline(heard) == ["Here it is.", {}, root("specialist"), "Anything else?"]
    assert [event.author for event in heard.of(Ui)] == ["specialist", "specialist"]


async def test_the_restaurant_example_validates_and_mends_its_screens(url):
    error = {"code": "VALIDATION_FAILED", "surfaceId": "s", "path": "/components/0", "message": "No child."}
    async with connected(url + "/example") as agent:
        assert (await agent.card()).examples[0] == "Find me an Italian restaurant"
        found = await say(agent, "Something Italian")
        mended = await say(agent, ui=[{"version": "v0.9", "error": error}], checkpoint=found.checkpoint)
        clicked = await say(agent, ui=[ACTION], checkpoint=mended.checkpoint)
    assert outline(found) == [{}, root("Forno Nove")]
    assert not any(event.author for event in found.of(Ui))
    assert "s /components/0: No child." in outline(mended)[1]["text"]
    assert '"name": "go"' in outline(clicked)[1]["text"]
