import asyncio

import httpx2
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from nginx_server import nginx_server
from servers import free_port, serving


async def echo(request):
    size = len(await request.body())
    return JSONResponse({"port": request.scope["server"][1], "size": size, **request.headers})


async def endless(request):
    async def events():
        yield "first"
        await asyncio.Event().wait()

    return EventSourceResponse(events())


REPLICA = Starlette(routes=[Route("/", echo, methods=["POST"]), Route("/events", endless)])


def test_requests_alternate_and_pass_over_a_dead_replica():
    ports = free_port(), free_port()
    with serving(REPLICA, ports[0]), nginx_server(*ports) as url:
        assert {httpx2.post(url).json()["port"] for _ in range(4)} == {ports[0]}
        with serving(REPLICA, ports[1]):
            assert {httpx2.post(url).json()["port"] for _ in range(4)} == set(ports)


def test_the_host_a_large_body_and_an_open_stream_pass_through():
    port = free_port()
    with serving(REPLICA, port), nginx_server(port, port) as url:
        heard = httpx2.post(url, content=bytes(5_000_000), timeout=30).json()
        assert (f"{heard['x-forwarded-proto']}://{heard['host']}", heard["size"]) == (url, 5_000_000)
        with httpx2.stream("GET", url + "/events", timeout=30) as stream:
            assert next(stream.iter_lines()) == "data: first"
