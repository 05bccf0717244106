"""Using the page as a person does."""


def say(page, text):
    box = page.get_by_role("textbox", name="Message", exact=True)
    box.fill(text)
    box.press("Enter")


def delay(page, milliseconds):
    """Add latency to every request."""
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    rates = {"downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.emulateNetworkConditions", {"offline": False, "latency": milliseconds, **rates})
