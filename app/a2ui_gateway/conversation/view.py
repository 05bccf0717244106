"""A conversation as HTML, and the patches that keep a page equal to it."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import lru_cache

from jinja2 import Environment
from markupsafe import Markup
from msgspec import Struct

from a2ui_gateway.conversation.state import Attached, Dirt, Item, Notice, Shown, State
from a2ui_gateway.rendering.controls import Control
from a2ui_gateway.rendering.kit import Audience, Kit, MediaPolicy
from a2ui_gateway.rendering.patches import Patch
from a2ui_gateway.rendering.slots import OWN_ID
from a2ui_gateway.rendering.tree import Tree
from a2ui_gateway.surface.urls import link_url, media_url

PATCHES_KEPT = 32
CHARACTERS_KEPT = 32_000
SMALL_PATCH = 4000


class Viewpoint(Struct, frozen=True):
    audience: Audience = Audience()
    start: int = 0
    """The first item shown. A long conversation's page leaves out the earlier ones."""


class Update(Struct, frozen=True):
    """Takes a page from the log's entry `before` to its entry `number`."""

    before: int
    number: int
    pieces: list[str] = []

    @property
    def size(self) -> int:
        return sum(map(len, self.pieces))


class View:
    def __init__(
        self, state: State, number: int, viewpoint: Viewpoint, kit: Kit, media: MediaPolicy, prefix: str
    ) -> None:
        self.state = state
        self.number = number
        self.prefix = prefix
        self.trees: dict[int, Tree] = {}
        """By surface number."""
        self.asking: set[Tree] = set()
        """Those that may want a function of the agent's."""
        self._viewpoint = viewpoint
        self._kit = kit
        self._media = media
        self._environment = kit.environment(viewpoint.audience.locale)
        self._updates: list[Update] = []
        self.unread = 0
        """Updates since anyone last looked."""
        self._rested = 0
        self._most_used = 0.0
        """The share of the page's limits that its surfaces take is at most this."""
        self._busy = bool(state.turns)
        self._items: dict[int, Tree | str] = {}
        self._items.update(self._draw(range(viewpoint.start, state.next_item), Patch()))

    def transcript(self) -> Markup:
        return Markup("".join(self.pieces()))

    def pieces(self) -> Iterator[Markup]:
        return (Markup(piece) for item in self._items.values() for piece in _html(item))

    def status(self) -> Markup:
        return Markup(_status(self._environment, self._busy).replace(OWN_ID, self.prefix))

    def control(self, name: str) -> Control | None:
        number = name.removeprefix(self.prefix).partition("-")[0]
        tree = self.trees.get(int(number)) if number.isdecimal() and len(number) < 10 else None
        return tree.controls.get(name) if tree else None

    def whole(self) -> Update:
        """For a page whose state is not known."""
        patch = Patch()
        patch.swap(f"{self.prefix}-log", "innerMorph", *self.pieces())
        patch.swap(f"{self.prefix}-status", "outerMorph", self.status())
        return Update(-1, self.number, patch.pieces())

    def since(self, number: int) -> list[Update] | None:
        """None if the updates from there on are not kept. A slow reader costs nothing more than that."""
        self.unread = 0
        if number == self.number:
            return []
        updates = [update for update in self._updates if update.before >= number]
        return updates if updates and updates[0].before == number else None

    def publish(self, number: int, pieces: list[str]) -> None:
        self._updates = [*self._updates, Update(self.number, number, pieces)][-PATCHES_KEPT:]
        self.number, self._rested, self.unread = number, 0, self.unread + 1
        older = sum(update.size for update in self._updates[:-1])
        while older > CHARACTERS_KEPT:
            older -= self._updates.pop(0).size

    def age(self) -> None:
        """Called every second. A view at rest keeps only small patches."""
        if self._rested == 1 and any(each.size > SMALL_PATCH for each in self._updates):
            self._updates = []
        self._rested += 1

    def advance(self, dirt: Dirt) -> list[str]:
        patch, items = Patch(), self.state.items
        for number in sorted(dirt.items):
            if number not in items and (gone := self._items.pop(number, None)):
                if isinstance(gone, Tree):
                    del self.trees[gone.surface.number]
                patch.delete(self._id(number, gone))
        changed = set(dirt.items)
        for surface, touched in dirt.surfaces:
            if tree := self.trees.get(surface.number):
                tree.touch(touched)
                changed.add(self.state.places[surface.id])
        for number, new in self._draw(changed, patch):
            old, self._items[number] = self._items.get(number), new
            if old is None:
                patch.swap(f"{self.prefix}-log", "beforeend", *_html(new))
            elif old != new:
                style = "outerMorph" if type(old) is type(new) else "outerHTML"
                patch.swap(self._id(number, old), style, *_html(new))
        if self._busy != bool(self.state.turns):
            self._busy = not self._busy
            patch.swap(f"{self.prefix}-status", "outerMorph", self.status())
        return patch.pieces()

    def _id(self, number: int, item: Tree | str) -> str:
        return item.frame.id if isinstance(item, Tree) else f"{self.prefix}-{number}"

    def _draw(self, numbers: Iterable[int], patch: Patch) -> list[tuple[int, Tree | str]]:
        """The items that are new or must be replaced, in order. Surfaces that stay are patched."""
        items, start = self.state.items, self._viewpoint.start
        numbers = [number for number in numbers if number in items and number >= start]
        drawn = dict(self._surfaces(min(numbers, default=self.state.next_item), patch))
        for number in numbers:
            if not isinstance(items[number], Shown):
                drawn[number] = self._plain(number, items[number])
        return sorted(drawn.items())

    def _surfaces(self, oldest_changed: int, patch: Patch) -> Iterator[tuple[int, Tree | str]]:
        """From the newest back. Once the page is full, a notice stands for each."""
        limits, used = self._kit.limits, 0.0
        for name, number in reversed(self.state.places.items()):
            if number < self._viewpoint.start:
                break
            if number < oldest_changed and self._most_used + used < 1:
                self._most_used += used
                return
            surface, shown = self.state.surfaces.live[name], self._items.get(number)
            if used >= 1:
                if not isinstance(shown, str):
                    self.trees.pop(surface.number, None)
                    yield number, self._plain(number, Notice("left-out"))
                continue
            if not isinstance(shown, Tree):
                shown = Tree(surface, self._kit, self._viewpoint.audience, self._media, self.prefix)
                self.trees[surface.number] = shown
                self.asking.add(shown)
                yield number, shown
            elif shown.stale:
                shown.refresh(patch)
                self.asking.add(shown)
            used += max(shown.count / limits.page_instances, shown.size / limits.page_html_size)
        self._most_used = used

    def _plain(self, number: int, item: Item) -> str:
        template = self._environment.get_template(f"items/{type(item).__name__.lower()}.html")
        links = self._links(item) if isinstance(item, Attached) else {}
        return template.render(id=f"{self.prefix}-{number}", number=number, item=item, **links).strip()

    def _links(self, item: Attached) -> dict[str, str]:
        file = item.file
        if not file.url:
            address = f"data:{file.media_type.partition(';')[0]};base64,{b64encode(file.data).decode()}"
            return {"href": address, "src": media_url(address) or ""}
        source = media_url(file.url)
        return {
            "href": link_url(file.url) or "",
            "src": self._media(source, self._viewpoint.audience) if source else "",
        }


@lru_cache(64)
def _status(environment: Environment, busy: bool) -> str:
    return environment.get_template("status.html").render(prefix=Markup(OWN_ID), busy=busy)


def _html(item: Tree | str) -> list[str]:
    return [item] if isinstance(item, str) else item.html()
