"""The command runs from a wheel, away from the checkout."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import say
from servers import free_port, process, program

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("wheel")
    uv, source = program("uv", "uv"), tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, source], check=True)
    shutil.rmtree(source)
    [wheel] = tmp_path.glob("*.whl")
    return [uv, "tool", "run", "--quiet", "--constraints", ROOT / "constraints.txt", "--from", wheel]


def test_the_first_component_of_the_manual_works_word_for_word(installed, tmp_path, visit):
    manual, port = (ROOT / "docs/components.md").read_text(), free_port()
    for name, content in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    command = re.search(r"\n    (a2ui-gateway preview .*)", manual)[1].split()
    with process([*installed, *command, "--port", str(port)], port, cwd=tmp_path):
        expect(visit(f"http://127.0.0.1:{port}/").locator("mark")).to_have_text("State: Shipped")


def test_the_demo_runs(installed, tmp_path, visit):
    port = free_port()
    with process([*installed, "a2ui-gateway", "demo", "--port", str(port)], port, cwd=tmp_path):
        page = visit(f"http://127.0.0.1:{port}/")
        say(page, "Find me a restaurant")
        expect(page.locator("[data-a2ui-surface] button").first).to_be_visible()
        picture = page.locator("[data-a2ui-surface] img").first
        expect(picture).not_to_have_js_property("naturalWidth", 0)
