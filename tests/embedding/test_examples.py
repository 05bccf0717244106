"""The examples under examples/embed, run as their headers say."""

import signal
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import say
from replicas import Replica
from servers import free_port, process
from streams import form

EXAMPLES = Path(__file__).parents[2] / "examples/embed"


def test_any_page(host, visit):
    with Replica("demo", "--allow-origin", host.url) as demo:
        host.body = (EXAMPLES / "any_page.html").read_text().replace("http://127.0.0.1:8000/", demo.url)
        page = visit(host.url)
        page.get_by_role("button", name="Suggest a place").click()
        page.frame_locator("iframe").get_by_role("button", name="Book a table").first.click()
        expect(page.get_by_text("Last action: choose")).to_be_visible()


@pytest.mark.parametrize("name", ["fastapi_host.py", "django_host.py"])
def test_a_mounted_gateway_knows_the_hosts_user_and_stops_with_it(agent, visit, tmp_path, name):
    agent.reply(*form(), keep_open=True)
    port, log = free_port(), tmp_path / "log"
    command = [sys.executable, EXAMPLES / name, agent.url, str(port)]
    with log.open("w") as errors, process(command, port, stderr=errors) as host:
        page = visit(f"http://127.0.0.1:{port}/")
        assert page.request.get(f"{page.url}assistant/").status == 401
        page.get_by_label("Username").fill("demo")
        for password in page.get_by_label("Password").all():
            password.fill("demo")
        page.get_by_role("button", name="Sign in").click()
        say(page, "hello")
        page.get_by_label("Name").fill("Ada")
        expect(page.get_by_text("Echo: Ada")).to_be_visible()
        assert agent.heard[0]["metadata"]["user"]["id"] == "demo"
        page.goto(f"{page.url}assistant/")
        expect(page.get_by_label("Name")).to_have_value("Ada")
        host.send_signal(signal.SIGINT)
        assert host.wait(5) == 0
    assert not [line for line in log.read_text().splitlines() if not line.startswith("INFO")]
