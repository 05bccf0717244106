"""Which instances read which paths."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from a2ui_gateway.protocol.changes import Path

T = TypeVar("T")


class Watchers(Generic[T]):
    """A trie of path segments. The key None holds those who read that very path."""

    def __init__(self) -> None:
        self._root: dict[str | None, Any] = {}

    def add(self, watcher: T, paths: Iterable[Path]) -> None:
        for path in paths:
            branch = self._root
            for key in path:
                branch = branch.get(key) or branch.setdefault(key, {})
            if None in branch:
                branch[None][watcher] = None
            else:
                branch[None] = {watcher: None}

    def remove(self, watcher: T, paths: Iterable[Path]) -> None:
        for path in set(paths):
            keys: list[str | None] = [*path, None]
            trail = [self._root]
            for key in keys:
                trail.append(trail[-1][key])
            watchers: Any = trail[-1]
            del watchers[watcher]
            while keys and not trail.pop():
                del trail[-1][keys.pop()]

    def collect(self, path: Path, into: set[T]) -> None:
        """Add everyone who read `path`, something around it, or something inside it."""
        branch = self._root
        for key in path:
            into.update(branch.get(None, ()))
            if key not in branch:
                return
            branch = branch[key]
        below = [branch]
        while below:
            for name, child in below.pop().items():
                if name is None:
                    into.update(child)
                else:
                    below.append(child)
