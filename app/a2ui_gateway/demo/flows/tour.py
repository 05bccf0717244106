"""All 18 components of the basic catalog, on four tabs."""

import json

from ..flow import Flow, Reply, Turn
from ..ui import (
    Component,
    Surface,
    bound,
    button,
    call,
    card,
    check,
    column,
    divider,
    each,
    formatted,
    home_button,
    icon,
    image,
    options,
    row,
    text,
)
from .restaurants import PLACES

ORDER = {
    "title": "Friday special",
    "toppings": ["Egg"],
    "broth": ["Shoyu"],
    "heat": 2,
    "large": False,
    "pickup": "18:30",
    "note": "",
}
MENU = [
    {"dish": "Shoyu ramen", "price": 16},
    {"dish": "Margherita", "price": 13.5},
    {"dish": "Tacos al pastor", "price": 9},
]
MARKDOWN = """\
Body text is Markdown, so it can be **bold**, *slanted* or `code`, and can hold a list:

1. Simmer the broth for twelve hours.
2. Boil the noodles for ninety seconds.
3. Eat at once."""


async def start(turn: Turn) -> Reply:
    yield "These are the 18 standard components. Change something and reload: it is all still there."
    tabs = {"Text": _words(), "Inputs": _inputs(), "Media": _media(turn.media), "Layout": _layout()}
    yield Surface.new("tour").open(
        card(
            text("A tour of the components", "h2"),
            Component("Tabs", tabs=[{"title": title, "child": child} for title, child in tabs.items()]),
            divider(),
            row(home_button()),
        ),
        {"order": ORDER, "menu": MENU},
    )


async def echo(turn: Turn) -> Reply:
    sent = json.dumps(turn.context, indent=2, ensure_ascii=False)
    yield f"This is what your click sent me:\n\n```json\n{sent}\n```"


def _words() -> Component:
    icons = ["home", "search", "favorite", "star", "calendarToday", "locationOn", "mail", "settings"]
    return column(
        text("A short guide to ramen", "h3"),
        text("Text, Icon and Divider", "caption"),
        text(MARKDOWN),
        divider(),
        row(*map(icon, icons), justify="spaceBetween"),
    )


def _inputs() -> Component:
    def control(kind: str, label: str, key: str, **more: object) -> Component:
        return Component(kind, label=label, value=bound(f"/order/{key}"), **more)

    short = check(call("length", value=bound("/order/title"), min=1, max=24), "Use 1 to 24 characters.")
    toppings = options("Egg", "Pork", "Corn", "Seaweed", "Spring onion")
    return column(
        text("Build a bowl", "h3"),
        text("TextField, ChoicePicker, Slider, CheckBox, DateTimeInput and Button", "caption"),
        row(
            control("TextField", "Name your bowl", "title", checks=[short], weight=1),
            control("DateTimeInput", "Pick up at", "pickup", enableTime=True, weight=1),
            align="start",
        ),
        control("ChoicePicker", "Broth", "broth", options=options("Shoyu", "Miso", "Mushroom")),
        control(
            "ChoicePicker",
            "Toppings",
            "toppings",
            options=toppings,
            variant="multipleSelection",
            displayStyle="chips",
        ),
        control("Slider", "Heat", "heat", min=0, max=5),
        control("CheckBox", "Make it a large one", "large"),
        control("TextField", "A note for the cook", "note", variant="longText"),
        row(
            text(formatted("${/order/title}, heat ${/order/heat} of 5"), "h5", weight=1),
            button(
                "Send to the agent",
                "echo",
                "primary",
                {key: bound(f"/order/{key}") for key in ORDER},
                checks=[short],
            ),
        ),
    )


def _media(media: str) -> Component:
    return column(
        text("Sights and sounds", "h3"),
        text("Image, Video and AudioPlayer", "caption"),
        row(
            *[
                image(f"{media}{place['id']}.svg", place["picture"], "mediumFeature", weight=1)
                for place in PLACES
            ]
        ),
        Component("Video", url=media + "lanterns.webm", accessibility={"label": "Lanterns swaying at dusk"}),
        Component("AudioPlayer", url=media + "chime.mp3", description="The chime over the door"),
    )


def _layout() -> Component:
    price = call("formatCurrency", "string", value=bound("price"), currency="USD")
    hours = column(
        text("Opening hours", "h3"),
        text("**Tuesday to Saturday**  \n18:00 to 23:00"),
        text("**Sunday**  \n12:00 to 16:00"),
    )
    return column(
        text("Putting it together", "h3"),
        text("Row, Column, Card, List, Modal and these Tabs", "caption"),
        row(
            card(
                text("From the menu", "h5"),
                each("/menu", row(text(bound("dish"), weight=1), text(price))),
                weight=1,
            ),
            card(
                text("Plan a visit", "h5"),
                text("A Modal keeps details out of the way until they are wanted."),
                row(Component("Modal", trigger=button("Opening hours", "acknowledge"), content=hours)),
                weight=1,
            ),
            align="stretch",
        ),
    )


FLOW = Flow(
    id="tour",
    name="Tour the components",
    description="All 18 of them, from Text to Modal.",
    example="Give me a tour of every component",
    words=r"tour\b|component|gallery|widget",
    icon="photo",
    button="Take the tour",
    start=start,
    actions={"echo": echo},
)
