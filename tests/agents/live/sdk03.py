# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==0.3.26", "uvicorn==0.58.0"]
# ///
"""An agent on a2a-sdk 0.3, at /rpc, /rest, /rpc-blocking and /rest-blocking."""

import sys
from base64 import b64decode, b64encode

import uvicorn
from a2a import types
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2ARESTFastAPIApplication, A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.utils import new_task
from plays import GATE_ROUTE, play
from starlette.applications import Starlette
from starlette.routing import Mount


def part(item):
    if isinstance(item, bytes):
        file = types.FileWithBytes(bytes=b64encode(item).decode(), name="a.png", mime_type="image/png")
        return types.Part(types.FilePart(file=file))
    return types.Part(types.TextPart(text=item) if isinstance(item, str) else types.DataPart(data=item))


class Player(AgentExecutor):
    async def execute(self, context, event_queue):
        task = context.current_task or new_task(context.message)
        if not context.current_task:
            await event_queue.enqueue_event(task)
        out = TaskUpdater(event_queue, task.id, task.context_id)
        parts = [each.root for each in context.message.parts]
        heard = {
            "data": [each.data for each in parts if each.kind == "data"],
            "files": [b64decode(each.file.bytes).hex() for each in parts if each.kind == "file"],
            "extensions": sorted(context.requested_extensions),
            "metadata": sorted(context.message.metadata),
            "joined": context.current_task is not None,
        }

        async def status(state, items):
            message = out.new_agent_message([part(item) for item in items]) if items else None
            await out.update_status(types.TaskState(state), message, final=state != "working")

        async def artifact(name, items, append):
            await out.add_artifact([part(item) for item in items], name, append=append)

        await play(context.get_user_input(), heard, status, artifact)

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def mount(name, port):
    rest = name.startswith("rest")
    card = types.AgentCard(
        name="Player",
        description="",
        version="1",
        url=f"http://0.0.0.0:{port}/{name}/",
        preferred_transport="HTTP+JSON" if rest else "JSONRPC",
        capabilities=types.AgentCapabilities(streaming="blocking" not in name),
        default_input_modes=[],
        default_output_modes=[],
        skills=[],
    )
    application = A2ARESTFastAPIApplication if rest else A2AStarletteApplication
    return Mount(f"/{name}", application(card, DefaultRequestHandler(Player(), InMemoryTaskStore())).build())


port = int(sys.argv[1])
mounts = [mount(name, port) for name in ("rpc", "rest", "rpc-blocking", "rest-blocking")]
uvicorn.run(Starlette(routes=[GATE_ROUTE, *mounts]), port=port, log_level="warning")
