"""Where a page loads media from, and what the relay passes."""

import html
import re

from playwright.sync_api import expect
from starlette.responses import Response

from browsing import say
from servers import eventually, serving
from streams import node, surface
from visitors import Visitor

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><script>window.ran = 1</script></svg>'


def images(*urls):
    nodes = [node(f"i{at}", "Image", url=url) for at, url in enumerate(urls)]
    return surface(node("root", "Column", children=[each["id"] for each in nodes]), *nodes)


def sources(agent, visitor, *urls):
    agent.reply(*images(*urls), "The end.")
    visitor.say("hello")
    return [html.unescape(each) for each in re.findall('<img src="(.*?)"', visitor.see("The end."))]


def test_the_agents_own_image_is_relayed_and_runs_no_script(agent, gateway, visit):
    agent.app.add_route("/a.svg", Response(SVG, media_type="image/svg+xml"))
    agent.reply(*images(f"{agent.url}/a.svg"))
    url = gateway()
    page = visit(url)
    say(page, "hello")
    expect(page.locator("img")).to_have_js_property("naturalWidth", 7)
    source = page.locator("img").evaluate("image => image.src")
    assert source.startswith(url)
    page.goto(source)
    assert page.evaluate("[window.ran, origin]") == [None, "null"]


def test_the_relay_passes_only_media_that_the_agent_named_within_the_limit(agent, gateway):
    files = {
        "a.png": (b"0123456789", "image/png"),
        "big.png": (b"x" * 99, "image/png"),
        "page": (b"", "text/html"),
    }
    for name, (body, kind) in files.items():
        agent.app.add_route(f"/{name}", Response(body, media_type=kind))
    with Visitor(gateway(max_media_size=50)) as visitor:
        named = sources(agent, visitor, *(f"{agent.url}/{name}" for name in files))
        assert [visitor.get(each).status_code for each in named] == [200, 502, 502]
        assert visitor.get(named[1].replace("big.png", "a.png")).status_code == 404
        part = visitor.get(named[0], headers={"range": "bytes=2-4"})
        assert (part.status_code, part.content) == (206, b"234")


def test_media_hosts_can_be_limited(agent, gateway):
    urls = [
        "https://cdn.example.com/a.png",
        "https://example.com.evil.test/a.png",
        "https://other.test/a.png",
    ]
    with Visitor(gateway(media_hosts=["*.example.com"])) as visitor:
        assert sources(agent, visitor, *urls) == urls[:1]
        policy = visitor.get("").headers["content-security-policy"]
    assert "img-src 'self' data: http://*.example.com:* https://*.example.com:*;" in policy


def test_no_referrer_leaves(agent, gateway, visit):
    asked = []

    async def elsewhere(scope, receive, send):
        asked.append(dict(scope["headers"]))
        await Response(SVG, media_type="image/svg+xml")(scope, receive, send)

    with serving(elsewhere, lifespan="off") as url:
        agent.reply(*images(f"{url}/a.svg"))
        say(visit(gateway()), "hello")
        [headers] = eventually(lambda: asked)
    assert b"Chrome" in headers[b"user-agent"]
    assert b"referer" not in headers
