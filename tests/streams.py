"""Short ways to write A2UI messages."""

import json
import re

CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
EXTENDED = "a2ui-gateway:extended/v1"


def message(kind, surface="main", **body):
    return {"version": "v0.9", kind: {"surfaceId": surface, **body}}


def create(surface="main", catalogId=CATALOG, **body):
    return message("createSurface", surface, catalogId=catalogId, **body)


def components(*nodes, surface="main"):
    return message("updateComponents", surface, components=list(nodes))


def data(path, value, surface="main"):
    return message("updateDataModel", surface, path=path, value=value)


def node(id, component, **props):
    return {"id": id, "component": component, **props}


def bind(path):
    return {"path": path}


def call(name, /, **args):
    return {"call": name, "args": args}


def button(id, label, name=None, checks=(), **context):
    """The Button and its Text."""
    action = {"event": {"name": name or id, "context": context}}
    return [
        node(id, "Button", child=f"{id}-label", action=action, checks=list(checks)),
        node(f"{id}-label", "Text", text=label),
    ]


def surface(*nodes, model=None, id="main", **options):
    """A whole surface."""
    messages = [create(id, **options), components(*nodes, surface=id)]
    return messages if model is None else [*messages, data("/", model, id)]


def v1_0(messages, dialect="D"):
    """v0.9 messages as v1.0 spells them in one of its four dialects."""
    text = json.dumps(messages).replace("v0_9", "v1_0")
    text = text.replace('"v0.9"', '"v1.0"' if dialect in "AB" else '"1.0"')
    if dialect != "A":
        text = re.sub(r'{"(path|call)":', r'{"@\1":', text)
    return json.loads(text.replace('"checks":', '"@checks":') if dialect == "D" else text)


def form(id="main"):
    """A Name field, its echo, a line for the agent to change, and a Send button."""
    return surface(
        node("root", "Column", children=["name", "echo", "tick", "send"]),
        node("name", "TextField", label="Name", value=bind("/name")),
        node("echo", "Text", text=call("formatString", value="Echo: ${/name}")),
        node("tick", "Text", text=bind("/tick")),
        *button("send", "Send it", who=bind("/name")),
        model={"name": "", "tick": "Tick 0"},
        id=id,
    )
