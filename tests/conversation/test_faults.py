"""200 conversations make numbered edits and clicks, while processes are killed under them."""

import asyncio
import html
import re
from collections import Counter
from contextlib import suppress
from itertools import count
from random import Random

import aiohttp

from dom import Page
from nginx_server import nginx_server
from redis_server import redis_server
from replicas import SECRET
from streams import bind, button, data, node, surface
from visitors import button_names, field_names

CONVERSATIONS, STEPS = 200, 6
FIELDS = [node(f"f{n}", "TextField", label=f"F{n}", value=bind(f"/f{n}")) for n in range(STEPS)]
FORM = surface(
    node("root", "Column", children=[*(field["id"] for field in FIELDS), "last", "heard", "go"]),
    *FIELDS,
    node("last", "TextField", label="Last", value=bind("/last")),
    node("heard", "Text", text=bind("/heard")),
    *button("go", "Go", step=bind("/last")),
    model={"heard": ""},
)


def answer(message):
    action = message["parts"][0].get("data", {}).get("action")
    return [data("/heard", action["context"]["step"])] if action else FORM


class Browser:
    """Does what the page's script does: repeats a post until it is answered, and follows the stream."""

    def __init__(self, http, url, name):
        self.http, self.url, self.name, self.counts = http, url, name, count(1)

    async def open(self):
        async with self.http.get(self.url, raise_for_status=True) as response:
            text = await response.text()
        self.cookies = {"cookie": "; ".join(f"{each.key}={each.value}" for each in response.cookies.values())}
        self.posts, self.events, self.seen, key = (
            html.unescape(re.search(f'data-{name}="(?:./)?(.*?)"', text)[1])
            for name in ("send", "events", "seen", "key")
        )
        self.page, self.log, self.status = Page(text), f"{key}-log", f"{key}-status"
        self.listening = asyncio.create_task(self.listen())
        await self.post({"say": "hello"})
        await self.until(lambda: self.page.find("label"))
        await self.until(self.is_idle)

    async def ask(self, method, path, **options):
        while True:
            with suppress(aiohttp.ClientError):
                async with self.http.request(method, self.url + path, headers=self.cookies, **options) as got:
                    if got.status < 500:
                        assert got.status == 200
                        return await got.text()
            await asyncio.sleep(0.5)

    async def post(self, fields):
        answer = await self.ask("POST", self.posts, data={"page": "p", "count": next(self.counts), **fields})
        assert '"done"' in answer

    async def listen(self):
        while True:
            with suppress(aiohttp.ClientError):
                address = f"{self.url}{self.events}&seen={self.seen}"
                async with self.http.get(address, headers=self.cookies, raise_for_status=True) as stream:
                    while (event := (await stream.content.readuntil(b"\n\n")).decode()).endswith("\n\n"):
                        if found := re.match(r"id: (\d+)\ndata: (.*)\n\n", event, re.DOTALL):
                            self.page.apply(found[2].replace("\ndata: ", "\n"))
                            self.seen = found[1]
            await asyncio.sleep(0.5)

    async def until(self, condition):
        while not condition():
            assert not self.listening.done(), self.listening.exception()
            await asyncio.sleep(0.2)

    def is_idle(self):
        return "data-busy" not in self.page[self.status].attrs

    async def work(self, chance):
        stored = await self.ask("GET", "")
        fields, [go] = field_names(stored), button_names(stored)
        for step in range(STEPS):
            await asyncio.sleep(chance.uniform(0, 3))
            await self.post({fields[step]: f"{self.name} edit {step}"})
            await self.post({fields[-1]: f"{self.name} click {step}", "click": go})

    async def settle(self):
        """The stored page, once this one has caught up with it and no turn is open."""
        while True:
            text = await self.ask("GET", "")
            if self.is_idle() and f'data-seen="{self.seen}"' in text:
                assert self.page[self.log].outline() == Page(text)[self.log].outline()
                return text
            assert not self.listening.done(), self.listening.exception()
            await asyncio.sleep(1)


async def crowd(url, faults):
    """Each conversation's name and stored page."""
    connector, jar = aiohttp.TCPConnector(limit=0), aiohttp.DummyCookieJar()
    async with aiohttp.ClientSession(connector=connector, cookie_jar=jar) as http, asyncio.timeout(200):
        browsers = [Browser(http, url, f"b{number}") for number in range(CONVERSATIONS)]
        await asyncio.gather(*(each.open() for each in browsers))
        work = asyncio.gather(*(each.work(Random(each.name)) for each in browsers))
        for fault in faults:
            await asyncio.sleep(1)
            assert not work.done(), "the faults came too late to matter"
            await asyncio.to_thread(fault)
        await work
        pages = await asyncio.gather(*(each.settle() for each in browsers))
        for each in browsers:
            each.listening.cancel()
        await asyncio.wait([each.listening for each in browsers])
    return {each.name: page for each, page in zip(browsers, pages, strict=True)}


def survive(agent, url, faults):
    agent.otherwise = answer
    pages = asyncio.run(crowd(url, faults))
    heard = Counter(action["context"]["step"] for action in agent.received("action"))
    assert set(heard.values()) == {1}
    for name, page in pages.items():
        assert all(f'value="{name} edit {step}"' in page for step in range(STEPS))
        unheard = sum(f"{name} click {step}" not in heard for step in range(STEPS))
        assert unheard <= page.count('name="retry"'), "a click was lost, and the visitor was not told"
    assert len(heard) > CONVERSATIONS * STEPS / 2


def test_two_replicas_behind_nginx_on_redis(agent, replica):
    with redis_server() as redis:
        first, second = (replica("--store", redis.url, *SECRET) for _ in range(2))
        with nginx_server(first.port, second.port) as url:
            survive(agent, url + "/", [first.restart, redis.restart, second.restart, first.restart])


def test_one_process_on_sqlite(agent, replica):
    gateway = replica()
    survive(agent, gateway.url, [gateway.restart] * 3)
