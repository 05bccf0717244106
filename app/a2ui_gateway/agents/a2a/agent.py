"""An A2A agent: sending a message, and seeing its task to the end."""

import asyncio
import math
import time
from contextlib import aclosing
from functools import cache

from yarl import URL

from a2ui_gateway.agents.a2a.calls import GRACE, TASK_GONE, UNSUPPORTED, Batches, Calls
from a2ui_gateway.agents.a2a.card import Profile, discover
from a2ui_gateway.agents.a2a.follow import Follower, trust_after
from a2ui_gateway.agents.a2a.turn import Position, Turn
from a2ui_gateway.agents.a2a.wire import Refusal
from a2ui_gateway.agents.addresses import http_url, moved, same_server
from a2ui_gateway.agents.http import Http
from a2ui_gateway.agents.interface import Card, Media, Request, TransportError, User
from a2ui_gateway.agents.options import AgentOptions
from a2ui_gateway.agents.outgoing import metadata
from a2ui_gateway.protocol.carriage import capabilities
from a2ui_gateway.protocol.changes import Json


class A2aAgent:
    def __init__(self, address: URL, options: AgentOptions) -> None:
        self._http = Http(address, options)
        self._options = options
        self._profile: Profile | None = None
        self._discovery: asyncio.Task[Profile] | None = None
        self._stale = False
        """The agent may have come back as another version, at another path."""
        self._refuses_streams = False
        self._capabilities = cache(
            lambda inline: capabilities(options.catalog_ids, options.inline_catalogs if inline else ())
        )

    async def card(self) -> Card:
        return (self._profile or await self._discover()).card

    async def send(self, request: Request) -> Batches:
        profile = await self._discover()
        calls = Calls(self._http, profile.dialect, request.user)
        turn = Turn(Position.before(request), profile.card.name, self._options.limits.message_size)
        said = metadata(request, self._capabilities(profile.accepts_inline_catalogs))
        streams, began, cause = profile.streams and not self._refuses_streams, time.monotonic(), None
        while True:
            message = profile.dialect.message(request, said, turn.position.context, turn.position.task)
            try:
                async with (
                    calls.open("stream" if streams else "send", {"message": message}) as reply,
                    aclosing(calls.read(reply, turn)) as batches,
                ):
                    async for batch in batches:
                        if batch:
                            yield batch
                break
            except Refusal as refusal:
                if turn.accepted:
                    raise calls.error("interrupted", f"the agent broke off with {refusal}") from None
                if turn.position.task and refusal.code in TASK_GONE:
                    turn.leave_task()
                elif streams and refusal.code in (*UNSUPPORTED, 404):
                    streams, self._refuses_streams = False, True
                else:
                    self._stale = True
                    raise calls.error("refused", f"the agent answered {refusal}") from None
            except TransportError as error:
                if turn.outcome is None and (error.failure != "interrupted" or not turn.position.task):
                    self._stale |= error.failure in ("unreachable", "nonsense")
                    raise
                if turn.accepted or not await _was_turned_away(calls, turn):
                    cause = error
                    break
                turn.leave_task()

        if turn.position.task and not turn.ended and (cause or (turn.tasked and not turn.outcome)):
            lasted = time.monotonic() - began
            # Only 1.0 can be relied on to fail a task whose agent has crashed.
            doubt = trust_after(lasted) if cause else max(GRACE, 3 * lasted)
            trust = doubt if streams and not (cause and profile.dialect.modern) else math.inf
            async with aclosing(_see_out(calls, turn, streams, trust, cause)) as batches:
                async for batch in batches:
                    yield batch
        yield turn.finish()

    async def resume(self, checkpoint: Json, user: User | None) -> Batches:
        position = Position.read(checkpoint)
        if not (position.open and position.task):
            raise TransportError("interrupted", "the turn had no task to go back to")
        profile = await self._discover()
        calls = Calls(self._http, profile.dialect, user)
        turn = Turn(position, profile.card.name, self._options.limits.message_size, resumed=True)
        cause = TransportError("interrupted", "the turn was resumed")
        async with aclosing(_see_out(calls, turn, profile.streams, math.inf, cause)) as batches:
            async for batch in batches:
                yield batch
        yield turn.finish()

    async def cancel(self, checkpoint: Json, user: User | None) -> None:
        position = Position.read(checkpoint)
        if position.task and (position.open or position.waiting):
            calls = Calls(self._http, (await self._discover()).dialect, user)
            try:
                await calls.task("cancel", position.task)
            except Refusal as refusal:
                if refusal.code not in TASK_GONE + UNSUPPORTED:
                    raise calls.error("refused", f"cancelling failed with {refusal}") from None

    def relays(self, url: str) -> bool:
        return self._locate(url) is not None

    async def media(self, url: str) -> Media:
        if not self.relays(url):
            await self.card()
        return await self._http.media(self._locate(url))

    def secrets(self) -> list[str]:
        return self._http.secrets()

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


async def _see_out(calls: Calls, turn: Turn, streams: bool, trust: float, cause: Exception | None) -> Batches:
    """Without a `cause`, the agent ended its answer itself, so what it has said may be all that it had."""
    try:
        async with aclosing(Follower(calls, turn, subscribes=streams, trust=trust).follow()) as batches:
            async for batch in batches:
                if batch:
                    yield batch
    except Refusal as refusal:
        if cause or not turn.progress:
            raise calls.error("interrupted", f"reading the task failed with {refusal}") from None
        return
    if turn.outcome is None and cause:
        raise TransportError("interrupted", f"{cause}, and the task shows no life")
    if turn.outcome is None and not streams:
        raise TransportError("timeout", "the task made no progress for too long")


async def _was_turned_away(calls: Calls, turn: Turn) -> bool:
    """0.3 HTTP+JSON refuses a stream by breaking it. Only the task can prove that this is what happened."""
    if calls.dialect.modern or not calls.dialect.rest:
        return False
    try:
        task = await calls.task("get", turn.position.task)
    except Refusal as refusal:
        return refusal.code == 404
    return task.has_ended and bool(task.history) and not turn.is_in(task)
