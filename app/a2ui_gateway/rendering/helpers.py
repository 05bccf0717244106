"""`ui`, a component template's way to inputs, actions, view state and media."""

from itertools import islice
from types import SimpleNamespace
from typing import Any

from markupsafe import Markup, escape
from msgspec import convert
from msgspec.structs import astuple

from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.pointers import format_pointer
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.rendering.controls import FORMATS, Button, Control, Field, Format, Upload, line
from a2ui_gateway.rendering.files import Holding, intake
from a2ui_gateway.rendering.kit import Audience, MediaPolicy
from a2ui_gateway.rendering.language import translations
from a2ui_gateway.rendering.nodes import Node
from a2ui_gateway.rendering.slots import OWN_ID
from a2ui_gateway.surface.actions import Action, field_stamp
from a2ui_gateway.surface.bindings import Binding, with_sight
from a2ui_gateway.surface.checks import Failure
from a2ui_gateway.surface.coercion import to_text
from a2ui_gateway.surface.data import digest
from a2ui_gateway.surface.functions import BASIC_FUNCTIONS
from a2ui_gateway.surface.patterns import matches
from a2ui_gateway.surface.scope import Pending, Scope, Sight
from a2ui_gateway.surface.urls import media_url

PLAIN_IDENT = Markup(f'id="{OWN_ID}"')
VIEW = line()


class Ui:
    id = Markup(OWN_ID)
    """The id of the component's outermost element; other ids start with it and a hyphen."""
    ident = attrs = PLAIN_IDENT
    """`ident` goes on the outermost element. `attrs` is that and `aria` together."""
    aria = Markup()
    label = ""
    particular = False
    """Whether the HTML depends on more than the component's definition."""

    def __init__(self, node: Node, props: Json, audience: Audience, media: MediaPolicy) -> None:
        self.place = node.place
        self.audience = audience
        self.controls: list[Control] = []
        self._node = node
        self._props = props
        self._media = media
        if "weight" in props or "accessibility" in props:
            self._describe(props.get("weight"), props.get("accessibility"))

    def _describe(self, weight: float | None, access: SimpleNamespace | None) -> None:
        if weight and weight > 0:
            self.ident += Markup(f' data-weight="{min(weight, 1000):g}"')
        if access:
            self.label = access.label
            pairs = {"label": access.label, "description": access.description, "live": access.live}
            self.aria = Markup(
                "".join(f' aria-{name}="{escape(value)}"' for name, value in pairs.items() if value)
            )
            self.ident += Markup(' aria-hidden="true" inert' * access.hidden)
        self.attrs = self.ident + self.aria + Markup(' role="group"' * bool(self.label))

    def media(self, url: Any) -> str:
        """The address to load an image, a sound or a video from, or "" if it may not be loaded."""
        safe = media_url(to_text(url))
        return self._media(safe, self.audience) if safe else ""

    def static(self, name: str) -> str:
        """The address of a file in the catalog's static/ folder."""
        kind = self._node.plan.type
        assert kind and kind.folder
        return kind.folder.url(name, self.audience.base)

    def call(self, name: str, /, *args: Any, **named: Any) -> Any:
        """Run a function of functions.py, of create_app or of the basic catalog."""
        kind, self.particular = self._node.plan.type, True
        if kind and name in kind.helpers:
            return kind.helpers[name](*args, **named)
        return BASIC_FUNCTIONS[name](named, self._node.scope.reader.env)

    def part(self, key: int | str) -> Markup:
        """The first attributes of an element that is patched by itself when nothing around it changes."""
        return Markup(f'id="{OWN_ID}-{escape(key)}" data-part')

    def path(self, prop: str) -> str:
        """The pointer that a property is bound to, or "" if it is not bound."""
        binding, self.particular = self._node.plan.bindings.get(f"/{prop}"), True
        return format_pointer(binding.locate(self._node.scope)) or "/" if binding else ""

    def read(self, pointer: str) -> Any:
        """The data at a pointer. The component is drawn again when it changes."""
        self.particular = True
        return Binding(pointer)(self._node.scope)

    def row(self, prop: str, index: int) -> Scope | None:
        """The scope of one item of a bound list, for `button`. None if the property is not bound."""
        scope, binding = self._node.scope, self._node.plan.bindings.get(f"/{prop}")
        if binding is None:
            return None
        items = scope.reader.keys(path := binding.locate(scope))
        key = next(islice(items, index, None)) if isinstance(items, dict) else str(index)
        return Scope(scope.reader, (*path, key), index)

    def counted(self, text: str) -> str:
        """`text`, once it is known that the surface has the time and the room for it."""
        reader = self._node.scope.reader
        reader.check_time()
        return reader.text(text)

    def report(self, prop: str, cause: str) -> str:
        """Tell the agent what is wrong with a property. The component still shows."""
        self.particular = True
        if (f"/{prop}", cause) not in (errors := self._node.scope.reader.errors):
            errors.append((f"/{prop}", cause))
        return ""

    def view(self, key: str, default: str = "") -> Field:
        """State that outlives patches and reloads but is not the agent's. Any input of its name sets it."""
        name = f"{self._node.id}.{key}"
        return self._add(
            Field(name, self._node, self._node.scope.reader.surface.view.get(name, default), VIEW)
        )

    def field(self, prop: str, kind: str = "line", *args: Any, pattern: str = "") -> Field:
        """A two-way input for the property `prop`. `kind` names a format, and `args` are its own."""
        node, scope = self._node, self._node.scope
        surface, binding = scope.reader.surface, node.plan.bindings.get(f"/{prop}")
        form: Format = FORMATS[kind](*args)
        name, path = f"{node.id}.{prop}", binding.locate(scope) if binding else None
        if path and scope.base:
            name += f".{field_stamp(scope, path):x}"
        value = scope.reader.read(path) if path else surface.view.get(name, self._props[prop])
        failures = self._failures(scope)
        typed = with_sight(Sight.ALL, binding)(scope) if binding else value
        blocks = bool(pattern) and not self._fits(pattern, to_text(typed))
        failures += [Failure("")] * (blocks and not failures)
        if form.most and len(form.show(typed)) > form.most:
            words = translations(self.audience.locale).gettext("Choose at most %(most)s.")
            blocks, failures = True, [Failure(words % {"most": form.most}), *failures]
        shown = (
            failures if failures and (surface.refused or surface.entered.get(name) == digest(typed)) else ()
        )
        return self._add(Field(name, node, form.show(value), form, path or None, shown, blocks))

    def upload(self, prop: str, accept: list[str], size: float, most: float = 1) -> Upload:
        """An input for files. Their names are written to `prop`, and it holds only those named there."""
        names = self.field(prop, "names")
        kept = convert(self._node.scope.reader.surface.view.get(f"{names.name}.files", {}), Holding)
        files = [file for file in kept.files if file.name in names.value]
        upload = Upload(
            *astuple(names), intake=intake(accept, size, most), files=files, refusals=kept.refusals
        )
        self.controls[-1] = upload
        return upload

    def button(self, action: Action, scope: Scope | None = None) -> Button:
        """A button for an action, in this component's scope or in one of its rows."""
        node, self.particular = self._node, True
        # A row's button is named by the row, wherever sorting has put it.
        key = f"r{digest(scope.base):x}" if scope else len(self.controls)
        scope = scope or node.scope
        failures = self._failures(scope) if node.plan.checks else []
        blocked, url = bool(failures) and any(failure.severity == "error" for failure in failures), ""
        if action.url:
            try:
                url = action.url(scope)
            except ExpressionError as error:
                if not isinstance(error, Pending):
                    scope.reader.errors.append(("/action", str(error)))
            blocked = blocked or not url
        elif action.asks_agent:
            action.prepare(scope)  # so that the agent's answers are at hand by the click
        name = f"{node.id}.{key}.{action.stamp(scope):x}"
        shown = failures if name in scope.reader.surface.refused else ()
        button = Button(name, node, scope, action, blocked, shown, "" if blocked else url)
        self.controls.append(button)
        return button

    def _add(self, field: Field) -> Field:
        self.particular = True
        self.controls.append(field)
        return field

    def _failures(self, scope: Scope) -> list[Failure]:
        return [failure for check in self._node.plan.checks if (failure := check.failure(scope))]

    def _fits(self, pattern: str, text: str) -> bool:
        reader = self._node.scope.reader
        try:
            return not text or matches(pattern, text, reader.env)
        except ExpressionError as error:
            reader.errors.append(("/validationRegexp", str(error)))
            return False
