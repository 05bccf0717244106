"""render, check and render(messages)."""

import json

import pytest
from playwright.sync_api import expect

from a2ui_gateway import render
from replicas import run
from streams import bind, form, node, surface

GREETING = surface(node("root", "Text", text=bind("/a")), model={"a": "こんにちは **you**"})
LINES = "\n".join(json.dumps(each, ensure_ascii=False) for each in GREETING)
PARTS = [{"kind": "data", "data": each} for each in GREETING]
TASK = {"kind": "task", "id": "t", "status": {"state": "completed"}, "artifacts": [{"parts": PARTS}]}
WRONG = "\n".join(map(json.dumps, surface(node("root", "Txt", text="a"))))


@pytest.mark.parametrize(
    "given",
    [
        LINES,
        LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
        LINES.encode("utf-8-sig"),
        json.dumps(GREETING, indent=2),
        {"messages": GREETING},
        TASK,
        {"jsonrpc": "2.0", "id": 1, "result": TASK},
        iter(GREETING),
        f"Here you are:\n```json\n{json.dumps(GREETING)}\n```\nAnything else?",
        f"Sure.\n---a2ui_JSON---\n{json.dumps(GREETING)}",
        f"Sure. <a2ui-json>{json.dumps(GREETING)}</a2ui-json>",
    ],
    ids=range(11),
)
def test_every_form_gives_the_same_page(given):
    assert render(given, strict=True) == render(GREETING)
    assert "こんにちは <strong>you</strong>" in render(GREETING)


def test_python_hears_of_problems(caplog):
    assert "could not be shown" in render(WRONG)
    assert "did you mean Text?" in caplog.text
    for given, cause in ((WRONG, "did you mean Text"), ("Only prose.", "no A2UI"), ([], "no A2UI")):
        with pytest.raises(ValueError, match=cause):
            render(given, strict=True)


def test_a_rendered_file_needs_nothing_else(tmp_path, visit):
    tabs = node("root", "Tabs", tabs=[{"title": "One", "child": "name"}, {"title": "Two", "child": "tick"}])
    messages = [*form(), surface(tabs)[1]]
    (tmp_path / "page.html").write_bytes(run("render", "-", input=json.dumps(messages).encode()).stdout)
    page, asked = visit("about:blank", java_script_enabled=False), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_label("Name")).to_have_css("border-radius", "10px")
    page.get_by_text("Two").click()
    expect(page.get_by_text("Tick 0")).to_be_visible()
    assert asked == [page.url]


def test_check_names_the_line_the_pointer_and_the_fix(tmp_path):
    (tmp_path / "good.jsonl").write_text(LINES, "utf-8")
    (tmp_path / "bad.jsonl").write_text(f"{WRONG}\n\n" + '{"version": "v0.9", "deleteSurface": {')
    good, bad = (run("check", name, cwd=tmp_path, text=True) for name in ("good.jsonl", "bad.jsonl"))
    assert (good.returncode, good.stdout) == (0, "No problems in 1 file.\n")
    first, second, summary = bad.stdout.splitlines()
    assert first == (
        "bad.jsonl:2: error: root: unknown component Txt; did you mean Text? "
        "(message 2, surface main, at /components/0/component)"
    )
    assert second.startswith("bad.jsonl:4: error: ")
    assert (bad.returncode, summary) == (1, "2 errors and 0 warnings in 1 file.")
    found = json.loads(run("check", "--json", "bad.jsonl", cwd=tmp_path).stdout)
    assert [(each["line"], each["pointer"]) for each in found] == [(2, "/components/0/component"), (4, "")]


def test_a_warning_fails_only_when_strict():
    doubtful = json.dumps(surface(node("root", "Text", text="/user/name"))).encode()
    assert [run("check", *flags, "-", input=doubtful).returncode for flags in ([], ["--strict"])] == [0, 1]


@pytest.mark.parametrize("command", ["render", "check", "preview"])
def test_a_missing_file_is_told_plainly(command):
    ended = run(command, "no-such-file.json", text=True)
    said = ended.stdout + ended.stderr
    assert (ended.returncode, "no-such-file.json" in said, "Traceback" in said) == (1, True, False)
