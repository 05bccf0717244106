"""One A2A task. It runs on when its caller hangs up, so that the caller can come back to it."""

import asyncio
import logging
from collections.abc import AsyncIterator
from uuid import uuid4

from .flow import Reply
from .ui import Json

MIME_TYPE = "application/json+a2ui"


class Task:
    def __init__(self, message: Json, reply: Reply, pace: float) -> None:
        self.id = str(uuid4())
        self.state = "working"
        self._ids = {"taskId": self.id, "contextId": message.get("contextId") or str(uuid4())}
        self._history = [message | self._ids]
        self._text = ""
        self._listeners: list[asyncio.Queue[Json]] = []
        self._running = asyncio.create_task(self._run(reply, pace))

    def view(self) -> Json:
        return {
            "kind": "task",
            "id": self.id,
            "contextId": self._ids["contextId"],
            "status": {"state": self.state},
            "history": list(self._history),
            "artifacts": [self._artifact(self._text)] if self._text else [],
        }

    def events(self) -> AsyncIterator[Json]:
        """The task as it is at this call, then all that follows."""
        queue: asyncio.Queue[Json] = asyncio.Queue()
        queue.put_nowait(self.view())
        self._listeners.append(queue)

        async def drain() -> AsyncIterator[Json]:
            while self.state == "working" or not queue.empty():
                yield await queue.get()

        return drain()

    async def finished(self) -> None:
        await asyncio.wait([self._running])

    def cancel(self) -> None:
        self._running.cancel()
        self._end("canceled")

    async def _run(self, reply: Reply, pace: float) -> None:
        try:
            async for piece in reply:
                if isinstance(piece, str):
                    self._tell("artifact-update", artifact=self._artifact(piece), append=bool(self._text))
                    self._text += piece
                elif isinstance(piece, list):
                    self._show(piece)
                else:
                    await asyncio.sleep(piece * pace)
        except Exception:
            logging.getLogger(__name__).exception("A flow of the demo agent failed")
            self._end("failed")
        else:
            self._end("completed")

    def _artifact(self, text: str) -> Json:
        return {"artifactId": f"{self.id}-text", "parts": [{"kind": "text", "text": text}]}

    def _show(self, messages: list[Json]) -> None:
        parts = [{"kind": "data", "data": data, "metadata": {"mimeType": MIME_TYPE}} for data in messages]
        message = {"kind": "message", "role": "agent", "messageId": str(uuid4()), "parts": parts, **self._ids}
        self._history.append(message)
        self._tell("status-update", status={"state": self.state, "message": message}, final=False)

    def _end(self, state: str) -> None:
        self.state = state
        self._tell("status-update", status={"state": state}, final=True)
        self._listeners.clear()

    def _tell(self, kind: str, **fields: object) -> None:
        for queue in self._listeners:
            queue.put_nowait({"kind": kind, **self._ids, **fields})
