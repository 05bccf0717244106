"""Whatever stands in place of a value, a turn ends in events that can be stored, or in TransportError."""

import copy
import json
import random
from contextlib import suppress

import pytest
from starlette.responses import JSONResponse, Response

from a2ui_gateway.agents.interface import TransportError
from agents.talking import Handwritten, artifact, connected, message, refusal, say, status, stream, task, ui

pytestmark = pytest.mark.anyio
ODD = [None, True, 0, -1.5, 10**40, "", "x", "\ud800", "http://[", [], [[]], [None], {}, {"": {}}]
FILE = {"file": {"name": "a", "mimeType": "image/png", "bytes": "YQ=="}, "metadata": {"mimeType": "x"}}
A2A = [
    task(
        "working", history=[message("hi", role="user"), message(ui(1))], artifacts=[artifact("a")["artifact"]]
    ),
    status("Some", ui(2), metadata={"adk_author": "a", "a2a_subagent": {"name": "b"}}),
    artifact("b", ui(3), append=True),
    {"role": "agent", "parts": [FILE]},
    status("Done.", state="completed"),
]
ACTIVITY = {"messageId": "a", "activityType": "a2ui-surface"}
AGUI = [
    {"type": "SUBAGENT_STARTED", "subagentRunId": "s", "name": "n"},
    {"type": "MESSAGES_SNAPSHOT", "messages": [{"role": "assistant", "content": "a"}]},
    {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "a"},
    {"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "render_a2ui", "delta": "{}"},
    {"type": "TOOL_CALL_RESULT", "toolCallId": "c", "content": [{"text": "{}"}], "subagentRunId": "s"},
    {"type": "ACTIVITY_SNAPSHOT", **ACTIVITY, "content": {"a2ui_operations": [ui(1)]}},
    {
        "type": "ACTIVITY_DELTA",
        **ACTIVITY,
        "patch": [{"op": "add", "path": "/a2ui_operations/-", "value": ui(2)}],
    },
    {"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": [{"id": "i", "message": "m"}]}},
]
CARD = {
    "name": "a",
    "url": "http://localhost:1/",
    "supportedInterfaces": [
        {"url": "/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0", "tenant": "t"}
    ],
    "capabilities": {"streaming": True, "extensions": [{"params": {"acceptsInlineCatalogs": True}}]},
    "skills": [{"examples": ["a"]}],
}


def places(value):
    for key in (
        list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


def spoilt(value, rng):
    value = copy.deepcopy(value)
    for holder, key in rng.sample(list(places(value)), 2):
        holder[key] = rng.choice(ODD)
    return value


@pytest.mark.parametrize(
    ("scheme", "events"),
    [("", A2A), ("agui+", AGUI), ("plain+", [{"text": "a", "messages": [ui(1)]}, ["b"]])],
)
async def test_events(scheme, events):
    rng, server, finished = random.Random(1), Handwritten(), 0
    async with server.connected(scheme=scheme) as agent:
        for _ in range(400):
            sent = [f"data: {json.dumps(each)}\n\n".encode() for each in spoilt(events, rng)]
            server.answers = [stream(*sent), refusal(-32001)]
            with suppress(TransportError):
                await say(agent, "hi")
                finished += 1
    assert finished > 250


async def test_cards():
    rng, server, finished = random.Random(1), Handwritten(JSONResponse({"result": message("ok")})), 0
    with server.serving() as url:
        for _ in range(200):
            card = json.dumps(spoilt(CARD, rng))
            server.pages["/.well-known/agent-card.json"] = lambda request, card=card: Response(card)
            async with connected(url) as agent:
                with suppress(TransportError):
                    finished += (await say(agent, "hi")).texts == ["ok"]
    assert finished > 150
