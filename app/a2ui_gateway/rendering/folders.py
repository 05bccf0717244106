"""The files of a catalog's folder, however they were saved."""

import json
import re
import sys
from base64 import b64encode
from collections.abc import Callable
from hashlib import blake2b
from inspect import isfunction
from mimetypes import guess_type
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any
from urllib.parse import quote

from a2ui_gateway.protocol.problems import unknown

CSS_URL = re.compile(r"""url\(\s*(["']?)(?:\./)?static/(.+?)\1\s*\)""")


class CatalogError(ValueError):
    """A mistake in a catalog or template folder, named by file and line."""


def read_text(file: Path) -> str:
    try:
        content = file.read_bytes()
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise CatalogError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise CatalogError(f"{file}:{line}: this is not UTF-8; save the file as UTF-8") from None


def read_json(file: Path) -> Any:
    try:
        return json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise CatalogError(f"{file}:{error.lineno}: not JSON at column {error.colno}: {error.msg}") from None


def mistake(file: Path, cause: str, *near: str) -> CatalogError:
    """Placed at the last of the JSON strings `near`, each of which is looked for after the one before."""
    source, at = read_text(file), 0
    for text in near:
        quoted = json.dumps(text, ensure_ascii=False)
        found = re.compile(rf"{re.escape(quoted)}\s*:").search(source, at)
        at = max(at, found.start() if found else source.find(quoted, at))
    line = source.count("\n", 0, at) + 1
    return CatalogError(f"{file}:{line}: {cause}")


def visible(folder: Path, pattern: str) -> list[Path]:
    """Without the hidden files that editors and macOS leave."""
    found = (file for file in sorted(folder.glob(pattern)) if file.is_file())
    return [file for file in found if not any(part[0] == "." for part in file.relative_to(folder).parts)]


class Folder:
    """All of a catalog but its schema and templates."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        """What its templates' names and its static files' addresses start with."""
        files = visible(path / "static", "**/*")
        self.static = {file.relative_to(path / "static").as_posix(): file.read_bytes() for file in files}
        self.version = blake2b(b"".join(self.static.values()), digest_size=5).hexdigest()
        self.functions = _run(path / "functions.py") if (path / "functions.py").exists() else {}
        self._sheets = {file: read_text(file) for file in visible(path, "*.css")}
        for file, source in self._sheets.items():
            for found in CSS_URL.finditer(source):
                if found[2] not in self.static:
                    line = source.count("\n", 0, found.start()) + 1
                    raise CatalogError(f"{file}:{line}: {unknown('static file', found[2], self.static)}")

    def url(self, name: str, base: str | None) -> str:
        """A static file's address, or the file itself for a page that has no server."""
        content = self.static[name]
        if base is None:
            return f"data:{guess_type(name)[0] or ''};base64,{b64encode(content).decode()}"
        return f"{base}static/{self.version}/{quote(f'{self.name}/{name}')}"

    def css(self, inline: bool) -> str:
        base = None if inline else "../../"
        return CSS_URL.sub(
            lambda found: f'url("{self.url(found[2], base)}")', "\n".join(self._sheets.values())
        )


def _run(file: Path) -> dict[str, Callable[..., Any]]:
    """The public functions of a Python file."""
    source, module = read_text(file), ModuleType(f"a2ui_catalog_{hash(file.resolve()):x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, file, "exec"), vars(module))
    except SyntaxError as error:
        raise CatalogError(f"{error.filename}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        line = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)][-1]
        raise CatalogError(f"{file}:{line}: {type(error).__name__}: {error}") from None
    return {name: each for name, each in vars(module).items() if name[0] != "_" and isfunction(each)}
