"""The plain convention over HTTP and a WebSocket, and the FastAPI example."""

import json
from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response
from starlette.routing import WebSocketRoute

from a2ui_gateway.agents.credentials import Credentials
from a2ui_gateway.agents.framing import too_large
from a2ui_gateway.agents.interface import File, TransportError, Unreadable
from a2ui_gateway.protocol.limits import Limits
from agents.talking import ACTION, Handwritten, connected, say, script, ui
from servers import serving

pytestmark = pytest.mark.anyio
A, B = json.dumps(ui("a")), json.dumps(ui("b"))
ITEMS = ['"Hel"', '{"text": "lo"}', A, f"[{B}]"]


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("application/json", f'["Hello", {A}, {B}]'),
        ("application/json", f'{{"text": "Hello", "messages": [{A}, {B}]}}'),
        ("application/x-ndjson", "\ufeff" + "\r\n\r\n".join(ITEMS)),
        ("application/json", "\n".join(ITEMS)),
        ("text/event-stream", "".join(f"data: {item}\n\n" for item in [*ITEMS, "[DONE]"])),
        ("text/event-stream", "".join(f"data: {item}\n\n" for item in ["Hel", "lo", A, B])),
        ("text/plain", f"Hello\n---a2ui_JSON---\n[{A}, {B}]"),
    ],
    ids=range(7),
)
async def test_each_kind_of_answer(media_type, body):
    async with Handwritten(Response(body, media_type=media_type)).connected(scheme="plain+") as agent:
        heard = await say(agent, "hi")
    assert (heard.shown, heard.outcome) == (["Hello", ui("a"), ui("b")], "completed")


async def test_what_is_sent():
    server = Handwritten(Response(status_code=204))
    async with server.connected(scheme="plain+") as agent:
        files = [File("a", "text/plain", data=b"abc")]
        assert (
            await say(agent, "hi", id="1", ui=[ACTION], files=files, history=[("agent", "x")])
        ).shown == []
    [body] = server.calls
    assert "a2uiClientCapabilities" in body.pop("metadata")
    assert body == {
        "id": "1",
        "conversation": "c",
        "text": "hi",
        "a2ui": [ACTION],
        "files": [{"name": "a", "mediaType": "text/plain", "data": "YWJj"}],
        "history": [{"role": "agent", "text": "x"}],
    }


async def test_a_broken_line_is_reported():
    answer = Response(f"{A[:-1]}\n{B}", media_type="application/jsonl")
    async with Handwritten(answer).connected(scheme="plain+") as agent:
        assert [type(each) for each in (await say(agent, "hi")).shown] == [Unreadable, dict]


@pytest.mark.parametrize("scheme", ["plain+", "agui+"])
@pytest.mark.parametrize(
    ("answer", "failure"), [(HTMLResponse("<p>"), "nonsense"), (Response(status_code=403), "unauthorized")]
)
async def test_failures(scheme, answer, failure):
    async with Handwritten(answer).connected(scheme=scheme) as agent:
        with pytest.raises(TransportError) as raised:
            await say(agent, "hi")
    assert raised.value.failure == failure


async def talk(socket):
    if socket.headers.get("authorization") != "Bearer key":
        return await socket.close()
    await socket.accept()
    ending = (await socket.receive_json())["text"]
    for item in ITEMS:
        await socket.send_text(item)
    if ending.isdigit():
        return await socket.close(int(ending))
    if ending != "silence":
        await socket.send_text('{"done": true}' if ending == "done" else "x" * 2000)
    return await socket.receive()


async def test_a_websocket():
    options = {"credentials": Credentials(token="key"), "limits": Limits(message_size=1000), "timeout": 2}
    with serving(Starlette(routes=[WebSocketRoute("/", talk)])) as url:
        url = url.replace("http", "ws")
        async with connected(url, **options) as agent, connected(url) as stranger:
            for ending in ("1000", "done"):
                assert (await say(agent, ending)).shown == ["Hello", ui("a"), ui("b")]
            assert (await say(agent, "large")).shown[-1] == too_large(1000)
            cases = [
                (agent, "1011", "interrupted"),
                (agent, "silence", "timeout"),
                (stranger, "", "unauthorized"),
            ]
            for who, ending, failure in cases:
                with pytest.raises(TransportError) as raised:
                    await say(who, ending)
                assert raised.value.failure == failure


async def test_the_fastapi_example():
    with script(Path(__file__).parents[2] / "examples" / "fastapi_agent.py") as url:
        async with connected("plain+" + url) as agent:
            question, _, form = (await say(agent, "hi")).shown
            event = form["updateComponents"]["components"][2]["action"]["event"]
            click = {"version": "v0.9", "action": {"name": event["name"], "context": {"name": "Ada"}}}
            assert (question, (await say(agent, ui=[click])).shown) == ("Who are you?", ["Hello, Ada!"])
