"""A2UI v0.9, written as a tree. The wire wants a flat list with ids, which `Surface.open` makes."""

import re
import secrets
from typing import Any

Json = dict[str, Any]

CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
EXTENDED = "a2ui-gateway:extended/v1"


class Component:
    def __init__(self, kind: str, /, **properties: Any) -> None:
        self.kind = kind
        self.properties = properties


class Surface:
    def __init__(self, id: str) -> None:
        self.id = id

    @classmethod
    def new(cls, name: str) -> "Surface":
        """With an id of its own, so that the conversation keeps the earlier ones."""
        return cls(f"{name}-{secrets.token_hex(3)}")

    def open(self, root: Component, data: Json | None = None, catalog: str = CATALOG) -> list[Json]:
        return [
            self._message("createSurface", catalogId=catalog),
            self.set("/", data or {}),
            self._message("updateComponents", components=_flatten(root)),
        ]

    def set(self, path: str, value: Any) -> Json:
        return self._message("updateDataModel", path=path, value=value)

    def delete(self) -> Json:
        return self._message("deleteSurface")

    def _message(self, kind: str, **fields: Any) -> Json:
        return {"version": "v0.9", kind: {"surfaceId": self.id, **fields}}


def _flatten(root: Component) -> list[Json]:
    flat: list[Json] = []

    def place(value: Any) -> Any:
        if isinstance(value, Component):
            entry = {"id": f"{value.kind.lower()}-{len(flat)}" if flat else "root", "component": value.kind}
            flat.append(entry)
            entry.update(place(value.properties))
            return entry["id"]
        if isinstance(value, dict):
            return {key: place(item) for key, item in value.items()}
        return [place(item) for item in value] if isinstance(value, list | tuple) else value

    place(root)
    return flat


def bound(path: str) -> Json:
    return {"path": path}


def call(function: str, returns: str = "boolean", **arguments: Any) -> Json:
    return {"call": function, "args": arguments, "returnType": returns}


def formatted(template: str) -> Json:
    return call("formatString", "string", value=template)


def check(condition: Json, message: str) -> Json:
    return {"condition": condition, "message": message}


def options(*labels: str) -> list[Json]:
    return [{"label": label, "value": label} for label in labels]


def verbatim(typed: str) -> str:
    """What a visitor typed, as one line that Markdown leaves as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(typed.split()))


def text(value: str | Json, variant: str = "body", **more: Any) -> Component:
    return Component("Text", text=value, variant=variant, **more)


def icon(name: str | Json) -> Component:
    return Component("Icon", name=name)


def image(url: str | Json, description: str | Json, variant: str, **more: Any) -> Component:
    return Component("Image", url=url, description=description, variant=variant, fit="cover", **more)


def row(*children: Component, align: str = "center", **more: Any) -> Component:
    return Component("Row", children=children, align=align, **more)


def column(*children: Component, **more: Any) -> Component:
    return Component("Column", children=children, **more)


def card(*children: Component, **more: Any) -> Component:
    return Component("Card", child=column(*children), **more)


def each(path: str, template: Component) -> Component:
    return Component("List", children={"path": path, "componentId": template})


def divider() -> Component:
    return Component("Divider")


def button(
    label: str, event: str, variant: str = "default", context: Json | None = None, **more: Any
) -> Component:
    action = {"event": {"name": event, "context": context or {}}}
    return Component("Button", child=text(label), action=action, variant=variant, **more)


def home_button() -> Component:
    return button("What else can you do?", "home", "borderless")
