"""A visitor with no browser."""

import html
import itertools
import re
import ssl

import httpx2

from servers import eventually

NO_ROOTS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the system's takes longer than a test


class Visitor(httpx2.Client):
    """Opens the page at once. `posts` and `events` are the URLs that it names."""

    def __init__(self, url, path="", **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        super().__init__(base_url=url, headers=named | {"connection": "close"}, timeout=30, verify=NO_ROOTS)
        self.url, self._path, self._counts = url, path, itertools.count(1)
        self.page()

    def __enter__(self):
        return self

    def page(self):
        text = self.get(self._path).raise_for_status().text
        self.posts, self.events = (
            html.unescape(re.search(f'data-{name}="(?:./)?(.*?)"', text)[1]) for name in ("send", "events")
        )
        return text

    def say(self, text, to=None, **options):
        return self.submit({"say": text}, to, **options)

    def submit(self, fields, to=None, **options):
        form = {"page": str(id(self)), "count": next(self._counts), **fields}
        return self.post(to or self.posts, data=form, **options)

    def see(self, text):
        """The page, once it holds `text`."""
        return eventually(lambda: text in (page := self.page()) and page, 30)


def field_names(page):
    return re.findall(r'-input" name="(.+?)"', page)


def button_names(page):
    return re.findall(r'name="click" value="(.+?)"', page)
