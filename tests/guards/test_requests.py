import httpx2
import pytest

from a2ui_gateway import create_app
from a2ui_gateway.settings import Settings
from a2ui_gateway.web.policy import check_listening
from visitors import Visitor


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("Chat.Example.test:443", 200),
        ("chat.example.test.", 200),
        ("a.b.corp.test", 200),
        ("xn--r8jz45g.test", 200),
        ("stranger.test", 400),
        ("notcorp.test", 400),
        ("localhost.stranger.test", 400),
        ("[", 400),
    ],
)
def test_only_known_names_are_answered(gateway, host, status):
    url = gateway(allow_hosts=["https://chat.example.test/, *.corp.test", "例え.test:8443"])
    answer = httpx2.get(url, headers={"host": host})
    assert answer.status_code == status
    assert ("--allow-host" in answer.text) == (status == 400)
    assert httpx2.get(url + "healthz", headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "https://intranet.test"},
    ],
)
def test_a_post_from_another_site_is_refused(gateway, agent, headers):
    visitor = Visitor(gateway(allow_origins=["https://intranet.test"]))
    assert visitor.say("Forged", headers=headers).status_code == 403
    assert visitor.say("Mine", headers={"origin": visitor.url.rstrip("/")}).status_code == 200
    assert "Forged" not in visitor.page()


def test_a_hidden_origin_needs_the_pages_proof(gateway):
    visitor, hidden = Visitor(gateway()), {"origin": "null"}
    assert visitor.say("Mine", headers=hidden).status_code == 200
    assert visitor.say("Forged", to="send?c=guessed", headers=hidden).status_code == 403
    assert visitor.say("Forged", to=Visitor(visitor.url).posts, headers=hidden).status_code == 401


def test_a_request_over_the_limit_gets_413_whether_or_not_it_says_its_length(gateway):
    visitor = Visitor(gateway(max_request_size=10_000))
    assert visitor.say("x" * 9_000).status_code == 200
    assert visitor.say("x" * 11_000).status_code == 413
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert visitor.post(visitor.posts, content=iter([b"x" * 6_000] * 2), headers=form).status_code == 413


@pytest.mark.parametrize("path", ["", "history", "missing", "theme.css"])
def test_every_response_carries_the_policy(gateway, path):
    url = gateway(allow_origins=["HTTPS://Intranet.test:443/"], csp=["frame-src https://maps.test"])
    headers = httpx2.get(url + path).headers
    policy = headers["content-security-policy"].split("; ")
    assert "unsafe" not in str(policy)
    assert "frame-ancestors 'self' https://intranet.test" in policy
    assert "frame-src 'self' https://maps.test" in policy
    assert (headers["referrer-policy"], headers["x-content-type-options"]) == ("no-referrer", "nosniff")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        *[
            ({"allow_origins": [origin]}, "--allow-origin")
            for origin in ["*", "null", "a.test", "https://*.test", "https://a.test/wiki", "https://a;b"]
        ],
        ({"allow_hosts": ["a*.test"]}, "--allow-host"),
        ({"media_hosts": ["a.test;script-src"]}, "--media-host"),
        ({"csp": ["frame-src a; img-src b"]}, "--csp"),
    ],
)
def test_a_bad_setting_stops_the_start(settings, cause):
    with pytest.raises(ValueError, match=cause):
        create_app("http://127.0.0.1:1", **settings)


def test_listening_beyond_loopback_needs_sign_in_or_consent():
    for host in ["127.0.0.1", "localhost", "::1"]:
        check_listening(Settings(agent_url=()), host)
    for host in ["0.0.0.0", "::", "", "chat.example.test"]:
        with pytest.raises(ValueError, match="--allow-anonymous"):
            check_listening(Settings(agent_url=()), host)
        for choice in [{"allow_anonymous": True}, {"user_header": "X-User"}, {"token_secret": "s"}]:
            check_listening(Settings(agent_url=(), **choice), host)
