"""<a2ui-gateway> in a frame on another site, and inline under a prefix."""

import time

import jwt
import pytest
from playwright.sync_api import expect

from browsing import say
from nginx_server import nginx_server
from puppet import puppet
from servers import eventually
from streams import data, form

KEY = "what the host page signs its tokens with"
OWN_HTMX = """<script type="module">import htmx from '/lib/htmx/htmx.esm.min.js';
window.theirs = htmx</script>
<button hx-get="/lib/README.md" hx-swap="innerHTML">The host's</button>"""


def token(user, seconds=60):
    return jwt.encode({"sub": user, "exp": time.time() + seconds}, jwt.Key.load(KEY, "HS256"))


@pytest.fixture
def embed(host, gateway, visit):
    def open_page(body, **settings):
        host.body = (
            f'<script src="{gateway(**{"allow_origins": [host.url]} | settings)}embed.js"></script>{body}'
        )
        return visit(host.url)

    return open_page


def frame(page, index=0):
    return page.locator("a2ui-gateway iframe").nth(index).content_frame


def round_trip(agent, within):
    turn = agent.reply(*form(), keep_open=True)
    say(within, "hello")
    within.get_by_label("Name").fill("Ada")
    turn.send(data("/tick", "Pushed"))
    expect(within.get_by_text("Pushed")).to_be_visible()
    turn.finish()
    within.get_by_role("button", name="Send it").click()
    assert agent.wait_for("action")[0]["context"] == {"who": "Ada"}


def test_a_frame_works_with_no_cookie_sizes_itself_and_outlives_a_reload(agent, embed):
    page = embed("<a2ui-gateway></a2ui-gateway>")
    round_trip(agent, frame(page))
    assert page.context.cookies() == []
    page.reload()
    expect(frame(page).get_by_label("Name")).to_have_value("Ada")
    height = frame(page).locator(".a2ui").bounding_box()["height"]
    eventually(lambda: abs(page.locator("iframe").bounding_box()["height"] - height) < 2)
    assert height > 300


def test_a_frame_takes_the_hosts_font_scheme_and_tokens(embed):
    look = "font-family: monospace; color: #eee; background: #111; --a2ui-accent: rgb(0, 200, 0)"
    page = embed(f'<body style="{look}"><a2ui-gateway></a2ui-gateway>')
    mark = frame(page).locator(".a2ui-mark")
    for name, value in {"font-family": "monospace", "color-scheme": "dark"}.items():
        expect(mark).to_have_css(name, value)
    expect(mark).to_have_css("background-color", "rgb(0, 200, 0)")
    page.evaluate("document.body.style.color = '#000'")
    expect(mark).to_have_css("color-scheme", "light")


def test_the_operators_tokens_reach_a_frame(embed, tmp_path):
    (tmp_path / "brand.css").write_text(":root { --a2ui-accent: rgb(0, 90, 0) }")
    page = embed("<a2ui-gateway></a2ui-gateway>", stylesheets=[tmp_path / "brand.css"])
    expect(frame(page).locator(".a2ui-mark")).to_have_css("background-color", "rgb(0, 90, 0)")


def test_attributes_choose_the_agent_the_prompt_and_surfaces_only(agent, embed):
    with puppet() as other:
        other.reply("Some prose.", *form())
        element = '<a2ui-gateway agent="Other" prompt="Begin" surfaces-only></a2ui-gateway>'
        page = embed(element, agent_url=[f"First={agent.url}", f"Other={other.url}"])
        for _ in range(2):
            expect(frame(page).get_by_label("Name")).to_be_visible()
            for hidden in (frame(page).get_by_text("Some prose."), frame(page).get_by_label("Message")):
                expect(hidden).to_be_hidden()
            page.reload()
        assert ([each["parts"][0]["text"] for each in other.heard], agent.heard) == (["Begin"], [])


def test_the_host_speaks_and_listens_and_two_elements_keep_apart(agent, embed):
    agent.reply(*form())
    page = embed('<a2ui-gateway id="one"></a2ui-gateway><a2ui-gateway id="two"></a2ui-gateway>')
    page.evaluate("addEventListener('a2ui-action', event => window.heard = [event.target.id, event.detail])")
    page.evaluate("two.send('From the host')")
    frame(page, 1).get_by_role("button", name="Send it").click()
    action = {"name": "send", "surfaceId": "main", "sourceComponentId": "send"}
    assert eventually(lambda: page.evaluate("window.heard")) == ["two", action]
    expect(frame(page, 0).locator(".a2ui-log")).to_be_empty()


def test_a_site_that_is_not_allowed_cannot_frame_it(embed):
    page = embed("<a2ui-gateway prompt='hello'></a2ui-gateway>", allow_origins=[])
    eventually(lambda: page.wait_for_timeout(50) or page.frames[-1].url.startswith("chrome-error"))


def test_a_forged_message_gets_no_channel(agent, host, gateway, visit):
    """A sibling frame on the allowed origin greets ours, and then the parent does."""
    greet = """words => {
        const {port1, port2} = new MessageChannel();
        top.frames[0].postMessage('a2ui-port', '*', [port2]);
        port1.postMessage({open: {conversation: 'c', prompt: words}});
    }"""
    host.body = f'<iframe src="{gateway(allow_origins=[host.url])}frame"></iframe><iframe srcdoc=""></iframe>'
    page = visit(host.url)
    page.frames[2].evaluate(greet, "forged")
    page.wait_for_timeout(300)
    page.evaluate(greet, "true")
    assert [each["parts"][0]["text"] for each in eventually(lambda: agent.heard)] == ["true"]


def test_a_forged_greeting_gets_no_token(embed):
    page = embed(
        f'<a2ui-gateway token="{token("ada")}"></a2ui-gateway><iframe srcdoc=""></iframe>', token_secret=KEY
    )
    expect(frame(page).get_by_label("Message")).to_be_visible()
    [stranger] = [each for each in page.frames if each.url == "about:srcdoc"]
    page.evaluate("() => { frames[0].postMessage = () => window.leaked = true }")
    stranger.evaluate("parent.postMessage('a2ui-ready', '*')")
    page.wait_for_timeout(300)
    assert page.evaluate("window.leaked") is None


def test_an_expired_token_says_so_keeps_the_draft_and_can_be_renewed(agent, embed):
    agent.reply(*form())
    page = embed("<a2ui-gateway id='it'></a2ui-gateway>", token_secret=KEY)
    page.evaluate("token => it.token = token", token("ada", 4))
    page.evaluate("addEventListener('a2ui-signed-out', () => window.told = true)")
    say(frame(page), "hello")
    expect(frame(page).get_by_label("Name")).to_be_visible()
    expect(frame(page).get_by_text("Your sign-in has expired.")).to_be_visible()
    frame(page).get_by_label("Name").fill("A draft")
    assert page.evaluate("window.told")
    page.evaluate("token => it.token = token", token("ada"))
    expect(frame(page).get_by_text("Echo: A draft")).to_be_visible()
    page.evaluate("token => it.token = token", token("bob"))
    expect(frame(page).locator(".a2ui-log")).to_be_empty()


@pytest.fixture
def prefixed(host, replica):
    with nginx_server(replica().port, host.port, "nginx-prefix.conf") as url:
        yield url


@pytest.mark.parametrize("way", ["page", "plain page", "frame", "inline"])
def test_everything_works_under_a_prefix_behind_nginx(agent, host, prefixed, visit, way):
    host.body = f'<script src="/assistant/embed.js"></script><a2ui-gateway {way}></a2ui-gateway>'
    page, asked = visit("about:blank", java_script_enabled=way != "plain page"), []
    page.on("request", lambda request: asked.append(request.url.removeprefix(prefixed)))
    page.goto(prefixed + "/assistant" * way.endswith("page"))
    if way == "plain page":
        agent.reply(*form())
        say(page, "hello")
        page.get_by_role("button", name="Send it").click()
        agent.wait_for("action")
    else:
        round_trip(agent, frame(page) if way == "frame" else page)
    assert {path for path in asked if not path.startswith("/assistant")} <= {"/", "/favicon.ico"}
    assert not [path for path in asked if "once" in path], "the stream was held back, and the page polled"


def test_inline_inherits_the_look_leaks_none_and_leaves_the_hosts_htmx_alone(agent, host, prefixed, visit):
    host.body = f"""<body style="font-family: monospace">{OWN_HTMX}<p class="a2ui-card">Outside</p>
        <script src="/assistant/embed.js"></script><a2ui-gateway inline></a2ui-gateway>"""
    page = visit(prefixed)
    round_trip(agent, page)
    expect(page.get_by_label("Name")).to_have_css("font-family", "monospace")
    expect(page.get_by_text("Outside")).to_have_css("padding", "0px")
    assert page.evaluate("window.htmx === theirs")
    page.get_by_role("button", name="The host's").click()
    expect(page.get_by_text("Vendored files")).to_be_visible()
