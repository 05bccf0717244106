"""Every recorded exchange with a real agent, played back over HTTP."""

import asyncio
import json
from pathlib import Path

import pytest
from starlette.responses import JSONResponse, Response, StreamingResponse

from a2ui_gateway.agents.a2a import follow
from a2ui_gateway.agents.interface import TransportError, Ui
from agents.talking import Handwritten, Heard, message, refusal, request, result, say, task

pytestmark = pytest.mark.anyio
WIRE = Path(__file__).parents[2] / "shared" / "wire"
NAMES = sorted(path.stem for path in WIRE.glob("*.json"))
CARDS = [name for name in NAMES if "-card" in name]
EXCHANGES = [name for name in NAMES if name not in CARDS and not name.startswith("agui")]

# What each kind of exchange must come to: how many A2UI messages, the prose, and the outcome or failure.
FORM, GREETING = (3, [], "input-required"), (2, [], "completed")
WHOLE, INACTIVE = (3, [], "completed"), (0, ["A2UI was not activated."], "completed")
REFUSED, RETRIED, CANCELLED = (0, [], "refused"), (0, ["sent again"], "completed"), None
EXPECTED = {
    "send-blocking": FORM,
    "send-both-headers": FORM,
    "send-unknown-fields": FORM,
    "send-no-extension": INACTIVE,
    "send-other-extension-header": INACTIVE,
    "sdk03-jsonrpc-send-message-extensions-only": FORM,
    "send-message-extensions-only": INACTIVE,
    "send-artifact": (3, ["Hello"], "completed"),
    "send-message-only": (3, ["hi"], "completed"),
    "send-action-followup": GREETING,
    "send-action-as-list": GREETING,
    "sdk03-jsonrpc-send-action-as-list": REFUSED,
    "send-action-part-mimetype": GREETING,
    "sdk03-rest-send-blocking": (0, ["polled"], "completed"),
    "stream-form": FORM,
    "stream-nonfinal-input-required": FORM,
    "stream-repeat": WHOLE,
    "stream-artifact": (3, ["Hello"], "completed"),
    "stream-message-only": (3, ["hi"], "completed"),
    "stream-action-followup": GREETING,
    "stream-action-context-only": GREETING,
    "stream-failed": (0, ["no luck"], "failed"),
    "stream-quiet": (0, [], "completed"),
    "stream-fidelity": (1, [], "completed"),
    "sdk03-jsonrpc-stream-fidelity": (2, [], "completed"),
    "stream-dropped": WHOLE,
    "sdk03-jsonrpc-action-before-input-required": GREETING,
    "action-before-input-required": (4, [], "completed"),
    "error-message-while-working": GREETING,
    "error-terminal-task-send": RETRIED,
    "error-terminal-task-stream": RETRIED,
    "error-unknown-task-send": RETRIED,
    "error-unknown-task-stream": RETRIED,
    "error-crash-send": REFUSED,
    "error-crash-early-stream": REFUSED,
    "sdk03-jsonrpc-error-crash-early-stream": (0, [], "interrupted"),
    "error-crash-midstream": (1, [], "interrupted"),
    "error-no-version-header": REFUSED,
    "error-0.3-method": REFUSED,
    "error-1.0-method": REFUSED,
    "get-task": FORM,
    "get-after-drop": WHOLE,
    "resubscribe-working": WHOLE,
    "sdk03-jsonrpc-resubscribe-working": (1, [], "completed"),
    "resubscribe-input-required": FORM,
    "sdk03-jsonrpc-resubscribe-input-required": FORM,
    "error-resubscribe-terminal": WHOLE,
    "cancel-working": CANCELLED,
    "cancel-input-required": CANCELLED,
    "error-cancel-terminal": CANCELLED,
    "adk-jsonrpc-send-blocking": (3, ["Here it is"], "completed"),
    "adk-jsonrpc-stream": (3, ["Here it is"], "completed"),
    "adk-jsonrpc-stream-new-integration": (3, ["Here it is"], "completed"),
    "naokky-jsonrpc-send-blocking": WHOLE,
    "naokky-jsonrpc-send-action-part-mimetype": WHOLE,
    "naokky-jsonrpc-send-action-spec-form": WHOLE,
    "naokky-jsonrpc-error-stream": RETRIED,
    "naokky-jsonrpc-error-get-task": (0, [], "interrupted"),
}


def load(name):
    return json.loads((WIRE / f"{name}.json").read_text())


def replay(name):
    response = load(name)["response"]
    media_type = response["headers"].get("content-type")
    if "raw" not in response:
        body = response.get("body")
        return Response(
            body if isinstance(body, str) else json.dumps(body), response["status"], None, media_type
        )

    async def events():
        yield response["raw"]
        if response["ended"].startswith("still open"):
            await asyncio.Event().wait()
        elif response["ended"] != "closed by server":
            await asyncio.sleep(0.3)
            raise ConnectionError

    return lambda _: StreamingResponse(events(), response["status"], None, media_type)


class Replayer(Handwritten):
    async def handle(self, request):
        """HTTP+JSON reads a task by GET."""
        if request.method == "GET" and "/tasks/" in request.url.path:
            request.scope["method"], request._json = "POST", {}
        return await super().handle(request)


def server_for(name, answers, streams):
    agent, binding, _ = name.split("-", 2)
    card = load(f"{agent}-card")["response"]["body"]
    card["capabilities"]["streaming"] = streams
    if agent == "sdk1compat":
        del card["supportedInterfaces"][:2]
    elif binding == "rest" and agent == "sdk1":
        del card["supportedInterfaces"][0]
    elif binding == "rest":
        card |= {"preferredTransport": "HTTP+JSON", "url": card["url"] + "rest"}
    server = Replayer(*answers)
    server.card = card
    return server


def test_every_recording_is_here():
    assert len(NAMES) >= 139


@pytest.mark.parametrize("name", CARDS)
async def test_a_card(name):
    recording, server = load(name), Handwritten()
    server.pages = {recording["request"]["path"]: lambda _: replay(name)}
    async with server.connected() as agent:
        if recording["response"]["status"] == 200:
            assert (await agent.card()).name == recording["response"]["body"]["name"]
        else:
            with pytest.raises(TransportError, match="no usable agent card"):
                await agent.card()


@pytest.mark.parametrize("name", EXCHANGES)
async def test_an_exchange(name, monkeypatch):
    monkeypatch.setattr(follow, "PATIENCE", 1)
    source, binding, kind = name.split("-", 2)
    expected = EXPECTED[name if name in EXPECTED else kind]
    asked = load(name)["request"]
    body = asked.get("body") or {}
    params = body.get("params", body)
    sent = params.get("message")
    task_id = params.get("id") or asked["path"].rpartition("/tasks/")[2].partition(":")[0]

    answers = [replay(name)]
    if expected is RETRIED:
        answers.append(result(message("sent again")))
    elif name == "sdk03-rest-send-blocking":
        answers.append(JSONResponse(task(history=[message("polled")])))
    elif kind == "stream-dropped":
        answers.append(replay(f"{source}-{binding}-get-after-drop"))
    elif kind == "error-crash-midstream":
        answers.append(refusal(-32001))
    elif "resubscribe" in kind:
        # The task is read before a subscription, in 0.3 again once it is open, and after a refusal.
        working = result(task("working", id=task_id))
        later = replay(f"{source}-{binding}-" + ("get-task" if "input" in kind else "get-after-drop"))
        answers = [working, *answers, *[working] * (source == "sdk03"), later]

    streams = "stream" in f"{asked['path']}{body.get('method')}".lower() or "resubscribe" in kind
    server, heard, ending = server_for(name, answers, streams), Heard(), None
    async with server.connected() as agent:
        checkpoint = {"task": task_id, "open": True}
        if expected is CANCELLED:
            await agent.cancel(checkpoint, None)
        else:
            if sent:
                checkpoint = {"task": sent["taskId"], "waiting": True} if "taskId" in sent else {}
                turn = agent.send(request(id=sent["messageId"], text="hi", checkpoint=checkpoint))
            try:
                ending = (await heard.rest(turn if sent else agent.resume(checkpoint, None))).outcome
            except TransportError as error:
                ending = error.failure
            assert (len(heard.of(Ui)), heard.texts, ending) == expected

    if not kind.endswith("-method"):
        spoken = {
            (r.url.path, c.get("method")) for r, c in zip(server.requests[1:], server.calls, strict=True)
        }
        assert (asked["path"].partition("?")[0], body.get("method")) in spoken
    if expected is RETRIED:
        assert "taskId" not in json.dumps(server.calls[1])


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith("fidelity")])
async def test_values_arrive_as_they_were_sent(name):
    async with server_for(name, [replay(name)], True).connected() as agent:
        arrived = [json.dumps(each) for each in (await say(agent, "hi")).shown]
    assert "u2028" in "".join(arrived)
    assert all(each in json.dumps(load(name)["response"]["events"]) for each in arrived)


async def test_the_hand_written_agent_gets_the_part_that_it_understood():
    name = "naokky-jsonrpc-send-action-part-mimetype"
    [understood] = load(name)["request"]["body"]["params"]["message"]["parts"]
    server = server_for(name, [replay(name)], False)
    async with server.connected() as agent:
        await say(agent, ui=[understood["data"]])
    [part] = server.messages[0]["parts"]
    assert understood.items() <= part.items()


@pytest.mark.parametrize("middleware", [True, False])
@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("agui")])
async def test_an_ag_ui_run(name, middleware):
    events = load(name)["response"]["events"]
    final = [each for each in events if each["type"] == "ACTIVITY_SNAPSHOT"][-1]["content"]["a2ui_operations"]
    kept = [each for each in events if middleware or each["type"] != "ACTIVITY_SNAPSHOT"]
    answer = Response(
        "".join(f"data: {json.dumps(each)}\n\n" for each in kept), media_type="text/event-stream"
    )
    async with Handwritten(answer).connected(scheme="agui+") as agent:
        heard = await say(agent, "hi")
    created, components, *data = heard.shown
    assert created["createSurface"]["surfaceId"] == "s"
    assert [components, *data[-1:]] == final[1:]
    assert len(data) == (name == "agui-render-tool") * (1 + middleware)
