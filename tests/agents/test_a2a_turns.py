"""Finding a hand-written A2A agent, what it is sent, and what its failures become."""

import asyncio
import random
import resource
import subprocess
import sys

import pytest
from starlette.responses import HTMLResponse, JSONResponse, Response

from a2ui_gateway.agents.a2a.turn import Position, Turn
from a2ui_gateway.agents.a2a.wire import read_event
from a2ui_gateway.agents.connect import connect
from a2ui_gateway.agents.interface import Card, TransportError
from a2ui_gateway.agents.options import AgentOptions
from agents.talking import (
    ACTION,
    Handwritten,
    Heard,
    artifact,
    connected,
    event,
    message,
    refusal,
    request,
    result,
    say,
    status,
    stream,
    streaming,
    task,
    ui,
)
from servers import free_port

pytestmark = pytest.mark.anyio
OK = result(message("ok"))
CARD = "/.well-known/agent-card.json"


def breaking(*results):
    async def events():
        for each in results:
            yield event(each)
        await asyncio.sleep(0.3)
        raise ConnectionError

    return lambda request: streaming(events())


@pytest.mark.parametrize(
    "url",
    ["", "localhost:1", "ftp://a", "http://", "http://a:99999", "http://a:x", "http://a b", "agui+ws://a"],
)
def test_a_bad_url(url):
    with pytest.raises(ValueError, match="The agent's URL"):
        connect(url, AgentOptions())


def test_connecting_does_not_load_the_http_library():
    code = (
        "import sys; from a2ui_gateway.agents.connect import SCHEMES, AgentOptions, connect;"
        "[connect(f'{scheme}://localhost', AgentOptions()) for scheme in SCHEMES];"
        "print('aiohttp' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("typed", "card_at", "claimed", "endpoint"),
    [
        ("", CARD, "http://0.0.0.0:10002/rpc", "/rpc"),
        ("/", "/.well-known/agent.json", "http://[::]:1", "/"),
        ("/a2a/jsonrpc", CARD, "http://localhost:1/a2a/jsonrpc", "/a2a/jsonrpc"),
        ("/one/", "/one" + CARD, "https://public.invalid/one/rpc", "/one/rpc"),
        ("/one", "/one" + CARD, "http://localhost:1/rpc", "/one/rpc"),
        ("/cards/one.json", "/cards/one.json", "http://localhost:1/rpc", "/rpc"),
        ("/one" + CARD, "/one" + CARD, "http://localhost:1/", "/one/"),
        ("/engine/a2a", "/engine/a2a/v1/card", "/engine/a2a", "/engine/a2a"),
        ("", CARD, "//elsewhere.invalid/rpc", "//elsewhere.invalid/rpc"),
    ],
)
async def test_the_card_gives_only_a_path(typed, card_at, claimed, endpoint):
    server = Handwritten(OK, url=claimed)
    server.pages = {card_at: server.pages[CARD]}
    async with server.connected(typed + "?code=1") as agent:
        assert (await say(agent, "hi")).texts == ["ok"]
    assert (server.requests[-1].scope["path"], server.requests[-1].url.query) == (endpoint, "code=1")


async def test_the_gateway_starts_before_its_agent():
    port = free_port()
    server = Handwritten(OK, description=None, skills=[3, {"examples": ["One", 2, "One"]}])
    async with connected(f"http://127.0.0.1:{port}") as agent:
        with pytest.raises(TransportError) as raised:
            await agent.card()
        with server.serving(port):
            assert set(await asyncio.gather(agent.card(), agent.card())) == {
                Card("Handwritten", "", ("One",))
            }
    assert (raised.value.failure, len(server.requests)) == ("unreachable", 1)


async def test_a_card_with_grpc_alone():
    async with Handwritten(OK, preferredTransport="GRPC").connected() as agent:
        with pytest.raises(TransportError, match="neither JSON-RPC"):
            await agent.card()


@pytest.mark.parametrize("accepts", [True, False])
async def test_what_is_sent(accepts):
    extensions = [{"uri": "x", "params": {"acceptsInlineCatalogs": accepts}}]
    server = Handwritten(OK, capabilities={"extensions": extensions})
    async with server.connected(catalog_ids=["mine"], inline_catalogs=[{"catalogId": "mine"}]) as agent:
        await say(agent, "hi", ui=[ACTION], metadata={"a2uiClientDataModel": {"a": 1}})
    [sent], label = server.messages, "application/json+a2ui"
    assert server.methods == ["message/send"]
    assert sent["parts"] == [
        {"kind": "data", "data": ACTION, "metadata": {"mimeType": label}, "mimeType": label},
        {"kind": "text", "text": "hi"},
    ]
    offer = sent["metadata"]["a2uiClientCapabilities"]
    assert ("mine" in offer["supportedCatalogIds"], "inlineCatalogs" in offer) == (True, accepts)
    assert sent["metadata"]["a2uiClientDataModel"] == {"a": 1}
    headers = server.requests[-1].headers
    assert headers["a2a-extensions"] == headers["x-a2a-extensions"] == ", ".join(sent["extensions"])


async def test_only_a_waiting_task_is_joined_and_not_by_a_concurrent_turn():
    server = Handwritten(result(task("input-required")), result(task()))
    async with server.connected() as agent:
        waiting = await say(agent, "1")
        await say(agent, "2", checkpoint=waiting.checkpoint, concurrent=True)
        finished = await say(agent, "3", checkpoint=waiting.checkpoint)
        await say(agent, "4", checkpoint=finished.checkpoint)
    ids = [(each.get("contextId"), each.get("taskId")) for each in server.messages]
    assert ids == [(None, None), ("x", None), ("x", "t"), ("x", None)]


async def test_a_card_that_wrongly_promises_streams():
    server = Handwritten(refusal(-32601), OK)
    async with server.connected() as agent:
        assert [(await say(agent, "hi")).texts for _ in range(2)] == [["ok"], ["ok"]]
    assert server.methods == ["message/stream", "message/send", "message/send"]


async def test_a_blocking_send_that_returns_early_is_followed():
    first, second = message(ui("a")), message(ui("b"))
    answers = [task("submitted"), task("working", history=[first]), task(history=[first, second])]
    server = Handwritten(*map(result, answers), capabilities={})
    async with server.connected() as agent:
        assert (await say(agent, "hi")).values == ["a", "b"]
    assert server.methods == ["message/send", "tasks/get", "tasks/get"]


async def test_chunks_in_both_the_task_and_a_new_subscription_count_once():
    stored = result(task("working", artifacts=[artifact("One", " two")["artifact"]]))
    rest = stream(artifact(" two", append=True), artifact(" three", append=True), status(state="completed"))
    async with Handwritten(breaking(artifact("One")), stored, rest, stored).connected() as agent:
        assert (await say(agent, "hi")).texts == ["One two three"]


@pytest.mark.parametrize("seed", range(10))
async def test_resuming_at_any_point_gives_the_same_page(seed):
    rng = random.Random(seed)
    text = f'Intro here. <a2ui-json>[{{"deleteSurface": {{"surfaceId": "{seed}"}}}}]</a2ui-json> and more'
    items = [text[n : n + 9] for n in range(0, len(text), 9)] + [ui(rng.choice("ab")) for _ in range(5)]
    updates = [status(item) for item in items]
    history = [each["status"]["message"] for each in updates]
    whole, begun = stream(*updates, status(state="completed")), updates[: rng.randrange(1, len(updates))]
    heard = Heard()
    async with Handwritten(whole, breaking(*begun), result(task(history=history))).connected() as agent:
        expected = await say(agent, "hi")
        batches = agent.send(request("hi"))
        heard.add(await anext(batches))
        await batches.aclose()
        await heard.rest(agent.resume(heard.checkpoint, None))
        with pytest.raises(TransportError, match="no task"):
            await anext(agent.resume(heard.checkpoint, None))
    assert heard.shown == expected.shown


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (Response(status_code=401), "unauthorized"),
        (Response(status_code=500), "refused"),
        (Response(status_code=503), "unreachable"),
        (refusal(-32603), "refused"),
        (refusal([]), "refused"),
        (HTMLResponse("<p>Sign in"), "nonsense"),
        (Response("{", media_type="application/json"), "nonsense"),
        (JSONResponse([]), "nonsense"),
        (result({"status": 3}), "nonsense"),
        (stream(), "nonsense"),
        (breaking(), "interrupted"),
        (stream(status("a"), b'data: {"error": {"code": -32602}}\n\n'), "interrupted"),
    ],
)
async def test_a_failure_never_sends_the_message_again(answer, failure):
    server = Handwritten(answer)
    async with server.connected() as agent:
        with pytest.raises(TransportError) as raised:
            await say(agent, "hi")
    assert (raised.value.failure, len(server.calls)) == (failure, 1)


async def test_a_task_still_waiting_from_the_last_turn_is_not_the_answer():
    ours = message("go", role="user", messageId="ours")
    before, after = task("input-required", history=[ours]), task(history=[ours, message("Booked")])
    server = Handwritten(breaking(), result(before), refusal(-32001), result(before), result(after))
    async with server.connected() as agent:
        heard = await say(agent, "go", id="ours", checkpoint={"task": "t", "waiting": True})
    assert (heard.shown, heard.outcome, len(server.messages)) == (["Booked"], "completed", 1)


async def test_a_broken_stream_whose_task_is_gone():
    server = Handwritten(breaking(status("a")), refusal(-32001))
    async with server.connected() as agent:
        with pytest.raises(TransportError) as raised:
            await say(agent, "hi")
    assert (raised.value.failure, server.methods) == ("interrupted", ["message/stream", "tasks/get"])


async def test_a_stream_left_open(impatient):
    async def events(state):
        yield event(status("a", state=state))
        await asyncio.Event().wait()

    server = Handwritten(lambda _: streaming(events("completed")), lambda _: streaming(events("working")))
    async with server.connected(timeout=2) as agent:
        assert (await say(agent, "hi")).outcome == "completed"
        with pytest.raises(TransportError) as raised:
            await say(agent, "hi")
    assert raised.value.failure == "timeout"


async def test_a_thousand_turns_are_open_at_once():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    everyone = asyncio.Barrier(1000)

    async def events():
        await everyone.wait()
        yield event(message("ok"))

    async with Handwritten(lambda _: streaming(events())).connected() as agent:
        turns = await asyncio.gather(*(say(agent, "hi") for _ in range(1000)))
    assert [turn.texts for turn in turns] == [["ok"]] * 1000


async def test_a_message_in_a_subscriptions_task_and_again_in_its_stream_comes_once():
    def status(id):
        said = {"messageId": id, "role": "ROLE_AGENT", "parts": [{"text": f"{id} "}]}
        return {"state": "TASK_STATE_WORKING", "message": said}

    turn, events = Turn(Position(task="t", open=True), "", 1000, resumed=True), []
    turn.subscribing = True
    updates = [{"statusUpdate": {"taskId": "t", "status": status(id)}} for id in ("one", "two")]
    for each in [{"task": {"id": "t", "status": status("one")}}, *updates]:
        events += turn.take(read_event({"result": each}))
    assert [text.split() for text in Heard(events + turn.finish()).texts] == [["one", "two"]]
