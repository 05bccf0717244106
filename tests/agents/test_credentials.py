"""Credentials are read as people write them, reach their own agent, and go nowhere else."""

import datetime
import ipaddress
import logging
import ssl
import traceback
from base64 import b64encode
from urllib.parse import unquote

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.responses import JSONResponse, RedirectResponse, Response

from a2ui_gateway.agents.connect import connect
from a2ui_gateway.agents.credentials import PREFIX, Credentials, load_credentials
from a2ui_gateway.agents.interface import TransportError, User
from a2ui_gateway.agents.options import AgentOptions
from agents.talking import Handwritten, connected, message, refusal, result, say

pytestmark = pytest.mark.anyio
OK = result(message("ok"))
SECRET = "s3cret-value"


def variables(**values):
    return {PREFIX + name: str(value) for name, value in values.items()}


def test_the_environment_and_a_file(tmp_path):
    (tmp_path / "key").write_text("\ufefffrom-file\r\n")
    file = tmp_path / "agents.toml"
    file.write_text(
        '\ufeff[agents.help-desk]\r\ntoken = "old"\r\napi_key_file = "key"\r\nca = "ca.pem"\r\n'
        '[agents.sales]\r\nheaders = { X-Team = "a" }'
    )
    environ = variables(HELP_DESK_TOKEN=" Bearer new\n", HELP_DESK_HEADERS="X-A: 1:2\nX-B: 3", SALES_TOKEN="")
    desk = load_credentials("help-desk", file, environ)
    assert desk.fixed_headers() == {
        "authorization": "Bearer new",
        "x-api-key": "from-file",
        "x-a": "1:2",
        "x-b": "3",
    }
    assert desk.ca == str(tmp_path / "ca.pem")
    assert load_credentials("sales", file, environ).fixed_headers() == {"x-team": "a"}
    assert load_credentials("help", file, environ) == load_credentials("", None, environ) == Credentials()
    assert load_credentials("", None, variables(TOKEN_FILE=tmp_path / "key")).token == "from-file"


def test_no_variable_can_belong_to_two_agents():
    fields = [name + form for name in Credentials.__struct_fields__ for form in ("", "_file")]
    assert not [(one, other) for one in fields for other in fields if one.endswith("_" + other)]


@pytest.mark.parametrize(
    ("name", "toml", "environ", "cause"),
    [
        ("", f"token = {SECRET}", {}, "is not TOML"),
        ("", f'tokn = "{SECRET}"', {}, "unknown field `tokn`"),
        ("", f'token = ["{SECRET}"]', {}, r"Expected `str`.*token"),
        ("a", f'token = "{SECRET}"', {}, r"under \[agents.a\]"),
        ("", f'[agents.a]\ntoken = "{SECRET}"', {}, "name the agent"),
        ("a", "", {"TOKEN": SECRET}, f"use {PREFIX}A_TOKEN"),
        ("", "", {"TOKEN": SECRET, "TOKEN_FILE": "x"}, "not both"),
        ("", "", {"TOKEN_FILE": "missing"}, "cannot read missing"),
        ("", "", {"TOKEN": f"{SECRET}\nX: y"}, "line break"),
        ("", "", {"HEADERS": SECRET}, "Name: value"),
        ("", "", {"OAUTH_CLIENT_SECRET": SECRET}, "needs oauth_url"),
    ],
)
def test_a_mistake_is_named_without_the_secret(tmp_path, name, toml, environ, cause):
    (tmp_path / "a.toml").write_text(toml)
    with pytest.raises(ValueError, match=cause) as raised:
        load_credentials(name, tmp_path / "a.toml", variables(**environ))
    assert SECRET not in str(raised.value)


async def test_headers_reach_the_agent_and_cookies_do_not():
    answer = result(message("ok"))
    answer.set_cookie("session", "first-visitor")
    server, user = Handwritten(answer), User("山田\r\nX: y%", "Zoë", "their.token")
    with server.serving() as url:
        async with connected(
            url.replace("127.0.0.1", "localhost"), credentials=Credentials(api_key="k")
        ) as agent:
            await say(agent, "hi", user=user)
            await say(agent, "hi")
    card, first, second = (request.headers for request in server.requests)
    assert card["x-api-key"] == first["x-api-key"] == "k"
    assert [unquote(first[f"a2ui-user-{key}"]) for key in ("id", "name", "token")] == [
        user.id,
        user.name,
        user.token,
    ]
    assert first["authorization"] == "Bearer their.token"
    assert server.messages[0]["metadata"]["user"] == {"id": user.id, "name": user.name}
    assert not {"cookie", "authorization", "a2ui-user-id"} & set(second.keys())


async def test_no_secret_reaches_an_error_a_repr_or_a_log(caplog):
    caplog.set_level(logging.DEBUG)
    options = {"credentials": Credentials(api_key=SECRET + "1")}
    echo = f"bad {SECRET}1 {SECRET}2 {SECRET}3 {SECRET}4"
    server, shown = Handwritten(refusal(-32603, echo), Response(echo, 401)), [repr(AgentOptions(**options))]
    with server.serving(access_log=False) as url:
        async with connected(url.replace("//", f"//me:{SECRET}2@") + f"?code={SECRET}3", **options) as agent:
            for _ in range(2):
                with pytest.raises(TransportError, match="bad") as raised:
                    await say(agent, "hi", user=User("u", token=SECRET + "4"))
                shown += traceback.format_exception(raised.value)
    assert (
        server.requests[0].headers["authorization"] == "Basic " + b64encode(f"me:{SECRET}2".encode()).decode()
    )
    assert SECRET not in "".join(shown) + caplog.text


@pytest.mark.parametrize("scheme", ["http", "plain+http", "ws"])
async def test_neither_a_card_nor_a_redirect_leads_to_another_origin(scheme):
    other = Handwritten(OK)
    with other.serving() as elsewhere:
        server = Handwritten(OK, url=elsewhere + "/")
        server.pages["/"] = lambda request: RedirectResponse(elsewhere)
        with server.serving(ws="none") as url:
            async with connected(
                url.replace("http", scheme), credentials=Credentials(api_key=SECRET)
            ) as agent:
                with pytest.raises(TransportError, match="redirects to"):
                    await say(agent, "hi")
    assert other.requests == []


async def test_a_redirect_within_the_origin_is_followed():
    server = Handwritten(OK)
    server.pages["/"] = lambda request: RedirectResponse("/rpc/")
    async with server.connected(credentials=Credentials(token="t")) as agent:
        assert (await say(agent, "hi")).texts == ["ok"]
    assert server.requests[-1].headers["authorization"] == "Bearer t"


async def test_the_operator_may_override_the_endpoint():
    with Handwritten(OK).serving() as elsewhere:
        async with Handwritten(refusal(1)).connected(credentials=Credentials(endpoint=elsewhere)) as agent:
            assert (await say(agent, "hi")).texts == ["ok"]


async def test_a_proxy_carries_other_hosts_but_not_loopback(monkeypatch):
    proxy = Handwritten(OK)
    with proxy.serving() as proxy_url:
        monkeypatch.setenv("http_proxy", proxy_url)
        monkeypatch.setenv("no_proxy", "")
        async with Handwritten(OK).connected() as agent:
            await say(agent, "hi")
        assert proxy.requests == []
        async with connected("http://agent.invalid") as agent:
            assert (await say(agent, "hi")).texts == ["ok"]


@pytest.mark.parametrize("takes_basic", [True, False])
async def test_oauth2_tokens_are_kept_until_refused(takes_basic):
    tokens, issuer = ["one", "two"], Handwritten(OK)

    def issue(request):
        if tokens and ("authorization" in request.headers) == takes_basic:
            return JSONResponse({"access_token": tokens.pop(0), "expires_in": "600"})
        return JSONResponse({"error": "invalid_client"}, 401)

    issuer.pages["/token"] = issue
    server = Handwritten(OK, Response(status_code=401), OK, Response(status_code=401))
    with issuer.serving() as url:
        credentials = Credentials(oauth_url=url + "/token", oauth_client_id="me", oauth_client_secret=SECRET)
        async with server.connected(credentials=credentials) as agent:
            assert [(await say(agent, "hi")).texts for _ in range(2)] == [["ok"], ["ok"]]
            with pytest.raises(TransportError, match="gave no token") as raised:
                await say(agent, "hi")
    assert raised.value.failure == "unauthorized"
    assert [r.headers["authorization"] for r in server.requests] == ["Bearer one"] * 3 + ["Bearer two"] * 2


def certificate(path):
    """A self-signed one for 127.0.0.1, with its key in the same file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string(f"CN={path.stem}"), datetime.timedelta(1)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, signed = serialization.Encoding.PEM, builder.add_extension(hosts, False).sign(key, hashes.SHA256())
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)
    return str(path)


async def test_a_private_ca_and_a_client_certificate(tmp_path):
    theirs, ours = certificate(tmp_path / "server.pem"), certificate(tmp_path / "client.pem")
    tls = {"ssl_certfile": theirs, "ssl_ca_certs": ours, "ssl_cert_reqs": ssl.CERT_REQUIRED}
    with Handwritten(OK).serving(**tls) as url:
        url = url.replace("http", "https")
        async with connected(url, credentials=Credentials(ca=theirs, client_cert=ours)) as agent:
            assert (await say(agent, "hi")).texts == ["ok"]
        for half in (Credentials(ca=theirs), Credentials(client_cert=ours)):
            async with connected(url, credentials=half) as agent:
                with pytest.raises(TransportError):
                    await say(agent, "hi")


def test_a_certificate_file_that_is_missing_or_wrong(tmp_path):
    for credentials, cause in [
        (Credentials(ca="no.pem"), "Cannot read no.pem"),
        (Credentials(client_cert=__file__), "PEM"),
    ]:
        with pytest.raises(ValueError, match=cause):
            connect("https://agent.invalid", AgentOptions(credentials=credentials))
