# /// script
# requires-python = ">=3.11"
# dependencies = ["ag-ui-protocol==1.0.0", "fastapi==0.170.9", "uvicorn==0.58.0"]
# ///
"""An agent on the AG-UI package, which validates what it is sent. The last user message picks the play."""

import json
import sys

import uvicorn
from ag_ui import core
from ag_ui.encoder import EventEncoder
from fastapi import FastAPI
from fastapi.responses import StreamingResponse

COMPONENTS = [{"id": "root", "component": "Text", "text": {"path": "/v"}}]
app = FastAPI()


def operations(value):
    return [
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "c"}},
        {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/v", "value": value}},
    ]


def text(*deltas):
    yield core.TextMessageStartEvent(message_id="m", role="assistant")
    yield from (core.TextMessageContentEvent(message_id="m", delta=delta) for delta in deltas)
    yield core.TextMessageEndEvent(message_id="m")


def play(run):
    last = run.messages[-1] if run.messages else None
    word = last.content if last and last.role == "user" else ""
    outcome = None
    yield core.RunStartedEvent(thread_id=run.thread_id, run_id=run.run_id)
    if word == "render":
        yield core.ReasoningMessageContentEvent(message_id="r", delta="a private thought")
        yield from text("Here ", "it is")
        arguments = json.dumps({"surfaceId": "s", "components": COMPONENTS, "data": {"v": "a"}})
        yield core.ToolCallStartEvent(tool_call_id="c", tool_call_name=run.tools[0].name)
        for start in range(0, len(arguments), 9):
            yield core.ToolCallArgsEvent(tool_call_id="c", delta=arguments[start : start + 9])
        yield core.ToolCallEndEvent(tool_call_id="c")
    elif word == "result":
        yield core.SubagentStartedEvent(subagent_run_id="sub", name="Specialist")
        content = json.dumps({"a2ui_operations": operations("a")})
        yield core.ToolCallResultEvent(
            message_id="m", tool_call_id="c", content=content, subagent_run_id="sub"
        )
    elif word == "activity":
        activity = {"message_id": "m", "activity_type": "a2ui-surface"}
        for value in "abba":
            yield core.ActivitySnapshotEvent(**activity, content={"a2ui_operations": operations(value)})
        patch = [{"op": "add", "path": "/a2ui_operations/-", "value": operations("c")[1]}]
        yield core.ActivityDeltaEvent(**activity, patch=patch)
    elif word == "ask":
        interrupts = [core.Interrupt(id="i", reason="input", message="Sure?")]
        outcome = core.RunFinishedInterruptOutcome(interrupts=interrupts)
    elif word == "fail":
        yield core.RunErrorEvent(message="a private reason")
        return
    elif word == "stop":
        return
    else:
        heard = json.dumps({"a2ui_operations": operations(run.model_dump(by_alias=True, exclude_none=True))})
        yield core.ToolCallResultEvent(message_id="m", tool_call_id="c", content=heard)
    yield core.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id, outcome=outcome)


@app.post("/")
def answer(run: core.RunAgentInput):
    encoder = EventEncoder()
    return StreamingResponse(map(encoder.encode, play(run)), media_type=encoder.get_content_type())


uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
