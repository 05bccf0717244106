"""The least that a POST and its push can cost on this stack: no agent, state, storage or templates.

python bench/floor.py PORT
"""

import asyncio
import sys
from collections import defaultdict
from uuid import uuid4

import uvicorn
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

FORM = '<input name="email"><button name="click" value="submit">Sign up</button>'
queues = defaultdict(asyncio.Queue)


async def page(request):
    id = uuid4().hex
    return HTMLResponse(f'<div data-send="send?c={id}" data-events="events?c={id}" data-seen="0"></div>')


async def events(request):
    async def pushed():
        while True:
            yield await queues[request.query_params["c"]].get()

    return EventSourceResponse(pushed())


async def send(request):
    async with request.form() as form:
        html = FORM if "say" in form else "<p>Thanks to you.</p>"
    queues[request.query_params["c"]].put_nowait(html)
    return JSONResponse({"verdict": "done"})


if __name__ == "__main__":
    routes = [Route("/", page), Route("/events", events), Route("/send", send, methods=["POST"])]
    uvicorn.run(Starlette(routes=routes), port=int(sys.argv[1]), log_level="warning", timeout_keep_alive=75)
