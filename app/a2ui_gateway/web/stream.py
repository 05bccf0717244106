"""The event stream: each event is a patch, and its id the log entry that the page then shows."""

import struct
import zlib
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from sse_starlette import EventSourceResponse, ServerSentEvent
from sse_starlette.sse import SendTimeoutError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from a2ui_gateway.conversation.context import Process
from a2ui_gateway.conversation.view import Update
from a2ui_gateway.store.interface import StoreError
from a2ui_gateway.web.assets import accepts_gzip
from a2ui_gateway.web.visit import visit_of, whole_number

STALLED_SECONDS = 30
PING_SECONDS = 15
LARGE = 500_000
"""Work on more characters than this is done off the event loop."""


async def events(request: Request) -> Response:
    visit = await visit_of(request)
    journal, process = visit.conversation().journal, visit.context.process
    seen = whole_number(request.query_params.get("seen"))
    await journal.exclusive(journal.sync)
    number = journal.number

    async def patches() -> AsyncIterator[bytes]:
        """With `once`, the stream ends when the page is up to date: that is how a page polls."""
        yield _ping().encode()
        once = "once" in request.query_params
        if once and seen == number:
            return
        watched = visit.conversation().journal  # the first may have left memory since
        with suppress(StoreError):  # the page connects again, and is told then
            async with aclosing(watched.watch(visit.viewpoint, -1 if seen is None else seen)) as updates:
                async for update in updates:
                    large = update.size > LARGE
                    yield await process.compute(_event, update) if large else _event(update)
                    if once and update.number >= min(number, watched.number):
                        return

    return _Stream(patches(), process, accepts_gzip(request))


def _event(update: Update) -> bytes:
    lines = (
        each.replace("\r\n", "\n").replace("\r", "\n").replace("\n", "\ndata: ") for each in update.pieces
    )
    return b"".join([b"id: %d\ndata: " % update.number, *map(str.encode, lines), b"\n\n"])


def _ping() -> ServerSentEvent:
    """An event and not a comment, so that the script can tell a quiet stream from a dead one."""
    return ServerSentEvent("", event="ping", sep="\n")


class _Gzip:
    """One gzip stream (RFC 1952) whose events are each compressed alone.

    So an idle stream holds no compressor, and the length of one event tells nothing about another.
    """

    def __init__(self) -> None:
        self._header = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
        self._crc = self._size = 0

    def pack(self, event: bytes, last: bool) -> bytes:
        header, self._header = self._header, b""
        self._crc, self._size = zlib.crc32(event, self._crc), (self._size + len(event)) % 2**32
        window = min(max(len(event).bit_length(), 9), 15)
        deflate = zlib.compressobj(1, wbits=-window, memLevel=window - 7)
        blocks = deflate.compress(event) + deflate.flush(zlib.Z_FINISH if last else zlib.Z_SYNC_FLUSH)
        return header + blocks + struct.pack("<II", self._crc, self._size) * last


class _Stream(EventSourceResponse):
    def __init__(self, content: AsyncIterator[bytes], process: Process, compress: bool) -> None:
        headers = {"content-encoding": "gzip"} if compress else {}
        super().__init__(
            content,
            headers=headers,
            ping=PING_SECONDS,
            ping_message_factory=_ping,
            send_timeout=STALLED_SECONDS,
        )
        self._process = process
        self._gzip = _Gzip() if compress else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def compressing(message: Message) -> None:
            if self._gzip and "body" in message:
                pack, body, last = self._gzip.pack, message["body"], not message.get("more_body")
                body = (
                    await self._process.compute(pack, body, last) if len(body) > LARGE else pack(body, last)
                )
                message = {**message, "body": body}
            await send(message)

        self._process.counts["streams", "opened"] += 1
        try:
            with suppress(SendTimeoutError):
                await super().__call__(scope, receive, compressing)
        finally:
            self._process.counts["streams", "closed"] += 1
