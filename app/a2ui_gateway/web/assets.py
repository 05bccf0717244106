"""Static files: compressed once, and cached for good under a name that follows their content."""

import gzip
import re
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from mimetypes import guess_type
from pathlib import Path
from posixpath import dirname, normpath

from rjsmin import jsmin
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.styles import STATIC, stylesheet

FOREVER = "public, max-age=31536000, immutable"
IMPORT = re.compile(rb"^import .*'(.+)';\r?$", re.MULTILINE)
HTMX = "vendor/htmx/htmx.esm.min.js"
JOINED = ("js/page.js", "embed/frame.js", "embed/conversation.js")
ALONE = ("embed/element.js", "embed/inline.js", "embed/shelter.js")
compressed = cache(gzip.compress)


class Assets:
    def __init__(self, kit: Kit, stylesheets: Iterable[Path]) -> None:
        sources = {file.relative_to(STATIC).as_posix(): file.read_bytes() for file in STATIC.glob("*/*.js")}
        self.files: dict[str, bytes] = {name: jsmin(_joined(name, sources)) for name in JOINED}
        self.files |= {name: jsmin(sources[name]) for name in ALONE} | {HTMX: (STATIC / HTMX).read_bytes()}
        css = stylesheet(kit, stylesheets)
        self.tokens = sorted(set(re.findall(r"--a2ui-[\w-]+", css)))
        self.files["gateway.css"] = css.encode()
        # Scoped, so that not even a catalog's or the operator's rules reach a host's page.
        scoped = css.replace(":root", ".a2ui")
        embedded = f"@scope (.a2ui-embed) {{\n{scoped}\n}}\n{(STATIC / 'embed/embed.css').read_text()}"
        self.files["embed.css"] = embedded.encode()
        self.version = blake2b(b"".join(self.files.values()), digest_size=5).hexdigest()
        self._versions = {self.version, *(catalog.files.version for catalog in kit.loaded)}
        for catalog in kit.loaded:
            self.files |= {f"{catalog.name}/{name}": file for name, file in catalog.files.static.items()}

    def respond(self, request: Request, name: str, version: str) -> Response:
        if name not in self.files:
            raise HTTPException(404)
        # During a rolling upgrade, a replica may be asked for another's version.
        return file_response(
            request, name, self.files[name], FOREVER if version in self._versions else "no-cache"
        )


def _needed(name: str, sources: dict[str, bytes]) -> list[str]:
    """Our modules that `name` imports, each before any that imports it, and then itself."""
    paths = (path.decode() for path in IMPORT.findall(sources[name]))
    imported = (normpath(f"{dirname(name)}/{path}") for path in paths if "vendor/" not in path)
    return list(dict.fromkeys([*(each for module in imported for each in _needed(module, sources)), name]))


def _joined(name: str, sources: dict[str, bytes]) -> bytes:
    """One file loads sooner than many. So the modules' top-level names must differ."""
    modules = b"".join(sources[module] for module in _needed(name, sources))
    return f"import htmx from '../{HTMX}';\n".encode() + IMPORT.sub(b"", modules)


def file_response(request: Request, name: str, body: bytes, caching: str) -> Response:
    headers = {"cache-control": caching, "vary": "accept-encoding"}
    if accepts_gzip(request):
        body, headers["content-encoding"] = compressed(body), "gzip"
    return Response(body, media_type=guess_type(name)[0], headers=headers)


def accepts_gzip(request: Request) -> bool:
    return "gzip" in request.headers.get("accept-encoding", "")
