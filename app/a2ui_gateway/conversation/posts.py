"""What a visitor's POST means. The browser names controls; the rest comes from stored state."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from secrets import token_hex
from typing import Literal

from msgspec import Struct, to_builtins

from a2ui_gateway.agents.interface import File, User
from a2ui_gateway.conversation import uploads
from a2ui_gateway.conversation.calls import call_message
from a2ui_gateway.conversation.events import Ask, Asked, Edited, Event, Refused, Submitted
from a2ui_gateway.conversation.run import ask
from a2ui_gateway.conversation.view import View
from a2ui_gateway.protocol import replies
from a2ui_gateway.protocol.changes import Json, Path
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.rendering.controls import Button, Control, Field, Upload
from a2ui_gateway.rendering.files import Chosen, Held
from a2ui_gateway.surface import actions, data
from a2ui_gateway.surface.scope import AgentCall, TooLarge

Verdict = Literal["done", "refused", "changed", "failed", "busy"]
"""By a check; the control is no longer what was clicked; its action cannot run; too many turns wait."""
FEW_COMPONENTS, SMALL_SURFACE = 200, 20_000


class Post(Struct, frozen=True, kw_only=True):
    author: str
    """A page, which counts its posts from 1 and repeats one until it is acknowledged."""
    count: int
    fields: dict[str, Sequence[str]] = {}
    files: dict[str, list[Chosen]] = {}
    whole_form: bool = False
    """Without JavaScript every field is sent, touched or not."""
    say: str = ""
    click: str = ""
    retry: int | None = None
    stop: bool = False
    user: User | None = None


class Receipt(Struct, frozen=True):
    number: int
    """A page that shows this entry shows the post."""
    verdict: Verdict = "done"
    anchor: str = ""
    """The id of the element that the visitor should see next."""
    action: Json | None = None
    """What host pages may know of the event that a click sent."""


def action_sent(events: Sequence[Event]) -> Json | None:
    for message in (message for event in events if isinstance(event, Asked) for message in event.ask.ui):
        if action := message.get("action") or message.get("userAction"):
            return {key: action[key] for key in ("name", "surfaceId", "sourceComponentId")}
    return None


def overtaken(view: View, post: Post) -> bool:
    """Whether an edit is to a field that is gone, or whose row another item has taken.

    A plain form does not tell which fields were touched, so all those of the clicked surface count.
    """
    if post.whole_form and not post.click:
        return False
    surface = post.click.partition("-")[0] + "-" if post.whole_form else ""
    return any("." in name and name.startswith(surface) and not view.control(name) for name in post.fields)


def edits(view: View, post: Post) -> list[Edited]:
    events = []
    for name, values in post.fields.items():
        field = view.control(name)
        if isinstance(field, Upload):
            events += _uploaded(field, values, post)
        elif isinstance(field, Field):
            with suppress(ValueError):
                form, value = field.format, field.format.parse(values)
                untouched = not value if form.secret else form.show(value) == field.value
                if not (post.whole_form and untouched):
                    events.append(
                        Edited(field.node.scope.reader.surface.id, name, value, field.path, form.secret)
                    )
    return events


def accepted_files(view: View, post: Post) -> dict[str, bytes]:
    """By id, the content that must be in the store before the post is."""
    found: dict[str, bytes] = {}
    for name, chosen in post.files.items():
        if isinstance(field := view.control(name), Upload):
            found |= field.intake.take(_staying(field, post.fields[name]), chosen)[1]
    return found


def _staying(field: Upload, values: Sequence[str]) -> list[Held]:
    """A file's Remove button sends its id and name."""
    return [file for file in field.files if f"{file.id}/{file.name}" not in values]


def _uploaded(field: Upload, values: Sequence[str], post: Post) -> list[Edited]:
    holding, _ = field.intake.take(_staying(field, values), post.files.get(field.name, ()))
    if holding.files == field.files and field.name not in post.files:
        return []
    surface = field.node.scope.reader.surface.id
    return [
        Edited(surface, f"{field.name}.files", to_builtins(holding)),
        Edited(surface, field.name, [file.name for file in holding.files], field.path),
    ]


def _carried(view: View, button: Button, inputs: list[Upload], paths: list[Path]) -> list[File]:
    """Files go with the actions that carry their names; if none does, with any action of their surface."""

    def names(paths: list[Path], field: Upload) -> bool:
        return any(data.starts_with(field.path, path) for path in paths) if field.path else False

    def wanted_elsewhere(field: Upload) -> bool:
        buttons = (each for each in _controls(view, button) if isinstance(each, Button))
        return any(names(each.action.paths(each.scope), field) for each in buttons)

    sent = (each for each in inputs if each.files and (names(paths, each) or not wanted_elsewhere(each)))
    return [uploads.reference(file) for each in sent for file in each.files]


def is_quick(view: View, post: Post) -> bool:
    """Whether the post is sure to be judged in no time: the surfaces are small, and nothing is called."""
    if len(post.fields) > FEW_COMPONENTS:
        return False
    for control in filter(None, map(view.control, [*post.fields, post.click])):
        surface = control.node.scope.reader.surface
        calls = isinstance(control, Button) and control.action.has_calls
        if calls or surface.size > SMALL_SURFACE or view.trees[surface.number].count > FEW_COMPONENTS:
            return False
    return True


def click(view: View, post: Post, runner: str) -> tuple[list[Event], Verdict, str]:
    button = view.control(post.click)
    if not isinstance(button, Button):
        return [], "changed", ""
    surface = button.scope.reader.surface
    paths: list[Path] = [()] if surface.send_data_model else button.action.paths(button.scope)
    fields = _fields(view, button)
    inputs = [each for each in fields if isinstance(each, Upload)]
    blocking = (each.path for each in fields if each.blocks and each.path)
    # The visitor has yet to see that a file which came with this very click was refused.
    unseen = any(each.refusals and each.name in post.files for each in inputs)
    if button.blocked or unseen or any(data.starts_with(field, path) for field in blocking for path in paths):
        return [Refused(surface.id, button.name)], "refused", button.node.id

    button.scope.reader.begin()
    try:
        result = button.action.resolve(button.scope)
    except (ExpressionError, TooLarge):
        return [], "failed", button.node.id
    events: list[Event] = [*_opened(button)]
    if isinstance(result, actions.Event):
        message = replies.action(
            surface.dialect,
            name=result.name,
            surface=surface.id,
            component=button.node.plan.component.id,
            timestamp=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            context=data.copy(result.context),
            user_message=result.user_message,
        )
        files = _carried(view, button, inputs, paths)
        what, shown = Ask("action", ui=[message], files=files, user=post.user), result.user_message or ""
    elif isinstance(result, AgentCall):
        what, shown = Ask("action", ui=[call_message(surface, token_hex(8), result)], user=post.user), ""
    else:
        return events, "done", button.node.id
    return (
        [*events, Submitted(surface.id, paths), *ask(view.state, runner, what, shown)],
        "done",
        button.node.id,
    )


def first_invalid(view: View, post: Post) -> str:
    """The id of the first field in the clicked surface that shows an error."""
    button = view.control(post.click)
    if not isinstance(button, Button):
        return ""
    invalid = {field.node for field in _fields(view, button) if field.invalid}
    nodes = view.trees[button.scope.reader.surface.number].frame.walk() if invalid else ()
    return next((f"{node.id}-input" for node in nodes if node in invalid), "")


def _controls(view: View, button: Button) -> Iterable[Control]:
    return view.trees[button.scope.reader.surface.number].controls.values()


def _fields(view: View, button: Button) -> list[Field]:
    return [control for control in _controls(view, button) if isinstance(control, Field)]


def _opened(button: Button) -> list[Edited]:
    node, events = button.node, []
    while node.parent:
        if node.hole.sets:
            events.append(Edited(node.scope.reader.surface.id, f"{node.parent.id}.{node.hole.sets}", "1"))
        node = node.parent
    return events
