"""The inspector, the export and the preview."""

import json
import re

import httpx2
from playwright.sync_api import expect

from browsing import say, violations
from replicas import Replica, run
from streams import bind, button, components, data, form, node, surface

PASSWORD, TOKEN = "hunter2-hunter2", "the-agents-own-token"
SIGN_IN = surface(
    node("root", "Column", children=["secret", "step", "wrong", "go"]),
    node("secret", "TextField", label="Password", variant="obscured", value=bind("/password")),
    node("step", "Text", text=bind("/step")),
    node("wrong", "Txt"),
    *button("go", "Go", password=bind("/password")),
    model={"step": "At first"},
)


def test_the_panel_is_off_by_default(gateway):
    url = gateway()
    assert "inspector" not in httpx2.get(url).text
    assert [httpx2.get(url + path).status_code for path in ("inspector", "export?log")] == [404, 404]


def test_the_panel_shows_everything_but_secrets_and_steps_back(agent, gateway, visit, monkeypatch):
    monkeypatch.setenv("A2UI_GATEWAY_AGENT_TOKEN", TOKEN)
    agent.reply(*SIGN_IN)
    agent.reply(data("/step", "Later"), data("/echo", [PASSWORD, TOKEN]))
    page = visit(gateway(inspect=True, report_errors=False))
    say(page, "hello")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Go", exact=True).click()
    expect(page.locator(".a2ui-log").get_by_text("Later")).to_be_visible()
    assert agent.received("action")[0]["context"] == {"password": PASSWORD}

    panel, seen = page.get_by_role("complementary"), []
    tabs = {
        "traffic": re.compile("action.*updateDataModel.*completed", re.DOTALL),
        "problems": "/components/3/component",
        "data": '"step": "Later"',
        "components": "TextField secret",
        "changes": "action go",
    }
    for tab, words in tabs.items():
        panel.locator(f"[data-tab={tab}]").click()
        expect(panel).to_contain_text(words)
        for row in panel.locator("[data-open]").all():
            row.click()
            expect(row).to_have_attribute("aria-expanded", "true")
        seen.append(panel.inner_text())
        assert violations(page) == []
    assert '"method": "message/stream"' in seen[0] and '"password": "••••••••"' in seen[0]
    seen += [page.request.get(page.url + path).text() for path in ("export", "export?log")]
    assert not [text for text in seen if PASSWORD in text or TOKEN in text]

    for _ in range(2):
        panel.get_by_role("button", name="Step back").click()
    expect(page.frame_locator("iframe").get_by_text("At first")).to_be_visible()
    panel.get_by_role("button", name="Live").click()
    expect(page.locator("iframe")).to_be_hidden()


def test_an_export_plays_in_the_preview_which_shows_clicks_and_follows_the_file(
    agent, gateway, visit, tmp_path
):
    agent.reply("Here is a form.", *form())
    page, file = visit(gateway()), tmp_path / "saved.jsonl"
    say(page, "hello")
    page.get_by_label("Name").fill("Ada")
    expect(page.get_by_text("Echo: Ada")).to_be_visible()
    shown = page.locator(".a2ui-log").inner_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    download.value.save_as(file)
    assert run("check", "--strict", file).returncode == 0

    with Replica("preview", file) as preview:
        page = visit(preview.url)
        assert page.locator(".a2ui-log").inner_text() == shown
        page.get_by_role("button", name="Send it").click()
        expect(page.locator(".a2ui-log pre")).to_contain_text('"who": "Ada"')
        for kind, words in (("Txt", "did you mean Text?"), ("Text", "Saved again")):
            with file.open("a") as saving:
                print(json.dumps(components(node("tick", kind, text="Saved again"))), file=saving)
            expect(page.get_by_text(words).first).to_be_visible()
