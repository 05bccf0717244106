# /// script
# requires-python = ">=3.11"
# dependencies = ["a2a-sdk[http-server]==1.4.1", "uvicorn==0.58.0"]
# ///
"""An agent on a2a-sdk 1.x, at /rpc, /rest, /rpc-blocking and /rest-blocking."""

import sys

import uvicorn
from a2a import types
from a2a.helpers.proto_helpers import new_data_part, new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from google.protobuf.json_format import MessageToDict
from plays import GATE_ROUTE, play
from starlette.applications import Starlette
from starlette.routing import Mount


def part(item):
    if isinstance(item, bytes):
        return types.Part(raw=item, filename="a.png", media_type="image/png")
    return types.Part(text=item) if isinstance(item, str) else new_data_part([item])


class Player(AgentExecutor):
    async def execute(self, context, event_queue):
        joined = context.current_task is not None
        task = context.current_task or new_task_from_user_message(context.message)
        if not joined:
            await event_queue.enqueue_event(task)
        out = TaskUpdater(event_queue, task.id, task.context_id)
        parts = context.message.parts
        heard = {
            "data": [MessageToDict(each.data) for each in parts if each.HasField("data")],
            "files": [each.raw.hex() for each in parts if each.raw],
            "extensions": sorted(context.requested_extensions),
            "metadata": sorted(context.message.metadata),
            "joined": joined,
        }

        async def status(state, items):
            message = out.new_agent_message([part(item) for item in items]) if items else None
            await out.update_status(
                types.TaskState.Value("TASK_STATE_" + state.upper().replace("-", "_")), message
            )

        async def artifact(name, items, append):
            await out.add_artifact([part(item) for item in items], name, append=append)

        await play(context.get_user_input(), heard, status, artifact)

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def mount(name, port):
    rest = name.startswith("rest")
    interface = types.AgentInterface(
        url=f"http://0.0.0.0:{port}/{name}/",
        protocol_binding="HTTP+JSON" if rest else "JSONRPC",
        protocol_version="1.0",
    )
    card = types.AgentCard(
        name="Player",
        supported_interfaces=[interface],
        capabilities=types.AgentCapabilities(streaming="blocking" not in name),
    )
    handler = DefaultRequestHandler(agent_executor=Player(), task_store=InMemoryTaskStore(), agent_card=card)
    routes = create_rest_routes(handler) if rest else create_jsonrpc_routes(handler, "/")
    return Mount(f"/{name}", routes=[*create_agent_card_routes(card), *routes])


port = int(sys.argv[1])
mounts = [mount(name, port) for name in ("rpc", "rest", "rpc-blocking", "rest-blocking")]
uvicorn.run(Starlette(routes=[GATE_ROUTE, *mounts]), port=port, log_level="warning")
