"""The plain convention, over a POST or a WebSocket: one JSON request, then A2UI messages and text."""

import asyncio
import codecs
from collections.abc import AsyncGenerator
from contextlib import aclosing

import msgspec

from a2ui_gateway.agents import tap
from a2ui_gateway.agents.addresses import shown
from a2ui_gateway.agents.direct import DirectAgent
from a2ui_gateway.agents.framing import TOO_DEEP, parse, too_large
from a2ui_gateway.agents.http import is_stream, payloads
from a2ui_gateway.agents.interface import AgentEvent, Finished, Request, Ui, Unreadable
from a2ui_gateway.agents.outgoing import metadata, spoken
from a2ui_gateway.agents.prose import Prose
from a2ui_gateway.protocol.carriage import is_a2ui
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.reader import unwrap

_ACCEPT = {"accept": "text/event-stream, application/jsonl, application/json, text/plain"}


class _Answer:
    def __init__(self, limit: int) -> None:
        self.prose = Prose("t", limit)
        self.done = False

    def take(self, payload: bytes | Unreadable) -> list[AgentEvent]:
        if isinstance(payload, Unreadable):
            return [payload]
        if payload == b"[DONE]":
            self.done = True
            return []
        value = parse(payload)
        if value is TOO_DEEP:
            return [value]
        if isinstance(value, Unreadable):
            lines = payload.splitlines()
            if len(lines) > 1 and isinstance(parse(lines[0]), dict | list | str):
                return [event for line in lines for event in self.take(line)]
            # A broken message, or text that was not quoted.
            is_json = payload.lstrip().startswith((b'{"', b"[{"))
            return self.prose.feed(payload.decode(errors="replace"), final=is_json)
        if not isinstance(value, dict | list | str):
            return self.prose.feed(payload.decode(errors="replace"))
        items = unwrap(value)
        if isinstance(value, dict) and items != [value] and isinstance(value.get("text"), str):
            items.insert(0, value["text"])
        return [event for item in items for event in self._item(item)]

    def finish(self) -> list[AgentEvent]:
        return [*self.prose.feed("", final=True), Finished("completed")]

    def _item(self, item: object) -> list[AgentEvent]:
        if isinstance(item, str):
            return self.prose.feed(item)
        if isinstance(item, dict) and not is_a2ui(item) and item.keys() & {"text", "done"}:
            self.done = item.get("done") is True
            return self.prose.feed(item["text"]) if isinstance(item.get("text"), str) else []
        self.prose.interrupt()
        return [Ui(item)]


class _Plain(DirectAgent):
    def body(self, request: Request) -> Json:
        return {
            "id": request.id,
            "conversation": request.conversation,
            "text": spoken(request),
            "a2ui": request.ui,
            "files": [
                {"name": file.name, "mediaType": file.media_type}
                | ({"url": file.url} if file.url else {"data": file.data})
                for file in request.files
            ],
            "history": [{"role": role, "text": text} for role, text in request.history],
            "metadata": metadata(request, self.capabilities),
        }


class PlainAgent(_Plain):
    async def send(self, request: Request) -> AsyncGenerator[list[AgentEvent], None]:
        answer, body = _Answer(self.limit), self.body(request)
        async with self.http.open("POST", self.url, headers=_ACCEPT, body=body, user=request.user) as reply:
            if reply.status >= 300:
                raise self.http.rejection(self.url, reply.status)
            if reply.content_type in ("text/plain", "text/markdown"):
                decode = codecs.getincrementaldecoder("utf-8-sig")("replace").decode
                while chunk := await reply.content.readany():
                    tap.note(False, body=chunk)
                    if events := answer.prose.feed(decode(chunk)):
                        yield events
            elif is_stream(reply) or "json" in reply.content_type:
                async with aclosing(payloads(reply, self.limit)) as reads:
                    while not answer.done and (found := await anext(reads, None)):
                        if events := [event for payload in found for event in answer.take(payload)]:
                            yield events
            elif await reply.content.readany():
                raise self.http.error("nonsense", f"{shown(self.url)} answered {reply.content_type}")
        yield answer.finish()


class SocketAgent(_Plain):
    """Each turn has a connection of its own, so any replica can take the next."""

    async def send(self, request: Request) -> AsyncGenerator[list[AgentEvent], None]:
        import aiohttp

        answer, silence = _Answer(self.limit), self.http.options.timeout
        body = msgspec.json.encode(self.body(request))
        tap.note(True, f"WebSocket {shown(self.url)}", body)
        socket = await self.http.socket(self.url, request.user)
        with self.http.translating(self.url):
            async with socket:
                async with asyncio.timeout(silence):
                    await socket.send_frame(body, aiohttp.WSMsgType.TEXT)
                while not answer.done:
                    async with asyncio.timeout(silence):
                        frame = await socket.receive()
                    if isinstance(frame.data, str | bytes):
                        data = frame.data.encode() if isinstance(frame.data, str) else frame.data
                        tap.note(False, body=data)
                        if events := answer.take(data):
                            yield events
                    elif getattr(frame.data, "code", None) == aiohttp.WSCloseCode.MESSAGE_TOO_BIG:
                        yield [too_large(self.limit)]
                        break
                    elif frame.type is aiohttp.WSMsgType.CLOSE and frame.data in (0, aiohttp.WSCloseCode.OK):
                        break
                    else:
                        raise self.http.error("interrupted", f"the socket closed with {socket.close_code}")
        yield answer.finish()
