"""Single calls to an A2A agent, on behalf of one visitor."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from a2ui_gateway.agents.a2a.dialects import Dialect, Operation
from a2ui_gateway.agents.a2a.turn import Turn
from a2ui_gateway.agents.a2a.wire import Event, Refusal, read_event
from a2ui_gateway.agents.addresses import shown
from a2ui_gateway.agents.framing import TOO_DEEP, is_meant, parse
from a2ui_gateway.agents.http import BRIEF, Http, is_stream, payloads, read
from a2ui_gateway.agents.interface import AgentEvent, Failure, TransportError, Unreadable, User
from a2ui_gateway.protocol.changes import Json

if TYPE_CHECKING:
    from aiohttp import ClientResponse as Response

Batches = AsyncGenerator[list[AgentEvent], None]

# JSON-RPC codes, then HTTP statuses. Servers do not agree on how to say that a task has finished.
TASK_GONE = (-32001, -32002, -32004, -32600, -32602, 400, 404, 409, 422)
UNSUPPORTED = (-32601, -32004, 405, 501)

GRACE = 2.0
"""Seconds for which an agent that seems to have finished may still add something."""


class Calls:
    """Each may raise Refusal as well as TransportError."""

    def __init__(self, http: Http, dialect: Dialect, user: User | None) -> None:
        self.dialect = dialect
        self.timeout = http.options.timeout
        self._http = http
        self._user = user
        self._limit = http.options.limits.message_size

    def error(self, failure: Failure, detail: str) -> TransportError:
        return self._http.error(failure, detail, self._user)

    async def task(self, operation: Operation, task: str) -> Event:
        async with self.open(operation, {"id": task}) as reply:
            event = read_event(parse(await read(reply, self._limit) or b""))
        if event is None:
            raise Refusal(None, "the answer is too large, or is not a task")
        return event

    @asynccontextmanager
    async def open(self, operation: Operation, params: Json) -> AsyncIterator[Response]:
        call = self.dialect.call(operation, params)
        silence = BRIEF if operation in ("get", "cancel") else self.timeout
        async with self._http.open(
            call.method, call.url, headers=call.headers, body=call.body, user=self._user, silence=silence
        ) as reply:
            if reply.status >= 300:
                body = await read(reply, 100_000) or b""
                rejection = self._http.rejection(
                    call.url, reply.status, self._user, body.decode(errors="replace")
                )
                if rejection.failure != "refused":
                    raise rejection
                try:
                    read_event(parse(body))
                except Refusal as refusal:
                    if isinstance(refusal.code, int) and refusal.code < 0:
                        raise
                raise Refusal(reply.status, rejection)
            yield reply

    async def read(self, reply: Response, turn: Turn) -> Batches:
        """Reads until the agent hangs up, as neither a state nor `final` is sure to be the last word."""
        understood = False
        async with aclosing(payloads(reply, self._limit)) as reads:
            while found := await (_soon(reads) if turn.ended else anext(reads, None)):
                events: list[AgentEvent] = []
                try:
                    for payload in found:
                        value = payload if isinstance(payload, Unreadable) else parse(payload)
                        if event := read_event(value):
                            understood = True
                            events += turn.take(event)
                        # A whole answer that is not JSON is nonsense, rather than one bad message.
                        elif isinstance(value, Unreadable) and (
                            value is payload or value is TOO_DEEP or (is_stream(reply) and is_meant(payload))
                        ):
                            understood = True
                            events.append(value)
                except Refusal:
                    yield turn.batch(events)
                    raise
                yield turn.batch(events)
        if not understood:
            raise self.error("nonsense", f"{shown(reply.url)} answered {reply.content_type}, not A2A")


async def _soon(reads: AsyncIterator[list[bytes | Unreadable]]) -> list[bytes | Unreadable] | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE):
            return await anext(reads, None)
    return None
