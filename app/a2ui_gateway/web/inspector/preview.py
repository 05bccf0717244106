"""A gateway whose agent is a file. Each version of the file is played into a conversation of its own."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from urllib.parse import urlencode

from msgspec import Struct
from msgspec.json import encode
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from a2ui_gateway.agents import interface, tap
from a2ui_gateway.agents.interface import AgentEvent, Card, Finished, Media, Text, TransportError, Ui, User
from a2ui_gateway.conversation.posts import Post
from a2ui_gateway.offline.findings import Finding, unreadable
from a2ui_gateway.offline.playback import Playback
from a2ui_gateway.offline.script import Exchange, exchanges
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.reader import read_file
from a2ui_gateway.settings import Settings
from a2ui_gateway.web import pages
from a2ui_gateway.web.app import build_app
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.inspector.history import consult
from a2ui_gateway.web.inspector.traffic import pretty
from a2ui_gateway.web.visit import Visit, new_id, visit_of

KEPT = 3
"""Earlier plays that stay in memory, for other tabs."""
PATIENCE = 60
"""Seconds that a page waits for one turn of its file to be played."""


class Edition(Struct):
    """The file as it was saved once."""

    version: str
    content: bytes | str
    """Or why it cannot be read."""
    script: list[Exchange]
    findings: list[Finding]


class Preview:
    """`read` gives the file's bytes or raises ValueError. `tell` hears each version's problems."""

    def __init__(
        self, name: str, read: Callable[[], bytes], tell: Callable[[list[Finding]], None], settings: Settings
    ) -> None:
        self._name, self._read, self._tell = name, read, tell
        self._answers: dict[str, list[AgentEvent]] = {}
        """By conversation, what the file says next."""
        self._playing = asyncio.Lock()
        self._gateway = Gateway(settings, agent=self)
        self.edition = self._load(self._content())

    def app(self) -> Starlette:
        app = build_app(self._gateway)
        app.router.routes[:0] = [Route("/", self._page), Route("/preview-version", self._version)]
        app.state.preview = self
        return app

    async def _version(self, request: Request) -> Response:
        async with self._playing:
            await asyncio.to_thread(self._follow)
        return PlainTextResponse(self.edition.version, headers={"cache-control": "no-store"})

    async def _page(self, request: Request) -> Response:
        async with self._playing:
            await asyncio.to_thread(self._follow)
            edition = request.state.edition = self.edition
            query = {"c": edition.version, "from": "0", **request.query_params}
            request = Request({**request.scope, "query_string": urlencode(query).encode()})
            visit = await visit_of(request)
            await self._play(visit, edition)
        # On a first visit the visitor was named just now, and the page must be drawn for the same one.
        named = Response()
        visit.remember(named)
        for cookie in named.headers.getlist("set-cookie"):
            name, _, value = cookie.partition(";")[0].partition("=")
            request.cookies[name] = value
        return await pages.conversation_page(request)

    async def _play(self, visit: Visit, edition: Edition) -> None:
        conversation = visit.conversation()
        if await conversation.look(visit.audience, 0, lambda view, _: view.number):
            return
        for label, _ in (await self._gateway.hub.owned(visit.context, visit.visitor.id))[KEPT:]:
            await self._gateway.hub.open(visit.context, visit.visitor.id, label.id).delete()
        for count, exchange in enumerate(edition.script, 1):
            self._answers[conversation.journal.key] = exchange.answer
            await conversation.submit(Post(author="file", count=count, say=exchange.said), visit.viewpoint)
            await conversation.settle(PATIENCE)

    def _content(self) -> bytes | str:
        try:
            return self._read()
        except ValueError as error:
            return str(error)

    def _follow(self) -> None:
        """The content is compared, so it does not matter how an editor saves."""
        if (content := self._content()) != self.edition.content:
            self.edition = self._load(content)

    def _load(self, content: bytes | str) -> Edition:
        if isinstance(content, str):
            script, findings = [], [unreadable(content)]
        else:
            try:
                messages = read_file(content)
                findings = Playback(messages, self._gateway.kit).findings
            except ValueError as error:
                messages, findings = [], [unreadable(str(error))]
            script = exchanges(content, messages, self._name)
        self._tell(findings)
        return Edition(new_id(), content, script, findings)

    # What follows makes it an Agent.

    async def card(self) -> Card:
        return Card(self._name, "There is nothing to show yet. This page follows the file.")

    async def send(self, request: interface.Request) -> AsyncGenerator[list[AgentEvent], None]:
        outgoing = {"text": request.text, "a2ui": request.ui, "metadata": request.metadata}
        tap.note(True, "Not sent: this is a preview", encode({k: v for k, v in outgoing.items() if v}))
        answer = self._answers.pop(request.conversation, None)
        if answer is None:
            answer = [Text("preview", await self._explain(request))]
        for event in answer:
            if isinstance(event, Ui):
                tap.note(False, body=encode(event.message))
        yield [*answer, Finished("completed")]

    async def _explain(self, request: interface.Request) -> str:
        if not request.ui:
            return "This is a preview, so no agent hears you."
        conversation = self._gateway.hub.loaded[request.conversation]
        sent = [*request.ui, *filter(None, [request.metadata])]
        blocks = await consult(
            conversation, lambda history: [pretty(history.secrets.value(each)) for each in sent]
        )
        return "This would be sent to the agent:" + "".join(f"\n\n```json\n{block}\n```" for block in blocks)

    async def resume(self, checkpoint: Json, user: User | None) -> AsyncGenerator[list[AgentEvent], None]:
        raise TransportError("interrupted", "a preview has one process")
        yield

    async def cancel(self, checkpoint: Json, user: User | None) -> None:
        """A file's turn is over at once."""

    def relays(self, url: str) -> bool:
        return False

    async def media(self, url: str) -> Media:
        raise TransportError("refused", "a file has no media of its own")

    def secrets(self) -> list[str]:
        return []

    async def close(self) -> None:
        """Nothing is held open."""
