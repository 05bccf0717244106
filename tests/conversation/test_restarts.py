"""Real processes that are killed, stopped and multiplied."""

import json
import os
import signal
import socket
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from browsing import say
from puppet import puppet
from redis_server import redis_server
from replicas import SECRET, Replica, run
from servers import eventually, free_port
from streams import bind, components, data, form, node
from visitors import Visitor, button_names, field_names


def state_files():
    return [file for file in Path(os.environ["XDG_STATE_HOME"]).rglob("*") if file.is_file()]


def test_everything_outlives_kill_9_and_the_page_recovers_by_itself(agent, replica, visit):
    tabs = [{"title": "First", "child": "tick"}, {"title": "Second", "child": "secret"}]
    more = components(
        node("root", "Column", children=["name", "echo", "tabs", "send"]),
        node("tabs", "Tabs", tabs=tabs),
        node("secret", "TextField", label="Password", variant="obscured", value=bind("/password")),
    )
    agent.reply("Hello.", *form(), more)
    agent.reply("Thank you.")
    gateway = replica()
    page = visit(gateway.url)
    say(page, "hello")
    page.get_by_role("tab", name="Second").click()
    page.get_by_label("Password").fill("hunter2hunter2")
    page.get_by_label("Name").fill("Ada")
    expect(page.get_by_text("Echo: Ada")).to_be_visible()

    gateway.kill()
    expect(page.get_by_text("Connection lost.")).to_be_visible()
    page.get_by_label("Name").fill("Ada L")
    gateway.start()
    expect(page.get_by_text("Echo: Ada L")).to_be_visible()
    page.reload()
    expect(page.get_by_role("tab", name="Second")).to_have_attribute("aria-selected", "true")
    page.get_by_role("button", name="Send it").click()
    expect(page.get_by_text("Thank you.")).to_be_visible()
    assert agent.heard[1]["contextId"]
    assert len(state_files()) >= 2
    for file in state_files():
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert b"hunter2" not in file.read_bytes()
    assert "Ada" not in gateway.log()


def test_a_turn_that_cannot_be_followed_is_told_and_not_sent_again(agent, replica):
    agent.reply("So far", keep_open=True)
    gateway = replica()
    with Visitor(gateway.url) as visitor:
        visitor.say("hello")
        visitor.see("So far")
        gateway.restart()
        assert "So far" in visitor.see("The answer was interrupted.")
    assert len(agent.heard) == 1


def test_another_replica_takes_up_a_dead_ones_turn_through_the_task():
    with redis_server() as redis, Replica("demo-agent") as demo:
        options = ["serve", "--agent", demo.url, "--store", redis.url, *SECRET]
        with Replica(*options) as first, Replica(*options) as second, Visitor(first.url) as visitor:
            visitor.say("dashboard")
            visitor.see("Live · ")
            first.kill()
            visitor.base_url = second.url
            page = visitor.see("Live · 17 s left")
            assert (page.count("data-a2ui-surface"), "interrupted" in page) == (1, False)


@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_workers_share_conversations(agent, replica, store):
    agent.reply(*form())
    with redis_server() as redis:
        gateway = replica("--workers", 2, *(["--store", redis.url, *SECRET] if store == "redis" else []))
        with Visitor(gateway.url) as visitor:
            visitor.say("hello")
            page = visitor.see("Send it")
            for number in range(20):
                visitor.submit({field_names(page)[0]: f"n{number}", "click": button_names(page)[0]})
                assert f"Echo: n{number}<" in visitor.page()
            heard = [action["context"]["who"] for action in agent.wait_for("action", 20)]
    assert heard == [f"n{number}" for number in range(20)]


def test_two_gateways_on_one_machine_keep_apart(agent, replica, visit):
    agent.reply("From the first.")
    with puppet() as other, Replica("serve", "--agent", other.url) as second:
        other.reply("From the second.")
        first = replica()
        page = visit(first.url)
        for gateway, words in ((first, "From the first."), (second, "From the second.")):
            page.goto(gateway.url)
            say(page, "hello")
            expect(page.locator(".a2ui-log > *")).to_have_text(["hello", words])
        page.goto(first.url)
        expect(page.locator(".a2ui-log > *")).to_have_text(["hello", "From the first."])


def test_a_stalled_reader_delays_nobody_and_sigterm_ends_it(agent, replica):
    turn = agent.reply(*form(), keep_open=True)
    gateway = replica()
    with Visitor(gateway.url) as visitor, socket.create_connection(("127.0.0.1", gateway.port)) as stalled:
        cookies = "; ".join(f"{name}={value}" for name, value in visitor.cookies.items())
        stalled.sendall(
            f"GET /{visitor.events} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\n\r\n".encode()
        )
        visitor.say("hello")
        for number in range(30):
            turn.send(data("/tick", f"Tick {number} {'x' * 500_000}"))
            visitor.see(f"Tick {number} ")
        with visitor.stream("GET", visitor.events) as listening:
            gateway.child.send_signal(signal.SIGTERM)
            assert gateway.child.wait(5) in (0, -signal.SIGTERM)
            assert listening.status_code == 200


def test_a_store_that_is_down_gives_503_until_it_is_back(agent, replica):
    agent.reply("Kept.")
    with redis_server() as redis, Visitor(replica("--store", redis.url, *SECRET).url) as visitor:
        visitor.say("hello")
        visitor.see("Kept.")
        redis.kill()
        assert [visitor.get(path).status_code for path in ("", "readyz", "healthz")] == [503, 503, 200]
        assert "cannot be read or saved" in visitor.say("lost?").text
        redis.start()
        eventually(lambda: visitor.get("readyz").is_success)
        assert visitor.say("again").is_success
        assert "lost?" not in visitor.see("Kept.")


def test_a_store_that_cannot_be_used_stops_the_start_and_is_left_alone(tmp_path):
    (tmp_path / "notes.db").write_bytes(b"Not a database, but someone's notes." * 50)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("create table theirs (it)")
    for name in ("notes.db", "other.db"):
        before = (tmp_path / name).read_bytes()
        ended = run("serve", "--agent", "http://127.0.0.1:9", "--store", f"sqlite:///{tmp_path / name}")
        assert (ended.returncode, (tmp_path / name).read_bytes()) == (1, before)
        assert name.encode() in ended.stderr and b"Traceback" not in ended.stderr
    ended = run("serve", "--agent", "http://127.0.0.1:9", "--store", f"redis://127.0.0.1:{free_port()}")
    assert (ended.returncode, b"--secret" in ended.stderr) == (1, True)


def test_metrics_need_their_token_and_logs_are_json_without_content(agent, replica):
    agent.reply("A private answer.")
    gateway = replica("--metrics-token", "let-me-in", "--access-log")
    with Visitor(gateway.url) as visitor:
        visitor.say("a private question")
        visitor.see("A private answer.")
        eventually(lambda: "a turn ended" in gateway.log())
        assert visitor.get("metrics").status_code == 401
        metrics = visitor.get("metrics", headers={"authorization": "Bearer let-me-in"}).text
    assert 'a2ui_turns_total{outcome="completed"' in metrics
    assert httpx2.get(replica().url + "metrics").status_code == 404
    assert all({"time", "level", "message"} <= json.loads(line).keys() for line in gateway.log().splitlines())
    assert "private" not in gateway.log() and "?" not in gateway.log()
