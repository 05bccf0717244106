"""An A2A agent for the load benchmark: any text gets the form, and a click gets its thanks.

python bench/agent.py lean|sdk PORT
"""

import sys
from uuid import uuid4

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import workloads

FORM = workloads.form()
MIME = {"mimeType": "application/json+a2ui"}


def answer(parts):
    for part in parts:
        if action := part.get("data", {}).get("action"):
            return [workloads.update("/status", f"Thanks to {action['context']['email']}, {uuid4()}.")]
    return FORM


def lean(url):
    """A2A 0.3 on bare Starlette, which leaves the processor to the gateway."""

    async def card(request):
        about = {"name": "Bench", "protocolVersion": "0.3.0", "url": url}
        return JSONResponse(about | {"capabilities": {"streaming": True}})

    async def rpc(request):
        call = msgspec.json.decode(await request.body())
        asked = call["params"]["message"]
        ids = {"taskId": uuid4().hex, "contextId": asked.get("contextId") or uuid4().hex}
        parts = [{"kind": "data", "data": each, "metadata": MIME} for each in answer(asked["parts"])]
        said = {"kind": "message", "role": "agent", "messageId": uuid4().hex, "parts": parts}
        result = {"kind": "status-update", **ids, "status": {"state": "completed", "message": said}}
        event = msgspec.json.encode({"jsonrpc": "2.0", "id": call["id"], "result": result | {"final": True}})
        return Response(b"data: %s\n\n" % event, media_type="text/event-stream")

    return Starlette(routes=[Route("/.well-known/agent-card.json", card), Route("/", rpc, methods=["POST"])])


def sdk(url):
    """A2A 1.0 on the official SDK."""
    from a2a import types
    from a2a.helpers.proto_helpers import new_data_part, new_task_from_user_message
    from a2a.server.agent_execution import AgentExecutor
    from a2a.server.request_handlers import DefaultRequestHandler
    from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
    from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
    from google.protobuf.json_format import MessageToDict

    class Executor(AgentExecutor):
        async def execute(self, context, event_queue):
            task = new_task_from_user_message(context.message)
            await event_queue.enqueue_event(task)
            updater = TaskUpdater(event_queue, task.id, task.context_id)
            part = new_data_part(answer(map(MessageToDict, context.message.parts)))
            part.metadata.update(MIME)
            await updater.complete(updater.new_agent_message([part]))

        async def cancel(self, context, event_queue):
            await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    interface = types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")
    card = types.AgentCard(
        name="Bench",
        description="Shows a form.",
        version="1",
        supported_interfaces=[interface],
        capabilities=types.AgentCapabilities(streaming=True),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[types.AgentSkill(id="form", name="Form", description="Shows a form.", tags=["a2ui"])],
    )
    handler = DefaultRequestHandler(Executor(), InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


if __name__ == "__main__":
    kind, port = sys.argv[1:]
    app = {"lean": lean, "sdk": sdk}[kind](f"http://127.0.0.1:{port}/")
    uvicorn.run(app, port=int(port), log_level="warning")
