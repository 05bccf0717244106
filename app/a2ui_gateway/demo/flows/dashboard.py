"""A dashboard that is sent once, and then kept current one value at a time."""

import random

from ..flow import Flow, Reply, Turn
from ..ui import (
    Component,
    Json,
    Surface,
    bound,
    button,
    call,
    card,
    column,
    divider,
    each,
    formatted,
    home_button,
    icon,
    row,
    text,
)

SECONDS = 30
DISHES = {
    "Shoyu ramen": 16,
    "Spicy miso ramen": 17,
    "Pork gyoza": 9,
    "Mushroom tantanmen": 16,
    "Chicken karaage": 11,
    "Black sesame ice cream": 7,
}
STAGES = [
    {"label": "Ordered", "icon": "notifications"},
    {"label": "Cooking", "icon": "refresh"},
    {"label": "**Ready**", "icon": "check"},
]


async def start(turn: Turn) -> Reply:
    yield "Here is the dinner rush at Paper Crane. I send the layout once, then only what changes."
    surface = Surface.new("dashboard")
    chance = random.Random()
    served, sales = 86, 1248
    stages = [2, 1, 1, 0, 0]
    orders = [_order(chance, 101 + place, stage) for place, stage in enumerate(stages)]
    data = {"status": _live(SECONDS), "served": served, "sales": sales, "wait": 8.4, "orders": orders}
    yield surface.open(_layout(), data)
    dishes = [order["dish"] for order in orders]
    for left in reversed(range(SECONDS)):
        yield 1.0
        place = left * 2 % len(stages)
        stages[place] = (stages[place] + 1) % len(STAGES)
        if stages[place]:
            changes: Json = {f"/orders/{place}/stage": STAGES[stages[place]]}
        else:
            served, sales = served + 1, sales + DISHES[dishes[place]]
            order = _order(chance, served + 19, 0)
            dishes[place] = order["dish"]
            changes = {f"/orders/{place}": order, "/served": served, "/sales": sales}
        changes["/wait"] = round(chance.uniform(7.6, 8.9), 1)
        changes["/status"] = _live(left) if left else "The rush is over"
        yield [surface.set(path, value) for path, value in changes.items()]


def _live(seconds: int) -> str:
    return f"Live · {seconds} s left"


def _order(chance: random.Random, number: int, stage: int) -> Json:
    return {"number": number, "dish": chance.choice(list(DISHES)), "stage": STAGES[stage]}


def _layout() -> Component:
    def figure(label: str, value: Json) -> Component:
        return card(text(label, "caption"), text(value, "h2"), weight=1)

    order = row(
        text(formatted("No. ${number}"), "caption"),
        text(bound("dish"), weight=1),
        text(bound("stage/label")),
        icon(bound("stage/icon")),
    )
    return column(
        row(text("Tonight in the kitchen", "h2", weight=1), text(bound("/status"), "caption")),
        row(
            figure("Dishes served", call("formatNumber", "string", value=bound("/served"))),
            figure(
                "Sales", call("formatCurrency", "string", value=bound("/sales"), currency="USD", decimals=0)
            ),
            figure("Average wait", formatted("${formatNumber(value: ${/wait}, decimals: 1)} min")),
            align="stretch",
        ),
        card(text("Open orders", "h4"), divider(), each("/orders", order)),
        row(button("Watch another rush", "dashboard"), home_button()),
    )


FLOW = Flow(
    id="dashboard",
    name="Watch the kitchen",
    description="A dashboard that updates live for half a minute.",
    example="Show me the live kitchen dashboard",
    words=r"dashboard|live\b|kitchen|sales|orders",
    icon="refresh",
    button="Watch live",
    start=start,
)
