"""A visitor who reads the real page and posts what its script would, to a gateway in this process."""

from contextlib import ExitStack
from itertools import count
from time import monotonic, sleep
from typing import Any, Literal, Self

from starlette.testclient import TestClient
from starlette.types import ASGIApp

from a2ui_gateway.cli.server import background_agent
from a2ui_gateway.conversation.conversation import Conversation
from a2ui_gateway.offline.findings import Finding
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.testing.markup import Element
from a2ui_gateway.testing.screen import Screen
from a2ui_gateway.web.app import create_app
from a2ui_gateway.web.inspector.history import History, consult

PAGE = "/?c=test&from=0"
POLL = 0.05


class Visitor:
    """One conversation with an agent, given by its URL or as an ASGI app. Use it in a `with` block.

    `transport` says how an app is spoken to; a URL says so itself. `timeout` is the seconds to wait for an
    answer. The other keywords are those of `create_app`.

    Each step waits for the agent to finish, unless `wait` is false. `near` picks one of several controls
    with the same label, by a text in its row. What a person could not do raises AssertionError.
    """

    def __init__(
        self,
        agent: str | ASGIApp,
        *,
        transport: Literal["a2a", "agui", "plain"] = "a2a",
        timeout: float = 60,
        **settings: Any,
    ) -> None:
        self.timeout = timeout
        self.opened: list[str] = []
        """The URLs that clicks would have opened."""
        self._counts = count(1)
        self._shown: tuple[int, Screen] | None = None
        with ExitStack() as stack:
            if not isinstance(agent, str):
                agent = f"{transport}+".removeprefix("a2a+") + stack.enter_context(background_agent(agent))
            app = create_app(agent, **{"store": "sqlite:///:memory:", **settings, "inspect": True})
            self._client = stack.enter_context(TestClient(app, "http://localhost"))
            self._hub = app.state.gateway.hub
            self._client.get(PAGE).raise_for_status()
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    @property
    def text(self) -> str:
        """What the conversation shows, a line for each block."""
        return "\n".join(self._screen().log.lines())

    @property
    def problems(self) -> list[Finding]:
        """Every error and warning so far, as the inspector lists them."""
        return self._history().findings()

    @property
    def actions(self) -> list[Json]:
        """The actions that were sent, each with its name and context."""
        sent = (step.content for step in self._history().steps if step.kind == "sent")
        return [action for each in sent if (action := each.get("action") or each.get("userAction"))]

    def data(self, surface: str | None = None) -> Any:
        """A surface's data model; by default the newest surface's."""
        __tracebackhide__ = True
        live = self._history().state.surfaces.live
        if (found := live.get(surface or next(reversed(live), ""))) is None:
            raise self._failure(f"There is no such surface. The surfaces are: {list(live)}")
        return found.data

    def value(self, label: str, *, near: str | None = None) -> str | bool | list[str]:
        """A field's text, whether a box is ticked, or the labels of a choice's chosen options."""
        __tracebackhide__ = True
        screen = self._screen()
        element = screen.find(("field", "box", "choice"), label, near)
        if element.tag in ("fieldset", "select"):
            options = screen.options(element).items()
            return [name for name, each in options if each.attrs.keys() & {"checked", "selected"}]
        if element.tag == "textarea":
            return "".join(map(str, element.children)).removeprefix("\n")
        ticks = element.attrs.get("type") in ("checkbox", "radio")
        return "checked" in element.attrs if ticks else element.attrs.get("value", "")

    def say(self, text: str, *, wait: bool = True) -> None:
        __tracebackhide__ = True
        self._post({"say": text}, wait)

    def fill(self, label: str, value: object, *, near: str | None = None) -> None:
        """For text, numbers and sliders. Give a date or time as ISO 8601 text or a `datetime` value."""
        __tracebackhide__ = True
        self._edit(self._screen().find(("field",), label, near), [str(value)])

    def check(self, label: str, *, near: str | None = None) -> None:
        """Tick a checkbox or one option."""
        __tracebackhide__ = True
        self._tick(label, near, True)

    def uncheck(self, label: str, *, near: str | None = None) -> None:
        __tracebackhide__ = True
        self._tick(label, near, False)

    def choose(self, label: str, *options: str, near: str | None = None) -> None:
        """Make `options`, and no others, the chosen ones of the picker `label`."""
        __tracebackhide__ = True
        screen = self._screen()
        choice = screen.find(("choice",), label, near)
        offered = screen.options(choice)
        if missing := [each for each in options if each not in offered]:
            raise self._failure(f"{label!r} has no option {missing[0]!r}. It has: {list(offered)}")
        named = next(each for each in (choice, *offered.values()) if "name" in each.attrs)
        if len(options) > 1 and named.attrs.get("type") == "radio":
            raise self._failure(f"{label!r} takes only one option.")
        self._edit(named, [offered[each].attrs["value"] for each in options])

    def click(self, label: str, *, near: str | None = None, wait: bool = True) -> None:
        """Press a button, a tab or a dialog's Close. If a check refuses the click, the page says why."""
        __tracebackhide__ = True
        attrs = self._screen().find(("button",), label, near).attrs
        if "href" in attrs:
            self.opened.append(attrs["href"])
        else:
            self._post({attrs["name"]: attrs.get("value", "")}, wait)

    def see(self, text: str) -> None:
        """Assert that the page shows `text`. While the agent is still answering, wait for it."""
        __tracebackhide__ = True
        deadline = monotonic() + self.timeout
        while True:
            busy = self._busy()
            if " ".join(text.split()) in self._screen().log.text():
                return
            if not busy or monotonic() > deadline:
                raise self._failure(f"The page does not show {text!r}.")
            sleep(POLL)

    def _tick(self, label: str, near: str | None, on: bool) -> None:
        __tracebackhide__ = True
        screen = self._screen()
        box = screen.find(("box",), label, near)
        own, alone = box.attrs.get("value", "on"), box.attrs["type"] == "radio"
        if alone and not on:
            raise self._failure(f"{label!r} cannot be unchecked. Check another option.")
        others = [] if alone else [each for each in screen.ticked(box.attrs["name"]) if each != own]
        self._edit(box, others + [own] * on)

    def _edit(self, element: Element, values: list[str]) -> None:
        name = element.attrs["name"]
        self._post({"field": name, name: values}, wait=not self._busy())

    def _post(self, form: dict[str, Any], wait: bool) -> None:
        __tracebackhide__ = True
        form |= {"page": "test", "count": next(self._counts)}
        answer = self._client.post(self._screen().address, data=form)
        verdict = answer.json()["verdict"] if answer.is_success else answer.text
        if verdict not in ("done", "refused"):
            raise self._failure(f"The gateway did not accept that: {verdict}")
        self._screen()  # drawing the page starts the calls that it needs of the agent
        deadline = monotonic() + self.timeout
        while wait and self._busy():
            if monotonic() > deadline:
                raise self._failure(f"The agent did not finish within {self.timeout:g} seconds.")
            self._call(Conversation.settle, deadline - monotonic())

    def _conversation(self) -> Conversation:
        if not self._hub.loaded:
            self._client.get(PAGE)
        conversation: Conversation = next(iter(self._hub.loaded.values()))
        return conversation

    def _call(self, function: Any, *args: object) -> Any:
        assert self._client.portal, "this Visitor is closed"
        return self._client.portal.call(function, self._conversation(), *args)

    def _busy(self) -> bool:
        """Asked under the journal's lock, since the end of one turn may begin another."""

        async def has_turns(conversation: Conversation) -> bool:
            journal = conversation.journal
            await journal.exclusive(journal.sync)
            return bool(journal.state.turns) or journal.locked

        return bool(self._call(has_turns))

    def _history(self) -> History:
        history: History = self._call(consult, lambda history: history)
        return history

    def _screen(self) -> Screen:
        number = self._conversation().journal.number
        if not self._shown or self._shown[0] != number:
            self._shown = number, Screen(self._client.get(PAGE).raise_for_status().text)
        return self._shown[1]

    def _failure(self, cause: str) -> AssertionError:
        failure = self._screen().failure(cause)
        for each in self.problems[:10]:
            failure.add_note(each.describe("A2UI"))
        return failure
