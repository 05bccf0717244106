"""A conversation with no server: its rules, its view, and a page that follows the patches."""

from functools import cache

from msgspec.json import decode, encode

from a2ui_gateway import Limits
from a2ui_gateway.agents.interface import Text, Ui
from a2ui_gateway.conversation import posts, reports
from a2ui_gateway.conversation.events import Ask, Asked, Entry, Heard
from a2ui_gateway.conversation.rules import Rules
from a2ui_gateway.conversation.state import State
from a2ui_gateway.conversation.view import View, Viewpoint
from a2ui_gateway.rendering.kit import Kit, as_given
from dom import Page


@cache
def _kit(limits):
    return Kit(limits=limits)


class Play:
    """One turn that stays open. The keywords are limits."""

    def __init__(self, *messages, kit=None, **limits):
        self.kit, self.state = kit or _kit(Limits(**limits)), State()
        self.view = self._view(self.state)
        self.page = _page(self.view)
        self.apply(Asked("turn", "me", Ask("message")))
        self.send(*messages)

    def apply(self, *events):
        """Gives the patch."""
        rules = Rules(self.state, self.kit.limits)
        rules.apply(decode(encode(Entry(list(events))), type=Entry))
        patch = "".join(self.view.advance(rules.dirt))
        self.page.apply(patch)
        return patch

    def send(self, *messages):
        heard = [Text("text", each, append=True) if isinstance(each, str) else Ui(each) for each in messages]
        return self.apply(Heard("turn", heard))

    def edit(self, name, *values):
        return self.apply(*posts.edits(self.view, posts.Post(author="page", count=1, fields={name: values})))

    def fresh(self):
        """The page that another process would draw from a snapshot."""
        return _page(self._view(decode(encode(self.state), type=State)))

    def text(self):
        return self.page["a-log"].text()

    def data(self, surface="main"):
        return self.state.surfaces.live[surface].data

    def in_doubt(self):
        return reports.in_doubt(self.state, self.state.turns["turn"], [self.view])

    def problems(self):
        return reports.new_problems(self.state, self.state.turns["turn"], [self.view], self.kit)

    def causes(self):
        return "\n".join(problem.cause for problem in self.problems())

    def _view(self, state):
        return View(state, 0, Viewpoint(), self.kit, as_given, "a")


def _page(view):
    return Page(f'<div id="a-log">{view.transcript()}</div>{view.status()}')
