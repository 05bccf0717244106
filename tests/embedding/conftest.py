from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from a2ui_gateway.rendering.styles import STATIC
from servers import serving


@pytest.fixture
def host():
    """A site that serves `body`. It is called localhost, so a gateway on 127.0.0.1 is a third party."""
    site = SimpleNamespace(body="")
    page = Route("/", lambda _: HTMLResponse(f"<!doctype html><title>Host</title>{site.body}"))
    with serving(Starlette(routes=[page, Mount("/lib", StaticFiles(directory=STATIC / "vendor"))])) as url:
        site.url, site.port = url.replace("127.0.0.1", "localhost"), int(url.rpartition(":")[2])
        yield site
