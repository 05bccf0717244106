"""How a turn ends, and what may happen while it runs."""

import time
from base64 import b64encode

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from browsing import say
from puppet import puppet
from servers import eventually, free_port, serving
from streams import data, form, node, surface


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ("failed", "The agent could not finish this."),
        ("rejected", "The agent declined this."),
        ("canceled", "The agent cancelled this."),
        ("auth-required", "The agent needs you to sign in"),
        ("completed", "The agent finished without an answer."),
    ],
)
def test_an_end_without_an_answer_is_told_and_can_be_retried(agent, gateway, visit, state, words):
    agent.reply(keep_open=True).finish(state)
    agent.reply("Better now.")
    page = visit(gateway())
    say(page, "hello")
    expect(page.locator(".a2ui-notice")).to_contain_text(words)
    page.get_by_role("button", name="Retry").click()
    expect(page.locator(".a2ui-log > *")).to_have_text(["hello", "Better now."])
    assert [message["parts"][0]["text"] for message in agent.heard] == ["hello", "hello"]


def test_a_question_from_the_agent_is_answered_in_its_task(agent, gateway, visit):
    agent.reply("Which city?", keep_open=True).finish("input-required")
    page = visit(gateway())
    say(page, "hello")
    expect(page.locator(".a2ui-log > *")).to_have_text(["hello", "Which city?"])
    expect(page.get_by_text("Working…")).to_have_count(0)
    say(page, "Kyoto")
    eventually(lambda: len(agent.heard) == 2)
    assert agent.heard[1]["taskId"] and agent.heard[1]["contextId"]


def test_files_show_as_images_or_downloads(agent, gateway, visit):
    def file(name, media_type, content):
        return {
            "kind": "file",
            "file": {"name": name, "mimeType": media_type, "bytes": b64encode(content).decode()},
        }

    dot = b'<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    agent.reply(file("dot.svg", "image/svg+xml", dot), file("sums.csv", "text/csv", b"1,2"))
    page = visit(gateway())
    say(page, "hello")
    expect(page.get_by_alt_text("dot.svg")).to_have_js_property("naturalWidth", 7)
    with page.expect_download() as download:
        page.get_by_role("link", name="sums.csv").click()
    assert download.value.path().read_bytes() == b"1,2"


def test_the_gateway_may_start_before_its_agent(gateway, visit):
    port = free_port()
    page = visit(gateway(agent_url=f"http://127.0.0.1:{port}"))
    say(page, "hello")
    expect(page.get_by_text("The agent cannot be reached.")).to_be_visible()
    with puppet(port) as late:
        late.reply("Here now.")
        page.get_by_role("button", name="Retry").click()
        expect(page.locator(".a2ui-log > *")).to_have_text(["hello", "Here now."])


def test_nonsense_is_told_and_the_draft_stays(gateway, visit):
    with serving(HTMLResponse("<h1>A web site</h1>"), lifespan="off") as url:
        page = visit(gateway(agent_url=url))
        say(page, "hello")
        page.get_by_label("Message").fill("a draft")
        expect(page.locator(".a2ui-notice")).to_contain_text("could not be understood")
        expect(page.get_by_label("Message")).to_have_value("a draft")


def test_a_silent_agent_does_not_spin_for_ever(agent, gateway, visit):
    agent.reply(keep_open=True)
    page = visit(gateway(agent_timeout=0.5))
    say(page, "hello")
    expect(page.get_by_role("button", name="Retry")).to_be_visible()
    expect(page.get_by_text("Working…")).to_have_count(0)


def test_stop_cancels_the_task_and_keeps_what_came(agent, gateway, visit):
    agent.reply("So far", keep_open=True)
    page = visit(gateway())
    say(page, "hello")
    expect(page.get_by_text("So far")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".a2ui-log > *")).to_contain_text(["hello", "So far", "Stopped."])
    assert len(eventually(lambda: agent.cancelled)) == 1


def test_a_click_goes_although_the_turn_never_ends(agent, gateway, visit):
    endless = agent.reply(*form(), keep_open=True)
    page = visit(gateway())
    say(page, "hello")
    page.get_by_role("button", name="Send it").click()
    agent.wait_for("action")
    endless.send(data("/tick", "Still going"))
    expect(page.get_by_text("Still going")).to_be_visible()


@pytest.mark.parametrize("reports", [True, False])
def test_wrong_output_is_shown_quietly_logged_and_reported_once(agent, gateway, visit, caplog, reports):
    def wrong(id):
        top = node("root", "Column", children=["good", "bad"])
        return surface(top, node("good", "Text", text=f"Good {id}"), node("bad", "Txt"), id=id)

    agent.otherwise = lambda _: wrong(str(len(agent.heard)))
    page = visit(gateway(report_errors=reports))
    say(page, "hello")
    expect(page.get_by_text("This part could not be shown.")).to_have_count(1 + reports)
    expect(page.get_by_text("Working…")).to_have_count(0)
    time.sleep(0.3)
    assert [error["path"] for error in agent.received("error")] == ["/components/2/component"] * reports
    assert "/components/2/component: bad: unknown component Txt; did you mean Text?" in caplog.text


def test_an_answer_that_cannot_be_shown_is_never_a_blank_page(agent, gateway, visit):
    agent.reply(data("/x", 1, "never-created"))
    page = visit(gateway())
    say(page, "hello")
    expect(page.get_by_text("The agent's answer could not be shown.")).to_be_visible()
    assert agent.wait_for("error")[0]["surfaceId"] == "never-created"
