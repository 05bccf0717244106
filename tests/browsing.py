"""Using the page as a person does."""

from functools import cache


def say(page, text):
    box = page.get_by_role("textbox", name="Message", exact=True)
    box.fill(text)
    box.press("Enter")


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
