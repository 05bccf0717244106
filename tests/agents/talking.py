"""Talking to an agent in a test, and the servers to talk to."""

import json
import uuid
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from a2ui_gateway.agents.connect import connect
from a2ui_gateway.agents.interface import Checkpoint, File, Finished, Request, Text, Ui, Unreadable
from a2ui_gateway.agents.options import AgentOptions
from servers import free_port, process, program, serving

LIVE = Path(__file__).parent / "live"
ACTION = {"version": "v0.9", "action": {"name": "go", "surfaceId": "s", "context": {"n": "é"}}}


class Heard:
    """A turn's events, as a page would show them."""

    def __init__(self, events=()):
        self.events = list(events)

    def add(self, batch):
        assert batch
        msgspec.json.encode(batch)
        self.events += batch

    async def rest(self, batches):
        async for batch in batches:
            self.add(batch)
        assert isinstance(self.events[-1], Finished)
        return self

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def shown(self):
        """The texts and the A2UI messages, in order."""
        shown = {}
        for number, event in enumerate(self.events):
            if isinstance(event, Text):
                shown[event.key] = (shown[event.key] if event.append else "") + event.text
            elif isinstance(event, Ui | File | Unreadable):
                shown[number] = event.message if isinstance(event, Ui) else event
        return [each for each in shown.values() if each != ""]

    @property
    def texts(self):
        return [each for each in self.shown if isinstance(each, str)]

    @property
    def values(self):
        messages = [event.message for event in self.of(Ui)]
        return [each["updateDataModel"]["value"] for each in messages if "updateDataModel" in each]

    @property
    def checkpoint(self):
        """As it comes back from a store."""
        return json.loads(msgspec.json.encode(self.of(Checkpoint)[-1].state))

    @property
    def outcome(self):
        return self.events[-1].outcome


def request(text="", **fields):
    return Request(**{"id": uuid.uuid4().hex, "conversation": "c", "text": text, **fields})


async def say(agent, text="", **fields):
    return await Heard().rest(agent.send(request(text, **fields)))


@asynccontextmanager
async def connected(url, **options):
    agent = connect(url, AgentOptions(**options))
    try:
        yield agent
    finally:
        await agent.close()


@contextmanager
def script(path):
    """Run an agent with dependencies of its own, and give its URL."""
    port = free_port()
    with process([program("uv", "uv"), "run", "--quiet", "--script", str(path), str(port)], port):
        yield f"http://127.0.0.1:{port}"


def ui(value):
    return {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/v", "value": value}}


def parts(items):
    return [{"text": item} if isinstance(item, str) else {"data": item} for item in items]


def message(*items, **fields):
    return {"role": "agent", "messageId": uuid.uuid4().hex, "parts": parts(items), **fields}


def status(*items, state="working", **fields):
    said = {"message": message(*items)} if items else {}
    return {"taskId": "t", "contextId": "x", "status": {"state": state, **said}, **fields}


def artifact(*items, name="a", **fields):
    return {"taskId": "t", "artifact": {"artifactId": name, "parts": parts(items)}, **fields}


def task(state="completed", **fields):
    return {"id": "t", "contextId": "x", "status": {"state": state}, **fields}


def event(result):
    return result if isinstance(result, bytes) else f"data: {json.dumps({'result': result})}\n\n".encode()


def stream(*results):
    return Response(b"".join(map(event, results)), media_type="text/event-stream")


def streaming(generator):
    return StreamingResponse(generator, media_type="text/event-stream")


def result(value):
    return JSONResponse({"result": value})


def refusal(code, said="no"):
    return JSONResponse({"error": {"code": code, "message": said}})


class Handwritten:
    """An A2A agent that gives `answers` in turn, and then the last one again."""

    def __init__(self, *answers, **card):
        self.answers = list(answers)
        self.card = {"name": "Handwritten", "url": "/", "capabilities": {"streaming": True}, **card}
        self.pages = {"/.well-known/agent-card.json": lambda request: JSONResponse(self.card)}
        self.requests = []
        self.calls = []

    async def handle(self, request):
        self.requests.append(request)
        if page := self.pages.get(request.url.path):
            await request.body()
            return page(request)
        if request.method == "GET":
            return Response(status_code=404)
        self.calls.append(await request.json())
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        return answer if isinstance(answer, Response) else answer(request)

    @property
    def methods(self):
        return [call["method"] for call in self.calls]

    @property
    def messages(self):
        return [call["params"]["message"] for call in self.calls if "message" in call["params"]]

    def serving(self, port=0, **options):
        app = Starlette(routes=[Route("/{path:path}", self.handle, methods=["GET", "POST"])])
        return serving(app, port, **options)

    @asynccontextmanager
    async def connected(self, path="", scheme="", **options):
        with self.serving() as self.url:
            async with connected(scheme + self.url + path, **options) as agent:
                yield agent
