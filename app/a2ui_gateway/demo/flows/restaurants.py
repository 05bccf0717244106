"""Find a restaurant, book it through a checked form, and get a confirmation."""

import secrets
from datetime import date, timedelta

from ..flow import Flow, Reply, Turn
from ..ui import (
    Component,
    Json,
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
    verbatim,
)

PLACES = [
    {
        "id": "ramen",
        "name": "Paper Crane",
        "facts": "Ramen · $$ · 4 min walk",
        "about": "Twelve stools, one long counter, and a broth that has simmered since dawn.",
        "picture": "A bowl of ramen with egg, pork and seaweed",
        "address": "3 Lantern Street",
    },
    {
        "id": "pizza",
        "name": "Forno Piccolo",
        "facts": "Pizza · $$ · 7 min walk",
        "about": "Slow dough and a very fast oven. Ask for a table under the fig tree.",
        "picture": "A pizza with mozzarella and basil",
        "address": "18 Lantern Street",
    },
    {
        "id": "tacos",
        "name": "Lima y Sal",
        "facts": "Tacos · $ · 9 min walk",
        "about": "Tortillas pressed to order, five salsas, and a roof that catches the sunset.",
        "picture": "Three tacos with wedges of lime",
        "address": "42 Lantern Street",
    },
]
TIMES = ["18:00", "18:45", "19:30", "20:15", "21:00"]
MOST_GUESTS = 8
GUESTS = "${/guests} ${pluralize(value: ${/guests}, one: 'guest', other: 'guests')}"


async def find(turn: Turn) -> Reply:
    yield "Three places on Lantern Street still have a table."
    place = card(
        row(
            image(bound("url"), bound("picture"), "mediumFeature", weight=2),
            column(
                text(bound("name"), "h3"),
                text(bound("facts"), "caption"),
                text(bound("about")),
                row(button("Book a table", "choose", "primary", {"place": bound("id")})),
                weight=3,
            ),
        )
    )
    places = [{**place, "url": f"{turn.media}{place['id']}.svg"} for place in PLACES]
    yield Surface.new("restaurants").open(each("/places", place), {"places": places})


async def choose(turn: Turn) -> Reply:
    place = _place(turn)
    yield f"Good choice. A few details, and the table at {place['name']} is yours."
    named = call("regex", value=bound("/name"), pattern=r"\S")
    reachable = call("email", value=bound("/email"))
    dated = call("required", value=bound("/date"))
    tomorrow = date.today() + timedelta(days=1)
    data = {"name": "", "email": "", "date": str(tomorrow), "time": ["19:30"], "guests": 2, "outside": False}
    form = card(
        _heading(turn, place, f"Book {place['name']}"),
        divider(),
        row(
            _field("Name", "/name", check(named, "Tell us whose table it is.")),
            _field("Email", "/email", check(reachable, "Enter an address like you@example.com.")),
            align="start",
        ),
        Component(
            "DateTimeInput",
            label="Date",
            value=bound("/date"),
            enableDate=True,
            min=str(date.today()),
            checks=[check(dated, "Choose a day.")],
        ),
        Component(
            "ChoicePicker", label="Time", value=bound("/time"), options=options(*TIMES), displayStyle="chips"
        ),
        Component("Slider", label="Guests", value=bound("/guests"), min=1, max=MOST_GUESTS),
        Component("CheckBox", label="Outside, if the weather allows", value=bound("/outside")),
        divider(),
        row(
            text(formatted(GUESTS + " on ${formatDate(value: ${/date}, format: 'EEEE d MMMM')}"), weight=1),
            button(
                "Confirm booking",
                "book",
                "primary",
                {"place": place["id"], **{key: bound(f"/{key}") for key in data}},
                checks=[
                    check(call("and", values=[named, reachable, dated]), "Add a name, an email and a day.")
                ],
            ),
        ),
    )
    yield Surface.new("booking").open(form, data)


async def book(turn: Turn) -> Reply:
    place, asked = _place(turn), turn.context
    # The renderer has run the form's checks, but an agent cannot count on that.
    try:
        day, (time,), guests = date.fromisoformat(asked["date"]), asked["time"], round(asked["guests"])
        possible = day >= date.today() and time in TIMES and 1 <= guests <= MOST_GUESTS
    except (KeyError, TypeError, ValueError):
        possible = False
    if not possible:
        yield f"I can book one of the times shown, from today on, for 1 to {MOST_GUESTS} guests. Try again?"
        return
    yield [turn.surface.delete()]
    yield "All set. This is a demo, so no table is held and no email is sent."
    data = {
        "date": str(day),
        "time": time,
        "guests": guests,
        "name": verbatim(str(asked.get("name", ""))),
        "email": verbatim(str(asked.get("email", ""))),
    }
    seating = ", outside" if asked.get("outside") else ""
    details = {
        "event": "**${formatDate(value: ${/date}, format: 'EEEE d MMMM')}** at **${/time}**",
        "person": GUESTS + seating + ", in the name of ${/name}",
        "mail": "${/email}",
    }
    confirmation = card(
        _heading(turn, place, "Your table is booked"),
        divider(),
        *[row(icon(name), text(formatted(line), weight=1)) for name, line in details.items()],
        row(icon("check"), text(f"Reference `{secrets.token_hex(3).upper()}`", weight=1)),
        divider(),
        row(button("Look into the kitchen", "dashboard"), home_button()),
    )
    yield Surface.new("confirmation").open(confirmation, data)


def _place(turn: Turn) -> Json:
    return next((place for place in PLACES if place["id"] == turn.context.get("place")), PLACES[0])


def _heading(turn: Turn, place: Json, title: str) -> Component:
    return row(
        image(f"{turn.media}{place['id']}.svg", place["picture"], "smallFeature"),
        column(text(title, "h2"), text(f"{place['name']} · {place['address']}", "caption"), weight=1),
    )


def _field(label: str, path: str, rule: Json) -> Component:
    return Component("TextField", label=label, value=bound(path), checks=[rule], weight=1)


FLOW = Flow(
    id="restaurants",
    name="Book a table",
    description="Three restaurants, and a form that checks as you type.",
    example="Find me a restaurant for tomorrow",
    words=r"restaurant|book|reserv|dinner|lunch|hungry|eat\b|food|pizza|ramen|taco",
    icon="calendarToday",
    button="Find a table",
    start=find,
    actions={"choose": choose, "book": book},
)
