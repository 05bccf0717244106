"""The reference agents, on the official SDKs, as a visitor meets them."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from agents.talking import script
from browsing import say

AGENTS = Path(__file__).parents[2] / "shared/agents"


@pytest.mark.parametrize("name", ["sdk03_agent.py", "sdk1_agent.py"])
def test_the_form_round_trip_survives_reloads(name, gateway, visit):
    with script(AGENTS / name) as url:
        page = visit(gateway(agent_url=url))
        say(page, "Hello")
        with page.expect_response(lambda response: "Hanako" in (response.request.post_data or "")):
            page.get_by_label("Name").fill("山田 Hanako")
        page.reload()
        expect(page.get_by_label("Name")).to_have_value("山田 Hanako")
        page.locator("[data-a2ui-surface]").get_by_role("button", name="Send").click()
        greeting = page.locator("[data-a2ui-surface]").get_by_text("Hello 山田 Hanako")
        expect(greeting).to_be_visible()
        page.reload()
        expect(greeting).to_be_visible()
