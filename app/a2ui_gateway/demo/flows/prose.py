"""Markdown that arrives a word at a time, as a model's does."""

import re

from ..flow import Flow, Reply, Turn
from ..ui import Surface, button, home_button, row

ANSWER = """\
I never send HTML or code. I send **A2UI**: a little JSON that names components and the data behind them.

1. **The gateway keeps the state.** It reads my messages and renders them on the server.
2. **Your browser gets HTML.** When a value changes, only that piece of the page is sent.
3. **Your clicks come back to me** as actions, with the values that I asked for.

That is why you can reload in the middle of this sentence and lose nothing."""


async def start(turn: Turn) -> Reply:
    for word in re.findall(r"\S+\s*", ANSWER):
        yield word
        yield 0.03
    yield Surface.new("next").open(row(button("See it update live", "dashboard", "primary"), home_button()))


FLOW = Flow(
    id="prose",
    name="Hear how it works",
    description="A short answer, streamed word by word.",
    example="How does this work?",
    words=r"how (does|do|it)\b|explain|a2ui|stream",
    icon="info",
    button="Explain it",
    start=start,
)
