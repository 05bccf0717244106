"""Reading and writing a JSON value by path, and finding what a write changed."""

from collections.abc import Callable, Iterator
from typing import Any
from zlib import crc32

from msgspec.json import decode, encode

from a2ui_gateway.protocol.changes import Path

KEYS = ""
"""No pointer has an empty segment, so `(*path, KEYS)` can stand for a container's keys or length."""

MISSING: Any = object()
Undo = Callable[[], object]


def is_index(key: str) -> bool:
    return key.isdigit() and key.isascii() and len(key) < 19 and (key[0] != "0" or key == "0")


def read(value: Any, path: Path, default: Any = None) -> Any:
    for key in path:
        if type(value) is dict:
            value = value.get(key, MISSING)
            if value is MISSING:
                return default
        elif type(value) is list and is_index(key) and (index := int(key)) < len(value):
            value = value[index]
        else:
            return default
    return value


def starts_with(path: Path, prefix: Path) -> bool:
    return path[: len(prefix)] == prefix


def size(value: Any) -> int:
    return 0 if value is MISSING else len(encode(value))


def digest(value: Any) -> int:
    return crc32(encode(value))


def copy(value: Any) -> Any:
    return decode(encode(value)) if type(value) in (dict, list) else value


def replaced(value: Any, path: Path, new: Any) -> Any:
    """A copy of `value` with `new` at `path`, if it has that place."""
    if not path:
        return new
    child = read(value, path[:1], MISSING)
    if child is MISSING:
        return value
    result = value.copy()
    result[path[0] if type(value) is dict else int(path[0])] = replaced(child, path[1:], new)
    return result


def differences(old: Any, new: Any, path: Path) -> Iterator[Path]:
    """The deepest paths at which two values differ."""
    if type(old) is dict and type(new) is dict:
        if list(old) != list(new):
            yield (*path, KEYS)
            yield from ((*path, key) for key in old.keys() ^ new.keys())
        pairs = ((key, old[key], new[key]) for key in old if key in new)
    elif type(old) is list and type(new) is list:
        if len(old) != len(new):
            yield (*path, KEYS)
            yield from ((*path, str(index)) for index in range(*sorted((len(old), len(new)))))
        pairs = ((str(index), *pair) for index, pair in enumerate(zip(old, new, strict=False)))
    else:
        if type(old) is not type(new) or old != new:
            yield path
        return
    for key, before, after in pairs:
        # Comparing the JSON tells true from 1, which == does not.
        if before != after or encode(before) != encode(after):
            yield from differences(before, after, (*path, key))


class Write:
    """One assignment into an existing container, worked out in full before anything changes.

    A `value` of MISSING deletes. Raises ValueError, with the cause, for a path that cannot be written.
    """

    def __init__(self, root: Any, path: Path, value: Any, highest_index: int, through_scalars: bool) -> None:
        container, depth = root, 0
        while depth < len(path) - 1:
            child = read(container, path[depth : depth + 1])
            if type(child) not in (dict, list):
                if child is not None and not through_scalars:
                    raise ValueError(f"{path[depth][:80]} holds a plain value, so nothing can go inside it")
                break
            container, depth = child, depth + 1

        self.growth = 0
        for key in reversed(path[depth + 1 :]):
            if is_index(key) and not through_scalars:
                value = [*[None] * _index(key, highest_index), value]
            else:
                value = {key: value}
        self.container, self.value, self.path = container, value, path[: depth + 1]
        self.old = read(container, self.path[-1:], MISSING)
        key = path[depth]
        if type(container) is list:
            self.key: Any = _index(key, max(highest_index, len(container) - 1))
            self.value = None if value is MISSING else value
            self.growth = max(0, self.key - len(container)) * len("null,") + (self.old is MISSING)
        elif type(container) is dict:
            self.key = key
            self.growth = (size(key) + 2) * ((self.old is MISSING) - (value is MISSING))
        else:
            raise ValueError("the data model is a plain value, so nothing can go inside it")
        self.growth += size(self.value) - size(self.old)

    def changed(self) -> list[Path]:
        """Ask before `commit`."""
        if self.old is not MISSING and self.value is not MISSING:
            return list(differences(self.old, self.value, self.path))
        return [self.path, (*self.path[:-1], KEYS)]

    def commit(self) -> Undo:
        container, key, length = self.container, self.key, len(self.container)
        if self.value is MISSING:
            before = container.copy()
            del container[key]
            return lambda: (container.clear(), container.update(before))
        if type(container) is list:
            container += [None] * (key + 1 - length)
        container[key] = self.value
        if self.old is not MISSING:
            return lambda: container.__setitem__(key, self.old)
        return lambda: container.__delitem__(slice(length, None) if type(container) is list else key)


def _index(key: str, highest: int) -> int:
    if not is_index(key):
        raise ValueError(f"{key[:80]} is not an index, but its parent is a list")
    if int(key) > highest:
        raise ValueError(f"index {key} is past the limit of {highest} (max-array-index)")
    return int(key)
