"""A visitor's files in the store.

Each is a log of one entry, so any replica can read it and no snapshot holds it. State has only references.
"""

from collections.abc import Iterable
from time import time

from msgspec.structs import replace

from a2ui_gateway.agents.interface import File, Request, TransportError
from a2ui_gateway.conversation.state import Notice, State
from a2ui_gateway.rendering.files import Held
from a2ui_gateway.store.interface import Store, StoreError

SCHEME = "upload:"
GRACE = 60
"""Seconds in which a file that nothing refers to may still be about to be, by another replica."""


def reference(held: Held) -> File:
    return File(held.name, held.media_type, url=SCHEME + held.id)


def in_use(state: State) -> set[str]:
    """The ids of the files that a field holds or a message may yet carry."""
    asks = [turn.ask for turn in state.turns.values()]
    asks += [item.retry for item in state.items.values() if isinstance(item, Notice) and item.retry]
    views = [each for surface in state.surfaces.live.values() for each in surface.view.values()]
    held = {file["id"] for each in views if isinstance(each, dict) for file in each.get("files", ())}
    return held | {file.url.removeprefix(SCHEME) for ask in asks for file in ask.files}


async def keep(store: Store, conversation: str, files: dict[str, bytes], used: Iterable[str]) -> None:
    """Store `files` by id, and drop the earlier ones that are no longer `used`."""
    stored = {found.key: found.updated for found in await store.owned(_owner(conversation))}
    wanted = {_key(conversation, id) for id in (*used, *files)}
    for key, updated in stored.items():
        if key not in wanted and time() - updated > GRACE:
            await store.delete(key)
    for id, content in files.items():
        key = _key(conversation, id)
        await store.create(key, _owner(conversation), b"")
        if key not in stored or not (await store.read(key, 1)).last:
            await store.append(key, content)


async def attach(store: Store, request: Request) -> Request:
    """`request` with the bytes in place of its references."""
    files = []
    for file in request.files:
        try:
            log = await store.read(_key(request.conversation, file.url.removeprefix(SCHEME)), 0)
        except StoreError as error:
            raise TransportError("unreachable", f"an uploaded file cannot be read: {error}") from None
        if not log.entries:
            raise TransportError("refused", "an uploaded file has expired from the store (keep-days)")
        files.append(File(file.name, file.media_type, data=log.entries[0]))
    return replace(request, files=files) if files else request


async def forget(store: Store, conversation: str) -> None:
    for found in await store.owned(_owner(conversation)):
        await store.delete(found.key)


def _owner(conversation: str) -> str:
    return f"files {conversation}"


def _key(conversation: str, id: str) -> str:
    return f"{conversation}-{id}"
