import json
import re

import httpx2
import pytest
from playwright.sync_api import sync_playwright
from starlette.applications import Starlette
from starlette.routing import Mount

from a2ui_gateway.demo.agent import create_agent
from demo_visitor import BOOKING, call, click, components, message, press_everything, say, send, stream
from servers import program, serving


@pytest.fixture(scope="module")
def agent():
    with serving(Starlette(routes=[Mount("/under", create_agent(pace=0))])) as url:
        yield url + "/under/"


def opened(messages):
    return [sent["createSurface"]["surfaceId"].split("-")[0] for sent in messages if "createSurface" in sent]


def test_each_example_on_the_card_starts_its_own_skill(agent):
    card = httpx2.get(agent + ".well-known/agent-card.json").json()
    assert card["url"] == agent
    started = [opened(send(agent, say(skill["examples"][0]))) for skill in card["skills"]]
    assert started == [["restaurants"], ["report"], ["dashboard"], ["tour"], ["next"]]


@pytest.mark.parametrize("words", ["", "hi", "こんにちは", "BOOK", "live", "a tour", "explain"])
def test_any_first_message_gets_a_surface_with_a_button(agent, words):
    assert "Button" in {found["component"] for found in components(send(agent, say(words)))}


def test_every_button_leads_somewhere_of_its_own(agent):
    assert {name: opened(messages) for name, messages in press_everything(agent).items()} == {
        "": ["home"],
        "home": ["home"],
        "restaurants": ["restaurants"],
        "choose": ["booking"],
        "book": ["confirmation"],
        "dashboard": ["dashboard"],
        "tour": ["tour"],
        "report": ["report"],
        "invoice": [],
        "prose": ["next"],
        "echo": [],
        "acknowledge": [],
    }


def test_a_booking_replaces_its_form_and_keeps_typed_text_as_text(agent):
    deleted, _, data, _ = send(agent, click("book", BOOKING | {"name": "*Ann*\n[x](y)"}))
    assert deleted["deleteSurface"] == {"surfaceId": "clicked"}
    booked = data["updateDataModel"]["value"]
    assert (booked["name"], booked["date"], booked["guests"]) == (r"\*Ann\* \[x\]\(y\)", "2099-05-01", 4)


@pytest.mark.parametrize("wrong", [{"date": "2001-01-01"}, {"date": None}, {"time": []}, {"guests": 99}])
def test_an_impossible_booking_keeps_its_form(agent, wrong):
    assert send(agent, click("book", BOOKING | wrong)) == []


def test_an_error_report_gets_no_menu(agent):
    assert send(agent, message({"kind": "data", "data": {"version": "v0.9", "error": {"code": "X"}}})) == []


def test_prose_streams_in_pieces_that_make_up_the_tasks_text(agent):
    task, *events, last = stream(agent, "message/stream", say("explain"))
    pieces = [event for event in events if event["kind"] == "artifact-update"]
    assert [piece["append"] for piece in pieces[:3]] == [False, True, True]
    (whole,) = call(agent, "tasks/get", {"id": task["id"]})["result"]["artifacts"]
    assert "".join(piece["artifact"]["parts"][0]["text"] for piece in pieces) == whole["parts"][0]["text"]
    assert last["final"] and last["status"] == {"state": "completed"}


def test_a_task_outlives_its_caller_until_it_is_cancelled():
    with serving(create_agent(pace=100)) as url:
        first = stream(url, "message/stream", say("dashboard"))
        task = {"id": next(first)["id"]}
        first.close()
        again = stream(url, "tasks/resubscribe", task)
        assert next(again)["status"]["state"] == "working"
        assert call(url, "tasks/cancel", task)["result"]["status"]["state"] == "canceled"
        assert [event["status"]["state"] for event in again] == ["canceled"]
        assert call(url, "tasks/cancel", task)["error"]["code"] == -32002


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("{", -32700),
        ("[]", -32600),
        ('{"method": "dance"}', -32601),
        ('{"method": "message/send", "params": {"message": 3}}', -32602),
        ('{"method": "tasks/get", "params": {"id": []}}', -32001),
    ],
)
def test_a_bad_request_gets_its_json_rpc_error(agent, body, code):
    assert httpx2.post(agent, content=body).json()["error"]["code"] == code


def test_chromium_shows_or_plays_all_the_media(agent):
    urls = set(re.findall(r'"(http://[^"]+)"', json.dumps(press_everything(agent))))
    assert len(urls) == 6 and all(url.startswith(agent + "media/") for url in urls)
    play = """async url => {
        const media = url.endsWith(".svg") ? new Image() : document.createElement("video");
        Object.assign(media, {src: url, muted: true});
        await (media.decode ? media.decode() : media.play());
        return media.naturalWidth ?? media.duration;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium", "chromium")).new_page()
        page.goto(agent + ".well-known/agent-card.json")
        assert all(page.evaluate(play, url) > 1 for url in urls)
