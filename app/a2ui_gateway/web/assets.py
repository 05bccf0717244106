"""Static files: compressed once, and cached for good under a name that follows their content."""

import gzip
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from mimetypes import guess_type
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.styles import STATIC, stylesheet

FOREVER = "public, max-age=31536000, immutable"
compressed = cache(gzip.compress)


class Assets:
    def __init__(self, kit: Kit, stylesheets: Iterable[Path]) -> None:
        scripts = [*sorted(STATIC.glob("js/*.js")), *STATIC.glob("vendor/htmx/*.js")]
        self.files = {file.relative_to(STATIC).as_posix(): file.read_bytes() for file in scripts}
        self.files["gateway.css"] = stylesheet(kit, stylesheets).encode()
        for catalog in kit.catalogs.values():
            for file in sorted(catalog.folder.glob("static/**/*")):
                if file.is_file():
                    self.files[f"{catalog.name}/{file.relative_to(catalog.folder / 'static').as_posix()}"] = (
                        file.read_bytes()
                    )
        self.version = blake2b(b"".join(self.files.values()), digest_size=5).hexdigest()

    def respond(self, request: Request, name: str, version: str) -> Response:
        if name not in self.files:
            raise HTTPException(404)
        # During a rolling upgrade, a replica may be asked for another's version.
        headers = {
            "cache-control": FOREVER if version == self.version else "no-cache",
            "vary": "accept-encoding",
        }
        body = self.files[name]
        if accepts_gzip(request):
            body, headers["content-encoding"] = compressed(body), "gzip"
        return Response(body, media_type=guess_type(name)[0], headers=headers)


def accepts_gzip(request: Request) -> bool:
    return "gzip" in request.headers.get("accept-encoding", "")
