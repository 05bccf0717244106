"""Agents on the official A2A SDKs, in all four dialects."""

import asyncio
import json
import uuid
from contextlib import aclosing, asynccontextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from yarl import URL

from a2ui_gateway.agents.interface import File, TransportError, User
from a2ui_gateway.protocol.carriage import EXTENSIONS
from agents.talking import ACTION, LIVE, Heard, connected, request, say, script

pytestmark = pytest.mark.anyio
streaming = pytest.mark.parametrize("path", ["/rpc", "/rest"])
everywhere = pytest.mark.parametrize("path", ["/rpc", "/rest", "/rpc-blocking", "/rest-blocking"])


@pytest.fixture(scope="module", params=["sdk03", "sdk1"])
def url(request):
    with script(LIVE / f"{request.param}.py") as url:
        yield url


def open_gate(url, name):
    build_opener(ProxyHandler({})).open(f"{url}/gate/{name}", b"").close()


async def until(heard, batches, text):
    while text not in heard.texts:
        heard.add(await anext(batches))


@asynccontextmanager
async def cuttable(url):
    """A TCP relay to `url`, and a function that cuts its connections."""
    writers, tasks = [], set()

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        tasks.add(asyncio.current_task())
        writers.append(writer)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", URL(url).port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    def cut():
        while writers:
            writers.pop().transport.abort()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", cut
        cut()
        await asyncio.gather(*tasks)


@everywhere
async def test_a_form_then_its_action_in_the_same_task(url, path):
    async with connected(url + path) as agent:
        form = await say(agent, "form")
        assert (form.values, form.texts, form.outcome) == (["a", "b", "c"], ["Well?"], "input-required")

        files = [File("a.bin", "application/octet-stream", data=b"\xff\x00")]
        reply = await say(agent, ui=[ACTION], files=files, checkpoint=form.checkpoint, user=User("é"))
        [heard] = reply.values
        assert json.loads(heard) == {
            "data": [ACTION],
            "files": ["ff00"],
            "extensions": sorted(EXTENSIONS),
            "metadata": ["a2uiClientCapabilities", "a2uiRendererCapabilities", "user"],
            "joined": True,
        }
        assert (reply.texts, reply.outcome) == ([], "completed")


@everywhere
async def test_a_task_that_has_finished_meanwhile_is_left(url, path):
    async with connected(url + path) as agent:
        form = await say(agent, "form")
        await say(agent, ui=[ACTION], checkpoint=form.checkpoint)
        for checkpoint in (form.checkpoint, form.checkpoint | {"task": "unknown"}):
            again = await say(agent, ui=[ACTION], checkpoint=checkpoint)
            assert json.loads(again.values[0])["joined"] is False
            assert again.checkpoint["context"] == form.checkpoint["context"]


@everywhere
async def test_repeats_files_and_endings(url, path):
    async with connected(url + path) as agent:
        assert (await say(agent, "repeat")).values == ["a", "b"]
        assert (await say(agent, "file")).shown == [File("a.png", "image/png", data=b"\x89PNG\xff\xfe")]
        for state in ("failed", "rejected", "canceled", "auth-required"):
            heard = await say(agent, f"end {state}")
            assert (heard.texts, heard.outcome) == (
                ["Because."],
                state.replace("led", "lled", state[0] == "c"),
            )


@streaming
async def test_a_cut_stream_loses_and_repeats_nothing(url, path):
    gate, heard = uuid.uuid4().hex, Heard()
    async with cuttable(url) as (near, cut), connected(near + path) as agent:
        batches = agent.send(request(f"slow {gate}"))
        await until(heard, batches, "Hel")
        cut()
        await asyncio.sleep(0.05)
        open_gate(url, f"{gate}-1")
        await until(heard, batches, "Hello")
        open_gate(url, f"{gate}-2")
        await heard.rest(batches)
    assert (heard.values, heard.texts, heard.outcome) == (["a", "b", "a"], ["One two", "Hello"], "completed")


@streaming
@pytest.mark.parametrize("finished", [False, True])
async def test_another_process_resumes_from_the_checkpoint(url, path, finished):
    gate, heard = uuid.uuid4().hex, Heard()
    async with connected(url + path) as agent, aclosing(agent.send(request(f"slow {gate}"))) as batches:
        await until(heard, batches, "Hel")
    open_gate(url, f"{gate}-1")
    if finished:
        open_gate(url, f"{gate}-2")
    async with connected(url + path) as agent:
        batches = agent.resume(heard.checkpoint, None)
        await until(heard, batches, "Hello")
        open_gate(url, f"{gate}-2")
        await heard.rest(batches)
    assert (heard.values, heard.texts, heard.outcome) == (["a", "b", "a"], ["One two", "Hello"], "completed")


@streaming
async def test_cancelling_ends_the_task(url, path):
    heard = Heard()
    async with connected(url + path) as agent:
        async with aclosing(agent.send(request(f"slow {uuid.uuid4().hex}"))) as batches:
            await until(heard, batches, "Hel")
        stopped = heard.checkpoint
        await agent.cancel(stopped, None)
        await agent.cancel(stopped, None)
        assert (await heard.rest(agent.resume(stopped, None))).outcome == "cancelled"
    assert heard.values == ["a"]


@streaming
async def test_a_crash_is_an_interruption(url, path, impatient):
    gate, heard = uuid.uuid4().hex, Heard()
    async with connected(url + path, timeout=20) as agent:
        batches = agent.send(request(f"crash {gate}"))
        while not heard.values:
            heard.add(await anext(batches))
        open_gate(url, gate)
        with pytest.raises(TransportError) as raised:
            await heard.rest(batches)
    assert (raised.value.failure, heard.values) == ("interrupted", ["a"])


@streaming
async def test_an_agent_that_returns_without_completing_its_task(url, path, impatient):
    async with connected(url + path, timeout=20) as agent:
        heard = await say(agent, "forget")
    assert (heard.values, heard.outcome) == (["a", "b"], "completed")
