"""Using the page as a person does."""

from functools import cache

from axe_playwright_python.sync_playwright import Axe

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def say(page, text):
    box = page.get_by_role("textbox", name="Message", exact=True)
    box.fill(text)
    box.press("Enter")


def violations(page):
    """What axe finds against WCAG 2.2 A and AA."""
    found = Axe().run(page, options={"runOnly": WCAG, "resultTypes": ["violations"]}).response["violations"]
    return [
        (each["id"], place["html"][:200], place["failureSummary"])
        for each in found
        for place in each["nodes"]
    ]


@cache
def _tools(page):
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    return tools


def delay(page, milliseconds, offline=False):
    """Add latency to every request."""
    rates = {"downloadThroughput": -1, "uploadThroughput": -1}
    _tools(page).send(
        "Network.emulateNetworkConditions", {"offline": offline, "latency": milliseconds, **rates}
    )
