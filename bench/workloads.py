"""Seeded A2UI for the benchmarks. A workload is a list of v0.9 messages."""

import random

BASIC = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
WORDS = ["north", "paper", "orbit", "maple", "signal", "copper", "tide", "linen", "summit", "古都", "café"]


def message(kind, **body):
    return {"version": "v0.9", kind: {"surfaceId": "main", **body}}


def update(path, value):
    return message("updateDataModel", path=path, value=value)


def node(id, component, **props):
    return {"id": id, "component": component, **props}


def at(path):
    return {"path": path}


def call(name, **args):
    return {"call": name, "args": args}


def button(id, label, checks=(), **context):
    action = {"event": {"name": id, "context": context}}
    return [
        node(id, "Button", child=f"{id}-label", action=action, checks=list(checks)),
        node(f"{id}-label", "Text", text=label),
    ]


def surface(nodes, model, catalog=BASIC):
    opened = message("createSurface", catalogId=catalog)
    return [opened, message("updateComponents", components=nodes), update("/", model)]


def items(count, seed=1):
    chance = random.Random(seed)
    return [
        {
            "id": number,
            "name": f"{' '.join(chance.sample(WORDS, 2))} {number}",
            "detail": " ".join(chance.choices(WORDS, k=6)),
            "price": chance.randrange(100, 100_000) / 100,
        }
        for number in range(count)
    ]


def rows(count, seed=1):
    """A list with eight components in each row."""
    nodes = [
        node("root", "List", children={"componentId": "card", "path": "/items"}),
        node("card", "Card", child="row"),
        node("row", "Row", children=["about", "price", "buy"]),
        node("about", "Column", children=["name", "detail"]),
        node("name", "Text", text=at("name")),
        node("detail", "Text", text=at("detail")),
        node("price", "Text", text=call("formatCurrency", value=at("price"), currency="USD")),
        *button("buy", "Buy", item=at("id")),
    ]
    return surface(nodes, {"items": items(count, seed)})


def searchable(count, seed=1):
    """The list, below a field and its echo."""
    opened, nodes, model = rows(count, seed)
    listed, *others = nodes["updateComponents"]["components"]
    above = [
        node("root", "Column", children=["query", "echo", "list"]),
        node("query", "TextField", label="Search", value=at("/query")),
        node("echo", "Text", text=call("formatString", value="Seeking ${/query}")),
    ]
    return [opened, message("updateComponents", components=[*above, listed | {"id": "list"}, *others]), model]


def badges(count, seed=1):
    row = [node("root", "List", children={"componentId": "row", "path": "/items"})]
    return surface([*row, node("row", "Badge", text=at("name"))], {"items": items(count, seed)}, "bench")


def _titled(kind, count, seed, **props):
    """The title is the last item's name."""
    top = node("root", kind, title=at(f"/items/{count - 1}/name"), **props)
    return surface([top], {"items": items(count, seed)}, "a2ui-gateway:extended/v1")


def table(count, seed=1):
    columns = [
        {"field": "name"},
        {"field": "detail"},
        {"field": "price", "format": "currency", "currency": "USD"},
    ]
    return _titled("Table", count, seed, rows=at("/items"), columns=columns, pageSize=25)


def chart(count, seed=1):
    return _titled("Chart", count, seed, type="line", data=at("/items"), series=[{"field": "price"}])


def components(count, seed=1):
    """Each component has a definition of its own."""
    texts = [node(f"t{item['id']}", "Text", text=item["name"]) for item in items(count, seed)]
    return surface([node("root", "Column", children=[text["id"] for text in texts]), *texts], {})


def form():
    """Thirty components, with every kind of input. A click on `submit` carries the field Email."""

    def check(name, path, **args):
        return {"condition": call(name, value=at(path), **args), "message": f"Check {path[1:]}"}

    def text(id, *checks, **props):
        return node(id, "TextField", label=id.title(), value=at(f"/{id}"), checks=list(checks), **props)

    def picker(id, variant):
        options = [{"label": word.title(), "value": word} for word in WORDS[:4]]
        return node(
            id, "ChoicePicker", label=id.title(), variant=variant, options=options, value=at(f"/{id}")
        )

    body = [
        node("title", "Text", text="Open an account", variant="h2"),
        node("status", "Text", text=at("/status")),
        text("email", check("email", "/email")),
        *(text(id, check("required", f"/{id}")) for id in ("first", "last")),
        *(text(id, check("regex", f"/{id}", pattern=r"^\d+$")) for id in ("phone", "postcode")),
        text("password", check("length", "/password", min=8), variant="obscured"),
        node("rule", "Divider"),
        node("address", "Text", text="Where you **live**", variant="h3"),
        *(text(id) for id in ("company", "street", "city", "region", "country")),
        picker("plan", "mutuallyExclusive"),
        picker("topics", "multipleSelection"),
        node("seats", "Slider", label="Seats", min=1, max=50, value=at("/seats")),
        node("start", "DateTimeInput", label="Start", enableDate=True, value=at("/start")),
        text("notes", variant="longText"),
        *(node(id, "CheckBox", label=id.title(), value=at(f"/{id}")) for id in ("news", "terms")),
        node("end", "Divider"),
    ]
    nodes = [
        node("root", "Card", child="body"),
        node("body", "Column", children=[*(each["id"] for each in body), "buttons"]),
        *body,
        node("buttons", "Row", children=["cancel", "submit"]),
        *button("cancel", "Cancel"),
        *button("submit", "Sign up", [check("email", "/email")], email=at("/email")),
    ]
    model = {"status": "Welcome", "email": "a@example.com", "first": "A", "last": "B", "seats": 5}
    return surface(nodes, model | {"phone": "5550100", "postcode": "12345", "start": "2027-03-01"})


def as_v1_0(messages):
    """The same stream in A2UI 1.0."""

    def spelled(value):
        if isinstance(value, list):
            return list(map(spelled, value))
        if not isinstance(value, dict) or "componentId" in value:
            return value
        return {"@" * (key in ("path", "call")) + key: spelled(each) for key, each in value.items()}

    opened, nodes, model = ({**each, "version": "1.0"} for each in messages)
    opened["createSurface"] = {"surfaceId": "main", "catalogId": BASIC.replace("v0_9", "v1_0")}
    return [opened, spelled(nodes), model]


def rows_v0_8(count, seed=1):
    """As `rows`, but v0.8 has no functions to format the price."""
    listed = {"Row": ["about", "price", "buy"], "Column": ["name", "detail"]}
    kinds = {
        "root": {"List": {"children": {"template": {"componentId": "card", "dataBinding": "/items"}}}},
        "card": {"Card": {"child": "row"}},
        "row": {"Row": {"children": {"explicitList": listed["Row"]}}},
        "about": {"Column": {"children": {"explicitList": listed["Column"]}}},
        **{id: {"Text": {"text": at(id)}} for id in ("name", "detail", "price")},
        "buy": {"Button": {"child": "label", "action": {"name": "buy"}}},
        "label": {"Text": {"text": {"literalString": "Buy"}}},
    }
    entries = [
        {"key": str(item["id"]), "valueMap": [{"key": k, "valueString": str(v)} for k, v in item.items()]}
        for item in items(count, seed)
    ]
    bodies = {
        "surfaceUpdate": {"components": [{"id": id, "component": kind} for id, kind in kinds.items()]},
        "dataModelUpdate": {"path": "/items", "contents": entries},
        "beginRendering": {"root": "root"},
    }
    return [{kind: {"surfaceId": "main", **body}} for kind, body in bodies.items()]
