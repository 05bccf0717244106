"""An A2A agent: sending a message, and following its task to the end."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache

from yarl import URL

from a2ui_gateway.agents.a2a.card import Profile, discover
from a2ui_gateway.agents.a2a.dialects import Operation
from a2ui_gateway.agents.a2a.turn import Position, Turn
from a2ui_gateway.agents.a2a.wire import Event, Refusal, read_event
from a2ui_gateway.agents.addresses import http_url, moved, same_server, shown
from a2ui_gateway.agents.framing import TOO_DEEP, parse
from a2ui_gateway.agents.http import BRIEF, Http, Response, is_stream, payloads, read
from a2ui_gateway.agents.interface import AgentEvent, Card, Media, Request, TransportError, Unreadable, User
from a2ui_gateway.agents.options import AgentOptions
from a2ui_gateway.agents.outgoing import metadata
from a2ui_gateway.protocol.carriage import capabilities
from a2ui_gateway.protocol.changes import Json

Batches = AsyncGenerator[list[AgentEvent], None]

# JSON-RPC codes, then HTTP statuses. Servers do not agree on how to say that a task has finished.
_TASK_GONE = (-32001, -32002, -32004, -32600, -32602, 400, 404, 409)
_UNSUPPORTED = (-32601, -32004, 405, 501)

GRACE = 2.0
"""Seconds for which an agent that seems to have finished may still add something."""
PATIENCE = 10.0
"""Seconds for which a task may show no life, once its stream has broken and cannot be joined again."""


class A2aAgent:
    def __init__(self, address: URL, options: AgentOptions) -> None:
        self._http = Http(address, options)
        self._options = options
        self._profile: Profile | None = None
        self._discovery: asyncio.Task[Profile] | None = None
        self._stale = False
        self._refuses_streams = False
        self._capabilities = cache(
            lambda inline: capabilities(options.catalog_ids, options.inline_catalogs if inline else ())
        )

    async def card(self) -> Card:
        return (self._profile or await self._discover()).card

    async def send(self, request: Request) -> Batches:
        profile = await self._discover()
        turn = Turn(Position.before(request), profile.card.name, self._options.limits.message_size)
        async with aclosing(self._finishing(turn, self._send(profile, turn, request))) as batches:
            async for batch in batches:
                yield batch

    async def resume(self, checkpoint: Json, user: User | None) -> Batches:
        position = Position.read(checkpoint)
        if not (position.open and position.task):
            raise TransportError("interrupted", "the turn had no task to go back to")
        profile = await self._discover()
        turn = Turn(position, profile.card.name, self._options.limits.message_size, resumed=True)
        cause = TransportError("interrupted", "the task could not be followed")
        async with aclosing(self._finishing(turn, self._follow(profile, turn, user, cause))) as batches:
            async for batch in batches:
                yield batch

    async def cancel(self, checkpoint: Json, user: User | None) -> None:
        position = Position.read(checkpoint)
        if position.task and (position.open or position.waiting):
            try:
                await self._task(await self._discover(), "cancel", position.task, user)
            except Refusal as refusal:
                if refusal.code not in _TASK_GONE + _UNSUPPORTED:
                    raise self._http.error("refused", f"cancelling failed with {refusal}", user) from None

    def relays(self, url: str) -> bool:
        return self._locate(url) is not None

    async def media(self, url: str) -> Media:
        if not self.relays(url):
            await self.card()
        return await self._http.media(self._locate(url))

    async def close(self) -> None:
        if self._discovery:
            self._discovery.cancel()
        await self._http.close()

    def _locate(self, link: str) -> URL | None:
        url, profile = http_url(link), self._profile
        if url and profile and profile.claimed and same_server(url, profile.claimed):
            return moved(url, self._http.address, profile.mount)
        return self._http.own(link)

    async def _discover(self) -> Profile:
        """Callers share one attempt, so that a thousand do not queue for an agent that is down."""
        if self._profile and not self._stale:
            return self._profile
        if self._discovery is None or self._discovery.done():
            self._discovery = asyncio.create_task(discover(self._http))
            # Its error counts as seen even if every caller has left.
            self._discovery.add_done_callback(lambda task: task.cancelled() or task.exception())
        self._profile = await asyncio.shield(self._discovery)
        self._stale = self._refuses_streams = False
        return self._profile

    async def _finishing(self, turn: Turn, batches: Batches) -> Batches:
        async with aclosing(batches):
            try:
                async for batch in batches:
                    if batch:
                        yield batch
            except TransportError as error:
                # The agent may come back as another version, at another path.
                self._stale |= not turn.accepted and error.failure != "unauthorized"
                raise
        yield turn.finish()

    async def _send(self, profile: Profile, turn: Turn, request: Request) -> Batches:
        user, cause = request.user, None
        said = metadata(request, self._capabilities(profile.accepts_inline_catalogs))
        streams = profile.streams and not self._refuses_streams
        while True:
            message = profile.dialect.message(request, said, turn.position.context, turn.position.task)
            try:
                async with (
                    self._open(profile, "stream" if streams else "send", {"message": message}, user) as reply,
                    aclosing(self._read(reply, turn)) as batches,
                ):
                    async for batch in batches:
                        yield batch
            except Refusal as refusal:
                if turn.accepted:
                    raise self._http.error(
                        "interrupted", f"the agent broke off with {refusal}", user
                    ) from None
                if turn.position.task and refusal.code in _TASK_GONE:
                    turn.leave_task()
                elif streams and refusal.code in (*_UNSUPPORTED, 404):
                    streams, self._refuses_streams = False, True
                else:
                    raise self._http.error("refused", f"the agent answered {refusal}", user) from None
                continue
            except TransportError as error:
                if turn.outcome is None and (error.failure != "interrupted" or not turn.position.task):
                    raise
                cause = error
            break
        if turn.position.task and (cause or turn.tasked) and not (turn.ended or (turn.outcome and not cause)):
            async with aclosing(self._follow(profile, turn, user, cause)) as batches:
                async for batch in batches:
                    yield batch

    async def _follow(
        self, profile: Profile, turn: Turn, user: User | None, cause: TransportError | None
    ) -> Batches:
        """Follow the task until it settles. Without a `cause`, the agent itself ended its answer."""
        subscribes = profile.streams and not self._refuses_streams
        patience = min(PATIENCE if cause else GRACE, self._options.timeout)
        alive, pause = time.monotonic(), 0.05
        while True:
            progress = (turn.position.messages, dict(turn.position.marks))
            began, refusal, reached = time.monotonic(), None, True
            try:
                if subscribes:
                    try:
                        async with aclosing(self._subscribe(profile, turn, user)) as batches:
                            async for batch in batches:
                                yield batch
                    except Refusal as error:
                        refusal = error
                if refusal or not subscribes or not turn.outcome:
                    yield await self._poll(profile, turn, user)
            except Refusal as error:
                if cause or not turn.has_spoken:
                    raise self._http.error(
                        "interrupted", f"reading the task failed with {error}", user
                    ) from None
                return
            except TransportError as error:
                if error.failure not in ("interrupted", "unreachable", "refused") or not turn.accepted:
                    raise (error if turn.accepted else cause or error) from None
                cause, reached = cause or error, False
                patience = min(PATIENCE, self._options.timeout)
            if turn.outcome:
                return
            subscribes = subscribes and not (refusal and refusal.code in _UNSUPPORTED)
            now = time.monotonic()
            held_open = subscribes and turn.attached and now - began > 1
            if held_open or progress != (turn.position.messages, turn.position.marks):
                alive, pause = now, 0.05
            if reached and not subscribes:
                if now - alive > self._options.timeout:
                    raise TransportError("timeout", "the task made no progress for too long")
            elif now - alive > patience:
                if cause:
                    raise TransportError("interrupted", f"{cause}, and the task shows no life")
                return
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 2.0)

    async def _subscribe(self, profile: Profile, turn: Turn, user: User | None) -> Batches:
        """1.0 begins a subscription with the task. In 0.3 it is read once nothing more can be missed."""
        turn.attached = turn.subscribed = False
        if not turn.accepted:
            yield await self._poll(profile, turn, user)
            if turn.outcome:
                return
        turn.outcome, turn.ended = None, False
        async with self._open(profile, "subscribe", {"id": turn.position.task}, user) as reply:
            turn.attached = is_stream(reply)
            if turn.attached and not profile.dialect.modern:
                yield await self._poll(profile, turn, user)
                turn.subscribed = True
            if not turn.outcome:
                async with aclosing(self._read(reply, turn, rejoined=True)) as batches:
                    async for batch in batches:
                        yield batch

    async def _poll(self, profile: Profile, turn: Turn, user: User | None) -> list[AgentEvent]:
        task = await self._task(profile, "get", turn.position.task, user)
        if not turn.accepted and not turn.has_request(task):
            raise Refusal(None, "the task does not have the message")
        return turn.batch(turn.take(task))

    async def _task(self, profile: Profile, operation: Operation, task: str, user: User | None) -> Event:
        async with self._open(profile, operation, {"id": task}, user) as reply:
            event = read_event(parse(await read(reply, self._options.limits.message_size) or b""))
        if event is None:
            raise Refusal(None, "the answer is too large, or is not a task")
        return event

    @asynccontextmanager
    async def _open(
        self, profile: Profile, operation: Operation, params: Json, user: User | None
    ) -> AsyncIterator[Response]:
        call = profile.dialect.call(operation, params)
        silence = BRIEF if operation in ("get", "cancel") else self._options.timeout
        async with self._http.open(
            call.method, call.url, headers=call.headers, body=call.body, user=user, silence=silence
        ) as reply:
            if reply.status >= 300:
                body = await read(reply, 100_000) or b""
                rejection = self._http.rejection(call.url, reply.status, user, body.decode(errors="replace"))
                if rejection.failure != "refused":
                    raise rejection
                try:
                    read_event(parse(body))
                except Refusal as refusal:
                    if isinstance(refusal.code, int) and refusal.code < 0:
                        raise
                raise Refusal(reply.status, rejection)
            yield reply

    async def _read(self, reply: Response, turn: Turn, *, rejoined: bool = False) -> Batches:
        """Reads until the agent hangs up, as neither a state nor `final` is sure to be the last word."""
        understood = False
        async with aclosing(payloads(reply, self._options.limits.message_size)) as reads:
            while not (rejoined and turn.outcome):
                found = None
                if turn.ended:
                    with suppress(TimeoutError):
                        found = await asyncio.wait_for(anext(reads, None), GRACE)
                else:
                    found = await anext(reads, None)
                if found is None:
                    break
                events: list[AgentEvent] = []
                try:
                    for payload in found:
                        value = payload if isinstance(payload, Unreadable) else parse(payload)
                        if event := read_event(value):
                            understood = True
                            if not (turn.subscribed and event.is_task):
                                events += turn.take(event)
                        elif isinstance(value, Unreadable) and _was_meant(payload, value, reply):
                            understood = True
                            events.append(value)
                except Refusal:
                    yield turn.batch(events)
                    raise
                yield turn.batch(events)
        if not understood and not rejoined:
            raise self._http.error("nonsense", f"{shown(reply.url)} answered {reply.content_type}, not A2A")


def _was_meant(payload: bytes | Unreadable, problem: Unreadable, reply: Response) -> bool:
    """A stream may hold such words as "ping" and "[DONE]". A whole answer that is not JSON is nonsense."""
    if isinstance(payload, Unreadable) or problem is TOO_DEEP:
        return True
    return is_stream(reply) and payload.lstrip().startswith(b"{")
