"""What the transports without a card or tasks have in common."""

from collections.abc import AsyncGenerator

from yarl import URL

from a2ui_gateway.agents.http import Http
from a2ui_gateway.agents.interface import AgentEvent, Card, Media, TransportError, User
from a2ui_gateway.agents.options import AgentOptions
from a2ui_gateway.protocol.carriage import capabilities
from a2ui_gateway.protocol.changes import Json


class DirectAgent:
    """A turn lasts as long as its connection."""

    def __init__(self, address: URL, options: AgentOptions) -> None:
        self.http = Http(address, options)
        self.url = self.http.endpoint or self.http.address
        self.limit = options.limits.message_size
        self.capabilities = capabilities(options.catalog_ids, ())

    async def card(self) -> Card:
        return Card("Agent")

    async def resume(self, checkpoint: Json, user: User | None) -> AsyncGenerator[list[AgentEvent], None]:
        raise TransportError("interrupted", "this transport cannot go back to a turn")
        yield

    async def cancel(self, checkpoint: Json, user: User | None) -> None:
        """Closing the turn's generator has hung up, which is all that can be done."""

    def relays(self, url: str) -> bool:
        return self.http.own(url) is not None

    async def media(self, url: str) -> Media:
        return await self.http.media(self.http.own(url))

    def secrets(self) -> list[str]:
        return self.http.secrets()

    async def close(self) -> None:
        await self.http.close()
