"""An agent that answers with whatever it was last given, over every transport."""

import json
from contextlib import asynccontextmanager
from uuid import uuid4

from aiohttp import web
from aiohttp.test_utils import TestServer

TRANSPORTS = {"A2A": "http://{}/", "AG-UI": "agui+http://{}/agui", "plain": "plain+http://{}/plain"}
TRANSPORTS["WebSocket"] = "ws://{}/socket"


class Stage:
    def __init__(self):
        self.address = ""
        self._messages = []

    def prepare(self, messages):
        """Encodes them now, so that the agent's work is not timed."""
        self._messages = [json.dumps(message) for message in messages]

    def url(self, transport="A2A"):
        return TRANSPORTS[transport].format(self.address)

    async def card(self, request):
        about = {"name": "Stage", "protocolVersion": "0.3.0", "url": self.url()}
        return web.json_response(about | {"capabilities": {"streaming": True}})

    async def a2a(self, request):
        parts = ",".join(f'{{"kind": "data", "data": {message}}}' for message in self._messages)
        status = {"state": "completed", "message": {"role": "agent", "messageId": uuid4().hex, "parts": []}}
        result = {"kind": "status-update", "taskId": uuid4().hex, "contextId": "c", "status": status}
        event = json.dumps({"jsonrpc": "2.0", "id": (await request.json())["id"], "result": result})
        return _events(event.replace("[]", f"[{parts}]"))

    async def agui(self, request):
        content = {"a2ui_operations": []}
        activity = json.dumps(
            {"type": "ACTIVITY_SNAPSHOT", "activityType": "a2ui-surface", "content": content}
        )
        return _events(activity.replace("[]", f"[{','.join(self._messages)}]"), '{"type": "RUN_FINISHED"}')

    async def plain(self, request):
        return _events(*self._messages)

    async def socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.receive()
        for message in self._messages:
            await socket.send_str(message)
        await socket.close()
        return socket


def _events(*events):
    return web.Response(
        text="".join(f"data: {each}\n\n" for each in events), content_type="text/event-stream"
    )


@asynccontextmanager
async def stage():
    agent, app = Stage(), web.Application()
    app.router.add_get("/.well-known/agent-card.json", agent.card)
    app.router.add_get("/socket", agent.socket)
    for path, handler in {"/": agent.a2a, "/agui": agent.agui, "/plain": agent.plain}.items():
        app.router.add_post(path, handler)
    async with TestServer(app) as server:
        agent.address = f"127.0.0.1:{server.port}"
        yield agent
