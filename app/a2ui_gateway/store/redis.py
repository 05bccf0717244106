"""The shared store: Redis or Valkey, for replicas on many machines."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import redis_scripts as scripts
from .interface import Log, StoreError, Summary
from .redis_connection import TIMEOUT_SECONDS, RedisAddress

BEAT_SECONDS = 1
RETRY_SECONDS = 0.2
LEASE_MS = 5000
"""A process that has not beaten for this long is dead."""
GAP_MS = 2000
"""When no process at all has beaten for this long, Redis itself may have been away."""


class RedisStore:
    def __init__(self, url: str, name: str, check: str, keep_seconds: float) -> None:
        self._address = RedisAddress(url)
        self._keep_ms = math.ceil(keep_seconds * 1000)
        self._check_key, self._check = f"a2ui:check:{name}", check
        self._address.claim(self._check_key, check, self._keep_ms)
        # Channels are common to all of a server's databases.
        self._channel = f"a2ui:changed:{self._address.database}"
        self._process = ""
        self._tasks: list[asyncio.Task[None]] = []
        self._running = False
        self._doubtful: set[str] = set()

    async def start(self, process: str, changed: Callable[[str | None], None]) -> None:
        self._process = process
        self._changed = changed
        self._client = self._address.client()
        self._scripts: dict[str, Any] = {}
        self._running = True
        subscribed = asyncio.Event()
        self._tasks = [
            asyncio.create_task(self._listen(subscribed)),
            asyncio.create_task(self._keep_beating()),
        ]
        try:
            await self._beat()
            with self._address.failures():
                await asyncio.wait_for(subscribed.wait(), TIMEOUT_SECONDS)
        except StoreError:
            await self.close()
            raise

    async def create(self, key: str, owner: str, label: bytes) -> None:
        await self._on(key, scripts.CREATE, owner, label, self._keep_ms)

    async def append(self, key: str, entry: bytes, marks: tuple[int, int] = (0, 0)) -> int:
        return int(await self._announced(key, scripts.APPEND, entry, *marks, self._keep_ms))

    async def read(self, key: str, after: int) -> Log:
        return Log(*await self._on(key, scripts.READ, after))

    async def compact(self, key: str, number: int, snapshot: bytes, mark: int = 0) -> None:
        await self._on(key, scripts.COMPACT, number, snapshot, mark)

    async def owned(self, owner: str) -> list[Summary]:
        rows = await self._run(scripts.OWNED, [f"a2ui:owner:{owner}"])
        summaries = [Summary(key.decode(), label, float(updated)) for key, label, updated in rows]
        return sorted(summaries, key=lambda summary: -summary.updated)

    async def delete(self, key: str) -> None:
        await self._announced(key, scripts.DELETE)

    async def alive(self, process: str) -> bool:
        if process == self._process:
            return self._running
        return bool(await self._run(scripts.ALIVE, [_process_key(process)]))

    async def ping(self) -> None:
        await self._run("return 1", [])

    async def close(self) -> None:
        if not self._running:
            return
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        # The lease ends by itself, so a dead Redis need not hold up the exit.
        with suppress(StoreError, TimeoutError):
            await asyncio.wait_for(self._run(scripts.LEAVE, [_process_key(self._process)]), 1)
        self._running = False
        with suppress(StoreError), self._address.failures():
            await self._client.aclose()

    async def _run(self, script: str, keys: list[str], *arguments: str | bytes | int) -> Any:
        if not self._running:
            raise StoreError("The store is not running.")
        if script not in self._scripts:
            self._scripts[script] = self._client.register_script(script)
        with self._address.failures():
            return await self._scripts[script](keys, arguments)

    async def _on(self, key: str, script: str, *arguments: str | bytes | int) -> Any:
        return await self._run(script, [f"a2ui:conversation:{key}", f"a2ui:log:{key}"], key, *arguments)

    async def _announced(self, key: str, script: str, *arguments: bytes | int) -> Any:
        try:
            return await self._on(key, script, *arguments, self._channel, f"{self._process}\0{key}")
        except StoreError:
            # The write may have happened all the same, so this process too must look again.
            self._doubtful.add(key)
            raise

    async def _beat(self) -> None:
        keys = [_process_key(self._process), self._check_key]
        await self._run(scripts.BEAT, keys, LEASE_MS, GAP_MS, self._check, self._keep_ms, scripts.FORMAT)

    async def _keep_beating(self) -> None:
        pause: float = BEAT_SECONDS
        while True:
            await asyncio.sleep(pause)
            doubtful = set(self._doubtful)
            try:
                await self._beat()
            except StoreError:
                pause = RETRY_SECONDS
                continue
            pause = BEAT_SECONDS
            self._doubtful -= doubtful
            for key in doubtful:
                self._tell(key)

    async def _listen(self, subscribed: asyncio.Event) -> None:
        while True:
            with suppress(StoreError), self._address.failures():
                await self._listen_once(subscribed)
            await asyncio.sleep(RETRY_SECONDS)

    async def _listen_once(self, subscribed: asyncio.Event) -> None:
        """Ends when the connection breaks, or falls silent as one does whose peer has vanished."""
        async with self._client.pubsub() as channel:
            await channel.subscribe(self._channel)
            heard = time.monotonic()
            while time.monotonic() - heard < BEAT_SECONDS + TIMEOUT_SECONDS:
                message = await channel.get_message(timeout=BEAT_SECONDS)
                if message is None:
                    await channel.ping()
                    continue
                heard = time.monotonic()
                if message["type"] == "subscribe":
                    if subscribed.is_set():
                        self._tell(None)
                    subscribed.set()
                elif message["type"] == "message":
                    process, _, key = message["data"].decode().partition("\0")
                    if process != self._process:
                        self._tell(key)

    def _tell(self, key: str | None) -> None:
        # Through the loop, so that a listener's fault cannot end the subscription.
        asyncio.get_running_loop().call_soon(self._changed, key)


def _process_key(process: str) -> str:
    return f"a2ui:process:{process}"
