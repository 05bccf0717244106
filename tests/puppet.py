"""An A2A 0.3 agent that says what a test tells it to, over real HTTP."""

import asyncio
import json
import queue
import uuid
from contextlib import contextmanager

from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from servers import eventually, serving


class Reply:
    """One turn's answer. A string is prose, and a dict an A2UI message or an A2A part."""

    def __init__(self):
        self.outbox = queue.SimpleQueue()
        self.wake = lambda: None

    def send(self, *parts):
        for part in parts:
            self.outbox.put(part)
        self.wake()

    def finish(self, state="completed"):
        self.send((state,))


class Puppet:
    """Answers each message with the next prepared reply, or with the parts that `otherwise` gives for it."""

    def __init__(self):
        self.url = ""
        self.heard = []
        self.headers = []
        self.cancelled = []
        self.otherwise = lambda message: ()
        self._replies = queue.SimpleQueue()
        self.app = Starlette(
            routes=[
                Route("/.well-known/agent-card.json", self._card),
                Route("/", self._rpc, methods=["POST"]),
            ]
        )

    def reply(self, *parts, keep_open=False):
        reply = Reply()
        reply.send(*parts)
        if not keep_open:
            reply.finish()
        self._replies.put(reply)
        return reply

    def received(self, kind):
        """The bodies of the A2UI messages of one kind, such as "action" or "error"."""
        found = [part.get("data", {}) for message in self.heard for part in message["parts"]]
        return [message[kind] for message in found if kind in message]

    def wait_for(self, kind, count=1):
        eventually(lambda: len(self.received(kind)) >= count)
        return self.received(kind)

    async def _card(self, request):
        skill = {
            "id": "s",
            "name": "Talk",
            "description": "Talks.",
            "tags": [],
            "examples": ["Show me a form"],
        }
        about = {"name": "Puppet", "description": "Says what it is told.", "skills": [skill]}
        return JSONResponse(
            {**about, "protocolVersion": "0.3.0", "url": self.url, "capabilities": {"streaming": True}}
        )

    async def _rpc(self, request):
        call = await request.json()
        envelope = {"jsonrpc": "2.0", "id": call["id"]}
        if call["method"] == "tasks/cancel":
            self.cancelled.append(call["params"]["id"])
            task = {"kind": "task", "id": call["params"]["id"], "status": {"state": "canceled"}}
            return JSONResponse({**envelope, "result": task})
        if call["method"] != "message/stream":
            return JSONResponse({**envelope, "error": {"code": -32601, "message": "Method not found"}})
        message = call["params"]["message"]
        if self._replies.empty():
            self.reply(*self.otherwise(message))
        reply = self._replies.get()
        self.headers.append(dict(request.headers))
        self.heard.append(message)
        ids = {"taskId": uuid.uuid4().hex, "contextId": message.get("contextId") or uuid.uuid4().hex}

        def event(state, *parts):
            said = {"kind": "message", "role": "agent", "messageId": uuid.uuid4().hex, "parts": parts}
            status = {"state": state, **({"message": said} if parts else {})}
            update = {"kind": "status-update", **ids, "status": status}
            return f"data: {json.dumps({**envelope, 'result': update})}\n\n"

        async def events():
            yield event("submitted")
            more, loop = asyncio.Event(), asyncio.get_running_loop()
            reply.wake = lambda: loop.call_soon_threadsafe(more.set)
            while True:
                while reply.outbox.empty():
                    await more.wait()
                    more.clear()
                part = reply.outbox.get()
                if isinstance(part, tuple):
                    yield event(*part)
                    return
                ui = {"kind": "data", "data": part, "metadata": {"mimeType": "application/json+a2ui"}}
                if isinstance(part, str):
                    yield event("working", {"kind": "text", "text": part})
                else:
                    yield event("working", part if "kind" in part else ui)

        return StreamingResponse(events(), media_type="text/event-stream")


@contextmanager
def puppet(port=0):
    agent = Puppet()
    with serving(agent.app, port) as agent.url:
        yield agent
