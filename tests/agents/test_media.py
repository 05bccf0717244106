"""The agent's own images, sounds and videos."""

import pytest
from starlette.responses import HTMLResponse, RedirectResponse, Response

from a2ui_gateway.agents.interface import Media, TransportError
from agents.talking import Handwritten

pytestmark = pytest.mark.anyio
PNG = Response(b"png", media_type="image/png")


async def test_the_origin_that_the_card_claims_is_fetched_from_the_configured_one():
    server = Handwritten(PNG, url="http://0.0.0.0:10002/")
    server.pages["/a b.png"] = lambda request: Response(
        request.url.query, media_type="application/octet-stream"
    )
    async with server.connected() as agent:
        assert agent.relays(server.url + "/a.png")
        assert await agent.media("http://localhost:10002/a%20b.png?v=1") == Media("image/png", b"v=1")
        assert await agent.media("/a b.png?v=2") == Media("image/png", b"v=2")
        assert await agent.media("a b.png") == Media("image/png", b"")
        assert agent.relays("http://127.0.0.1:10002/a.png")
        for url in (
            "http://localhost:10003/",
            "http://localhost:10002@other.invalid/",
            "http://[",
            "//other.invalid/a.png",
            "data:,",
        ):
            assert not agent.relays(url)


async def test_only_small_media_from_that_origin():
    other, server = Handwritten(PNG), Handwritten(PNG)
    with other.serving() as elsewhere:
        server.pages |= {
            "/page.png": lambda request: HTMLResponse("<script>"),
            "/large.png": lambda request: Response(b"x" * 101, media_type="image/png"),
            "/away.png": lambda request: RedirectResponse(elsewhere),
        }
        async with server.connected(media_size=100) as agent:
            causes = {"page": "text/html", "large": "over 100", "away": "redirects", "none": "404"}
            for name, cause in causes.items():
                with pytest.raises(TransportError, match=cause):
                    await agent.media(f"{server.url}/{name}.png")
            with pytest.raises(TransportError, match="own host"):
                await agent.media(elsewhere + "/a.png")
    assert other.requests == []
