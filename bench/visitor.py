"""What a browser does, cheaply enough to run thousands from one process."""

import asyncio
import html
import itertools
import re
import time

import aiohttp

PATIENCE = 120


def session():
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        headers={"accept-encoding": "gzip", "accept-language": "en-US"},
    )


class Visitor:
    def __init__(self, http, url):
        self._http, self._url = http, url
        self._headers = {}
        self._counts = itertools.count(1)
        self._wanted = self._reader = None

    async def load(self):
        async with self._http.get(self._url, headers=self._headers, raise_for_status=True) as response:
            page = await response.text()
        if response.cookies:
            self._headers = {"cookie": "; ".join(f"{c.key}={c.value}" for c in response.cookies.values())}
        send, events, seen = (
            html.unescape(re.search(f'data-{name}="(?:./)?(.*?)"', page)[1])
            for name in ("send", "events", "seen")
        )
        self._send, self._events = self._url + send, f"{self._url}{events}&seen={seen}"
        return page

    async def connect(self):
        await self.load()
        stream = await self._http.get(self._events, headers=self._headers, raise_for_status=True)
        self._reader = asyncio.create_task(self._read(stream))

    def close(self):
        self._reader.cancel()

    async def post(self, fields, until):
        """Seconds until a patch holds `until`, and what was pushed meanwhile."""
        assert not self._wanted, "the machine cannot keep up: this visitor's last post is still unanswered"
        arrival = asyncio.get_running_loop().create_future()
        self._wanted = until.encode(), bytearray(), arrival
        began, form = time.perf_counter(), {"page": "bench", "count": next(self._counts), **fields}
        async with asyncio.timeout(PATIENCE):
            async with self._http.post(self._send, data=form, headers=self._headers) as response:
                assert b'"done"' in (answer := await response.read()), answer
            arrived, pushed = await arrival
        return arrived - began, pushed.decode()

    async def _read(self, stream):
        async with stream:
            async for chunk in stream.content.iter_any():
                if self._wanted:
                    marker, pushed, arrival = self._wanted
                    pushed += chunk
                    if pushed.endswith((b"\n\n", b"\r\n\r\n")) and marker in pushed:
                        self._wanted = None
                        arrival.set_result((time.perf_counter(), pushed))


def controls(pushed):
    """The names of the fields, and of the buttons."""
    fields = re.findall(r'<input(?![^>]*type="hidden")[^>]* name="([^"]+)"', pushed)
    return fields, re.findall(r'name="click" value="([^"]+)"', pushed)
