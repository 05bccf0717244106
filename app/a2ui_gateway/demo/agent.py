"""The demo agent's server: A2A 0.3 over JSON-RPC, its card, and its media."""

import json
from pathlib import Path
from typing import Any

import msgspec
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from .flow import Turn
from .flows import FLOWS
from .home import route
from .task import MIME_TYPE, Task
from .ui import CATALOG, EXTENDED, Json, Surface

EXTENSION = "https://a2ui.org/a2a-extension/a2ui/v0.9"
TASKS_KEPT = 1000


class Call(msgspec.Struct):
    method: str
    id: str | int | None = None
    params: Json = {}


class Action(msgspec.Struct, rename="camel"):
    name: str = ""
    surface_id: str = ""
    context: Json = {}


class Data(msgspec.Struct):
    action: Action | None = None
    error: Any = None


class File(msgspec.Struct):
    name: str = ""


class Part(msgspec.Struct):
    text: str = ""
    file: File | None = None
    data: Data = msgspec.field(default_factory=Data)


class Message(msgspec.Struct):
    parts: list[Part]


class Refusal(Exception):
    """Its arguments are a JSON-RPC error's code and message."""


def create_agent(pace: float = 1) -> Starlette:
    """`pace` scales every pause: at 0 the agent answers all at once."""
    tasks: dict[str, Task] = {}

    def begin(request: Request, params: Json) -> Task:
        parts = msgspec.convert(params.get("message"), Message).parts
        action = next((part.data.action for part in parts if part.data.action), Action())
        said = " ".join(part.text for part in parts)
        if parts and all(part.data.error for part in parts):
            action = Action("acknowledge")
        files = [part.file.name for part in parts if part.file]
        media = str(request.url_for("media", path="/"))
        turn = Turn(media, Surface(action.surface_id), action.context, files)
        task = Task(params["message"], route(action.name, said)(turn), pace)
        tasks[task.id] = task
        if len(tasks) > TASKS_KEPT:
            del tasks[next(iter(tasks))]
        return task

    def find(params: Json, code_if_ended: int | None = None) -> Task:
        task = tasks.get(str(params.get("id")))
        if not task:
            raise Refusal(-32001, "Task not found")
        if code_if_ended and task.state != "working":
            raise Refusal(code_if_ended, f"The task is already {task.state}")
        return task

    async def answer(request: Request, call: Call) -> Response:
        match call.method:
            case "message/stream":
                return _stream(call, begin(request, call.params))
            case "tasks/resubscribe":
                return _stream(call, find(call.params, -32602))
            case "message/send":
                task = begin(request, call.params)
                await task.finished()
            case "tasks/get":
                task = find(call.params)
            case "tasks/cancel":
                task = find(call.params, -32002)
                task.cancel()
            case _:
                raise Refusal(-32601, "Method not found")
        return JSONResponse(_envelope(call, result=task.view()))

    async def rpc(request: Request) -> Response:
        call = None
        try:
            call = msgspec.json.decode(await request.body(), type=Call)
            return await answer(request, call)
        except Refusal as refusal:
            code, message = refusal.args
        except msgspec.ValidationError as error:
            code, message = -32602 if call else -32600, str(error)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            code, message = -32700, str(error)
        return JSONResponse(_envelope(call, error={"code": code, "message": message}))

    return Starlette(
        routes=[
            Route("/", rpc, methods=["POST"]),
            Route("/.well-known/agent-card.json", _card),
            Mount("/media", StaticFiles(directory=Path(__file__).with_name("media")), name="media"),
        ]
    )


def _envelope(call: Call | None, **outcome: Json) -> Json:
    return {"jsonrpc": "2.0", "id": call and call.id, **outcome}


def _stream(call: Call, task: Task) -> Response:
    return EventSourceResponse(json.dumps(_envelope(call, result=event)) async for event in task.events())


async def _card(request: Request) -> Response:
    return JSONResponse(
        {
            "name": "Lantern Street",
            "description": "A scripted guide to a made-up street of restaurants. It needs no model or key.",
            "version": "1.0.0",
            "protocolVersion": "0.3.0",
            "url": str(request.url_for("rpc")),
            "preferredTransport": "JSONRPC",
            "capabilities": {
                "streaming": True,
                "extensions": [{"uri": EXTENSION, "params": {"supportedCatalogIds": [CATALOG, EXTENDED]}}],
            },
            "defaultInputModes": ["text/plain", MIME_TYPE],
            "defaultOutputModes": ["text/plain", MIME_TYPE],
            "skills": [
                {
                    "id": flow.id,
                    "name": flow.name,
                    "description": flow.description,
                    "tags": ["demo"],
                    "examples": [flow.example],
                }
                for flow in FLOWS
            ],
        }
    )
