"""The demo runs from a wheel, away from the checkout."""

import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from browsing import say
from servers import free_port, process, program

ROOT = Path(__file__).parents[1]


def test_the_demo_runs_from_the_wheel(tmp_path, visit):
    uv, port, source = program("uv", "uv"), free_port(), tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, source], check=True)
    shutil.rmtree(source)
    [wheel] = tmp_path.glob("*.whl")
    install = [uv, "tool", "run", "--quiet", "--constraints", ROOT / "constraints.txt", "--from", wheel]
    with process([*install, "a2ui-gateway", "demo", "--port", str(port)], port, cwd=tmp_path):
        page = visit(f"http://127.0.0.1:{port}/")
        say(page, "Find me a restaurant")
        expect(page.locator("[data-a2ui-surface] button").first).to_be_visible()
        picture = page.locator("[data-a2ui-surface] img").first
        expect(picture).not_to_have_js_property("naturalWidth", 0)
