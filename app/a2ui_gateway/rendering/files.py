"""Which of a visitor's files an input takes."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from mimetypes import MimeTypes
from typing import Literal

from msgspec import Struct

LARGEST, MOST = 25_000_000, 20
"""Bytes in a file, and files in an input, whatever an agent asks for."""
UNKNOWN = "application/octet-stream"
MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)
INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "application/pdf": rb".{0,1024}%PDF-",
    "application/x-executable": rb"\x7fELF|MZ.{0,62}\x00",
}


class Chosen(Struct, frozen=True):
    """As the browser sent it."""

    name: str
    media_type: str
    data: bytes


class Held(Struct, frozen=True):
    id: str
    name: str
    media_type: str
    size: int


class Refusal(Struct, frozen=True):
    name: str
    cause: Literal["size", "type", "empty", "count"]


class Holding(Struct, frozen=True):
    """An input's view state."""

    files: list[Held] = []
    refusals: list[Refusal] = []


class Intake(Struct, frozen=True):
    accept: Sequence[str]
    """Media types such as image/*, and endings such as .csv. With none, any file will do."""
    size: int
    most: int

    def take(self, held: Iterable[Held], chosen: Iterable[Chosen]) -> tuple[Holding, dict[str, bytes]]:
        """What the input holds after a choice, and the new content by id."""
        files = {file.name: file for file in held}
        refusals, content = [], {}
        for file in chosen:
            name = _plain_name(file.name)
            media_type, honest = _media_type(name, file)
            if not self._accepts(name if honest else "", media_type):
                refusals.append(Refusal(name, "type" if file.data else "empty"))
            elif not 0 < len(file.data) <= self.size:
                refusals.append(Refusal(name, "size" if file.data else "empty"))
            elif len(files) >= self.most > 1 and name not in files:
                refusals.append(Refusal(name, "count"))
            else:
                id = blake2b(file.data, digest_size=16).hexdigest()
                files = (files if self.most > 1 else {}) | {name: Held(id, name, media_type, len(file.data))}
                content[id] = file.data
        kept = {file.id: content[file.id] for file in files.values() if file.id in content}
        return Holding(list(files.values()), refusals[:MOST]), kept

    def _accepts(self, name: str, media_type: str) -> bool:
        kinds = {media_type, media_type.partition("/")[0] + "/*"}
        return not self.accept or any(
            name.lower().endswith(each) or _named_type(f"a{each}") == media_type
            if each.startswith(".")
            else each in kinds
            for each in self.accept
        )


def intake(accept: Sequence[str], size: float, most: float) -> Intake:
    words = [word for each in accept[:50] for word in each.lower().replace(",", " ").split()]
    kinds = [word if "/" in word else "." + word.lstrip("*.") for word in words]
    return Intake(
        [] if {"*/*", "."} & set(kinds) else [kind.replace("image/jpg", "image/jpeg") for kind in kinds],
        int(min(max(size, 1), LARGEST)),
        int(min(max(most, 1), MOST)),
    )


def _plain_name(name: str) -> str:
    """With no folder, and none of the marks that make an ending look like another."""
    name = INVISIBLE.sub("", re.split(r"[/\\]", name)[-1]).strip()
    return (name if len(name) <= 200 else f"{name[:150]}…{name[-49:]}") if name.strip(".") else "file"


@cache
def _types() -> MimeTypes:
    """Python's own table, not the machine's, so that replicas agree."""
    return MimeTypes()


def _named_type(name: str) -> str | None:
    return _types().types_map[True].get("." + name.rpartition(".")[2].lower())


def _media_type(name: str, file: Chosen) -> tuple[str, bool]:
    """The type by its first bytes where they tell, and whether that is the type which the file claims."""
    declared = file.media_type.lower() if MEDIA_TYPE.fullmatch(file.media_type) else UNKNOWN
    claimed = _named_type(name) or declared
    if claimed in SIGNATURES and re.match(SIGNATURES[claimed], file.data, re.DOTALL):
        return claimed, True
    found = [kind for kind, start in SIGNATURES.items() if re.match(start, file.data[:64], re.DOTALL)]
    if found or claimed in SIGNATURES:
        return (found or [UNKNOWN])[0], not claimed.startswith(("image/", "text/", "application/pdf"))
    return claimed, True
