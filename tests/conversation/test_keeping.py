"""What is stored, for how long, and what stays in memory."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from a2ui_gateway import create_app
from browsing import say
from servers import eventually, serving
from streams import data, form
from visitors import Visitor, button_names, field_names


def rows(tmp_path):
    with closing(sqlite3.connect(tmp_path / "gateway.db")) as db:
        tables = [name for (name,) in db.execute("select name from sqlite_master where type = 'table'")]
        return [row for table in tables for row in db.execute(f"select * from {table}")]


def test_a_visit_that_says_nothing_stores_nothing(gateway, visit, tmp_path):
    url = gateway()
    before = len(rows(tmp_path))
    page = visit(url)
    page.get_by_role("link", name="New conversation").click()
    page.get_by_role("link", name="Conversations").click()
    expect(page.get_by_text("No conversations yet.")).to_be_visible()
    assert len(rows(tmp_path)) == before


def test_a_visitor_lists_reopens_and_deletes_their_own(agent, gateway, visit, tmp_path):
    agent.otherwise = lambda message: [f"About {message['parts'][0]['text']}"]
    url = gateway()
    page, stranger = visit(url), visit(url)
    for topic in ("tea", "cake"):
        page.get_by_role("link", name="New conversation").click()
        say(page, topic)
        expect(page.get_by_text(f"About {topic}")).to_be_visible()
    stranger.goto(page.url)
    expect(stranger.locator(".a2ui-log")).to_be_empty()

    page.get_by_role("link", name="Conversations").click()
    expect(page.get_by_role("listitem")).to_contain_text(["cake", "tea"])
    page.get_by_label("Options for cake").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("listitem")).to_have_count(1)
    page.get_by_role("link", name="tea").click()
    expect(page.locator(".a2ui-log > *")).to_have_text(["tea", "About tea"])


def test_a_repeated_post_acts_once(agent, gateway):
    agent.reply(*form())
    with Visitor(gateway()) as visitor:
        visitor.say("hello")
        click = {"click": button_names(visitor.see("Send it"))[0], "count": 7}
        assert [visitor.submit(click).json()["verdict"] for _ in range(3)] == ["done"] * 3
        visitor.submit({"say": "last", "count": 8})
        eventually(lambda: agent.heard[-1]["parts"][0].get("text") == "last")
    assert len(agent.received("action")) == 1


def test_an_idle_conversation_leaves_memory_comes_back_and_expires(agent):
    agent.reply(*form())
    app = create_app(agent.url, idle_seconds=0.1, keep_days=6 / 86_400)
    with serving(app) as url, Visitor(url) as visitor:
        visitor.say("hello")
        visitor.submit({field_names(visitor.see("Send it"))[0]: "Ada"})
        eventually(lambda: not app.state.gateway.hub.loaded)
        assert "Echo: Ada" in visitor.page()
        eventually(lambda: "Echo: Ada" not in visitor.page(), 30)


def test_a_token_stream_does_not_store_every_prefix(agent, gateway, tmp_path):
    text = "word " * 2000
    agent.reply(*form(), *(data("/tick", text[:end]) for end in range(0, len(text), 20)), "The end.")
    with Visitor(gateway()) as visitor:
        visitor.say("hello")
        visitor.see("The end.")
        eventually(
            lambda: sum(len(each) for row in rows(tmp_path) for each in row if type(each) is bytes) < 80_000
        )
        assert text[:-20].strip() in visitor.page()


def test_a_long_conversation_shows_its_end_and_the_rest_on_request(agent, gateway, visit):
    agent.reply(*(each for n in range(130) for each in form(f"s{n}")), "The end.")
    page = visit(gateway())
    say(page, "hello")
    expect(page.get_by_text("The end.")).to_be_visible()
    page.reload()
    assert page.locator("[data-a2ui-surface]").count() < 100
    page.get_by_role("link", name="Show earlier messages").click()
    expect(page.locator("[data-a2ui-surface]")).to_have_count(130)


def test_a_thousand_turns_can_be_open_at_once(agent, replica):
    turns = [agent.reply(keep_open=True) for _ in range(1000)]
    with Visitor(replica().url) as visitor:
        for number in range(len(turns)):
            visitor.say("hello", f"send?c={number}").raise_for_status()
        eventually(lambda: len(agent.heard) == len(turns), 60)
        for turn in turns:
            turn.send("Done at last.")
            turn.finish()
        for number in (0, 500, 999):
            eventually(lambda number=number: "Done at last." in visitor.get(f"?c={number}").text, 60)
