"""The extended catalog: a chart, a table that sorts itself, and a file upload."""

import random
from datetime import date, timedelta

from ..flow import Flow, Reply, Turn
from ..ui import (
    EXTENDED,
    Component,
    Json,
    Surface,
    bound,
    button,
    call,
    card,
    check,
    column,
    home_button,
    row,
    text,
    verbatim,
)
from .dashboard import DISHES

DAYS, ORDERS = 14, 1200


async def start(turn: Turn) -> Reply:
    yield "Here are the last two weeks at Paper Crane. The table sorts, filters and pages without asking me."
    yield Surface.new("report").open(_layout(), _figures(date.today()), EXTENDED)


async def receipt(turn: Turn) -> Reply:
    yield f"I would print order {verbatim(str(turn.context.get('number')))} again, if I had a printer."


async def invoice(turn: Turn) -> Reply:
    yield [turn.surface.set("/invoice", [])]
    yield f"I received {verbatim(', '.join(turn.files)) or 'no file'}. A real agent would read it now."


def _figures(today: date) -> Json:
    chance = random.Random(7)
    days: Json = {
        str(day): {"day": str(day), "inside": 0, "takeaway": 0}
        for day in (today - timedelta(ago) for ago in range(DAYS, 0, -1))
    }
    dishes, orders = dict.fromkeys(DISHES, 0), []
    for number, day in enumerate(sorted(chance.choices(list(days), k=ORDERS)), 1001):
        dish, count = chance.choices(list(DISHES), [6, 5, 4, 3, 2, 2])[0], chance.randint(1, 4)
        total = DISHES[dish] * count
        orders.append({"number": str(number), "day": day, "dish": dish, "count": count, "total": total})
        dishes[dish] += total
        days[day]["inside" if chance.random() < 0.65 else "takeaway"] += total
    shares = [{"dish": dish, "total": total} for dish, total in dishes.items()]
    return {"days": list(days.values()), "dishes": shares, "orders": orders[::-1], "invoice": []}


def _layout() -> Component:
    dollars = {"format": "currency", "currency": "USD", "decimals": 0}
    takings = Component(
        "Chart",
        type="area",
        title="Takings by day",
        data=bound("/days"),
        labelField="day",
        dateFormat="MMM d",
        series=[{"field": "inside", "label": "Eat in"}, {"field": "takeaway", "label": "Takeaway"}],
        stacked=True,
        **dollars,
    )
    shares = Component(
        "Chart",
        type="pie",
        title="By dish",
        data=bound("/dishes"),
        labelField="dish",
        series=[{"field": "total", "label": "Takings"}],
        **dollars,
    )
    again = {"event": {"name": "receipt", "context": {"number": bound("number")}}}
    orders = Component(
        "Table",
        title="Orders",
        rows=bound("/orders"),
        columns=[
            {"field": "number", "label": "No."},
            {"field": "day", "label": "Day", "format": "date", "dateFormat": "MMM d"},
            {"field": "dish", "label": "Dish"},
            {"field": "count", "label": "Portions"},
            {"field": "total", "label": "Total", **dollars},
        ],
        rowActions=[{"label": "Receipt", "action": again, "variant": "borderless"}],
        pageSize=5,
    )
    upload = Component(
        "FileUpload",
        label="A supplier's invoice",
        value=bound("/invoice"),
        accept=["image/*", ".pdf", ".csv"],
        maxSize=2_000_000,
    )
    chosen = check(call("required", value=bound("/invoice")), "Choose a file first.")
    send = button("Send the invoice", "invoice", "primary", {"files": bound("/invoice")}, checks=[chosen])
    return column(
        text("Two weeks of sales", "h2"),
        card(takings),
        card(shares),
        card(orders),
        card(upload, row(send)),
        row(home_button()),
    )


FLOW = Flow(
    id="report",
    name="Read the sales report",
    description="Charts, a table of 1,200 orders and a file upload.",
    example="Show me the sales report",
    words=r"report|chart|upload|invoice",
    icon="payment",
    button="Open report",
    start=start,
    actions={"receipt": receipt, "invoice": invoice},
)
