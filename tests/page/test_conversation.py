from playwright.sync_api import expect

from browsing import say
from streams import form


def test_a_form_makes_the_round_trip_and_outlives_a_reload(agent, gateway, visit):
    agent.reply("Here is a **form**.", *form())
    agent.reply("Thank you.")
    page = visit(gateway())
    say(page, "hello")
    page.get_by_label("Name").fill("Ada")
    page.get_by_role("button", name="Send it").click()
    expect(page.get_by_text("Thank you.")).to_be_visible()
    assert [action["context"] for action in agent.received("action")] == [{"who": "Ada"}]

    page.reload()
    expect(page.get_by_label("Name")).to_have_value("Ada")
    expect(page.locator(".a2ui-log > *")).to_contain_text(
        ["hello", "Here is a form.", "Echo: Ada", "Thank you."]
    )
