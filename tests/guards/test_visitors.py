"""Who is asking, what is theirs, and how much they may use."""

import time
from contextlib import ExitStack

import httpx2
import jwt
import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from a2ui_gateway import create_app
from browsing import say
from puppet import puppet
from servers import eventually, serving
from streams import bind, form, node, surface
from visitors import Visitor, button_names

KEY = "what the host page signs its tokens with"
LATER = time.time() + 7200
PROXY = {"user_header": "X-User", "trusted_proxies": ["127.0.0.1"]}


def bearer(secret=KEY, **claims):
    claims = {"sub": "ada", "exp": time.time() + 60} | claims
    key = secret and jwt.Key.load(secret, "HS256")
    given = {name: value for name, value in claims.items() if value is not None}
    return "Bearer " + jwt.encode(given, key, "HS256" if key else "none")


@pytest.mark.parametrize(
    ("settings", "mine", "theirs"),
    [
        ({}, {}, {}),
        (PROXY, {"x_user": "ada"}, {"x_user": "bob"}),
        (
            {"token_secret": KEY},
            {"authorization": bearer(exp=LATER)},
            {"authorization": bearer(exp=LATER, sub="bob")},
        ),
        ({"user": lambda request: request.headers.get("who")}, {"who": "ada"}, {"who": "bob"}),
    ],
    ids=["anonymous", "proxy", "token", "function"],
)
def test_nobody_sees_or_drives_anothers_conversation(agent, gateway, settings, mine, theirs):
    agent.reply("Private.", *form())
    url = gateway(inspect=True, **settings)
    with Visitor(url, "?c=same", **mine) as owner, Visitor(url, "?c=same", **theirs) as stranger:
        owner.say("hello")
        click = {"click": button_names(owner.see("Send it"))[0]}
        assert stranger.get(f"{owner.events}&once").status_code == 401
        assert stranger.submit(click, to=owner.posts).status_code == 401
        assert stranger.submit(click).json()["verdict"] == "changed"
        for path in ("?c=same", "events?c=same&once", "export?c=same&log", "inspector?c=same&tab=changes"):
            assert "Private." in owner.get(path).text
            assert "Private." not in stranger.get(path).raise_for_status().text
        stranger.post("delete?c=same")
        assert "Private." in owner.page()
    assert not agent.received("action")


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.0/8", 200), ("10.0.0.1", 401)])
@pytest.mark.parametrize("applies_proxy_headers", [False, True])
def test_a_proxys_header_is_believed_only_from_its_address(agent, proxy, status, applies_proxy_headers):
    app = create_app(agent.url, user_header="X-User", trusted_proxies=[proxy])
    with serving(app, proxy_headers=applies_proxy_headers) as url:
        assert httpx2.get(url, headers={"x-user": "ada"}).status_code == status
        assert httpx2.get(url).status_code == 401
        assert httpx2.get(url, headers=[("x-user", "eve"), ("x-user", "ada")]).status_code == 401
        if status == 401:
            assert httpx2.get(url, headers={"x-user": "a", "x-forwarded-for": proxy}).status_code == 401


def test_a_token_must_be_signed_fresh_short_lived_and_ours(gateway):
    url = gateway(token_secret=KEY)
    wrong = [
        bearer("another key, which is just as long as ours"),
        bearer(None),
        bearer(exp=time.time() - 5),
        bearer(exp=None),
        bearer(exp=time.time() * 1000),
        bearer(sub=None),
        bearer(aud="another-service"),
        "Bearer nonsense",
    ]
    statuses = [httpx2.get(url, headers={"authorization": each}).status_code for each in [bearer(), *wrong]]
    assert statuses == [200] + [401] * len(wrong)


@pytest.mark.parametrize("forward", [False, True])
def test_the_agent_learns_the_user_and_the_token_only_by_choice(agent, gateway, forward):
    signed = bearer(name="Ada L")
    with Visitor(gateway(token_secret=KEY, forward_token=forward), authorization=signed) as visitor:
        visitor.say("hello")
        [message] = eventually(lambda: agent.heard)
    assert message["metadata"]["user"] == {"id": "ada", "name": "Ada L"}
    assert (signed.removeprefix("Bearer ") in str(agent.headers[0].values())) == forward


def test_an_expired_sign_in_says_so_and_keeps_the_drafts(agent, gateway, visit):
    agent.reply(*form())
    session = {"user": "ada"}
    page = visit(gateway(user=lambda _: session["user"], recheck_seconds=1))
    say(page, "hello")
    expect(page.get_by_label("Name")).to_be_visible()
    session["user"] = None
    expect(page.get_by_text("Your sign-in has expired.")).to_be_visible()
    page.get_by_label("Name").fill("A draft")
    page.get_by_label("Message").fill("Another")
    session["user"] = "ada"
    expect(page.get_by_text("Echo: A draft")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("Another")


def test_a_mounted_app_does_not_serve_a_network_without_sign_in_or_consent(agent):
    for settings, status in (({}, 403), ({"allow_anonymous": True}, 200)):
        with TestClient(create_app(agent.url, **settings), "http://192.0.2.1") as client:
            assert client.get("/").status_code == status


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cookies_are_locked_down(gateway, scheme):
    cookies = httpx2.get(gateway(), headers={"x-forwarded-proto": scheme}).headers.get_list("set-cookie")
    flags = {("HttpOnly" in each, "SameSite=lax" in each, "Secure" in each) for each in cookies}
    assert flags == {(True, True, scheme == "https")}


def test_rate_is_counted_by_visitor_and_not_by_office(gateway):
    url = gateway(max_requests=10)
    with Visitor(url) as busy, Visitor(url) as colleague:
        *_, last = [busy.get("") for _ in range(10)]
        assert (last.status_code, "Too many requests" in last.text) == (429, True)
        assert 0 < int(last.headers["retry-after"]) <= 60
        assert colleague.get("").is_success


def test_streams_are_limited_and_a_poll_still_passes(gateway):
    with Visitor(gateway(max_streams=2)) as visitor:
        with ExitStack() as stack:
            streams = [stack.enter_context(visitor.stream("GET", visitor.events)) for _ in range(3)]
            assert [each.status_code for each in streams] == [200, 200, 429]
            assert visitor.get(f"{visitor.events}&once").is_success

        def connects():
            with visitor.stream("GET", visitor.events) as stream:
                return stream.is_success

        eventually(connects)


def test_conversations_are_limited_until_one_is_deleted(gateway):
    with Visitor(gateway(max_conversations=2)) as visitor:
        assert [visitor.say("hi", f"send?c={name}").status_code for name in "abca"] == [200, 200, 429, 200]
        visitor.post("delete?c=b")
        assert visitor.say("hi", "send?c=c").is_success


def test_each_agent_has_its_own_conversations_and_data(agent, gateway, visit):
    agent.reply(*surface(node("root", "Text", text=bind("/x")), model={"x": "Payroll"}, sendDataModel=True))
    with puppet() as other:
        page = visit(gateway(agent_url=[f"Pay={agent.url}", f"Travel={other.url}"]))
        say(page, "hello")
        expect(page.get_by_text("Payroll")).to_be_visible()
        for name, shown in (("Travel", 0), ("Pay", 1)):
            page.get_by_label("Choose an agent").click()
            page.get_by_role("link", name=name).click()
            say(page, f"For {name}")
            expect(page.get_by_text(f"For {name}")).to_be_visible()
            expect(page.get_by_text("Payroll")).to_have_count(shown)
        eventually(lambda: len(agent.heard) == 2 and other.heard)
        assert ["Payroll" in str(each.heard[-1]) for each in (agent, other)] == [True, False]
