"""Draws the manual's pictures from the demo, into docs/images."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
BRAND = ["--stylesheet", "examples/brand/brand.css", "--templates", "examples/brand"]


@contextmanager
def picture(browser: Browser, name: str, size: tuple[int, int], words: str, *options: str) -> Iterator[Page]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("a2ui-gateway"), "demo", "--port", str(port), *options]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE) as demo:
        try:
            assert demo.stderr and b"Open" in demo.stderr.readline()
            page = browser.new_page(viewport={"width": size[0], "height": size[1]})
            page.emulate_media(color_scheme="dark" if name == "dark" else "light")
            page.goto(f"http://127.0.0.1:{port}/")
            page.get_by_label("Message").fill(words)
            page.keyboard.press("Enter")
            time.sleep(3)
            yield page
            time.sleep(0.5)
            page.screenshot(path=ROOT / f"docs/images/{name}.png")
        finally:
            demo.terminate()


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with picture(browser, "demo", (1000, 760), "Find me a restaurant") as page:
            page.evaluate("scrollTo(0, 0)")
        with picture(browser, "inspector", (1280, 720), "Find me a restaurant", "--inspect") as page:
            page.locator("[data-tab=components]").click()
        with picture(browser, "report", (760, 1380), "Show me the sales report") as page:
            page.evaluate("scrollTo(0, 0)")
        for name, options in {"light": [], "dark": [], "brand": BRAND}.items():
            with picture(browser, name, (400, 860), "Find me a restaurant", *options) as page:
                page.get_by_role("button", name="Book a table").first.click()
                page.get_by_label("Name").fill("Ada Lovelace")
                page.get_by_label("Email").fill("ada@example.com")


if __name__ == "__main__":
    main()
