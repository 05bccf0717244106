"""Which flow answers a visitor, and the menu that answers when none does."""

import re

from .flow import Handler, Reply, Turn
from .flows import FLOWS
from .ui import Surface, button, card, column, divider, icon, image, row, text

ACTIONS = {name: handler for flow in FLOWS for name, handler in {flow.id: flow.start, **flow.actions}.items()}


def route(action: str, said: str) -> Handler:
    if action == "acknowledge":
        return acknowledge
    asked = (flow.start for flow in FLOWS if re.search(rf"\b({flow.words})", said, re.IGNORECASE))
    return ACTIONS.get(action) or next(asked, menu)


async def acknowledge(turn: Turn) -> Reply:
    """For what needs no answer: an opened Modal, or a renderer's error report."""
    yield 0.0


async def menu(turn: Turn) -> Reply:
    yield "Welcome. I follow a script, with no model behind me, and this is what I can show you."
    choices = [
        row(
            icon(flow.icon),
            text(f"**{flow.name}**  \n{flow.description}", weight=1),
            button(flow.button, flow.id, "primary" if flow is FLOWS[0] else "default"),
        )
        for flow in FLOWS
    ]
    yield Surface.new("home").open(
        card(
            image(turn.media + "street.svg", "A row of small restaurants at dusk", "header"),
            text("An evening on Lantern Street", "h2"),
            column(*[part for choice in choices for part in (divider(), choice)][1:]),
        )
    )
