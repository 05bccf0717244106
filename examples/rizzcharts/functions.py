"""The sample agent's v0.9 messages write data under flat keys, such as "chart.items[0].label"."""

import re
from types import SimpleNamespace

STEP = re.compile(r"[^.\[\]]+")


def unflattened(ui, props, name):
    """The property `name`: as it was resolved, or else as gathered from flat keys."""
    start, found = ui.path(name).lstrip("/"), {}
    model = ui.read("/") if start and ui.read(f"/{start}") is None else {}
    for key, value in model.items() if isinstance(model, dict) else ():
        if key.startswith((f"{start}.", f"{start}[")):
            *steps, last = STEP.findall(key[len(start) :])
            holder = found
            for step in steps:
                holder = holder.setdefault(step, {})
            holder[last] = value
    return _shaped(found) if found else getattr(props, name)


def _shaped(value):
    if not isinstance(value, dict):
        return value
    if all(key.isdecimal() for key in value):
        return [_shaped(each) for each in value.values()]
    return SimpleNamespace(**{key: _shaped(each) for key, each in value.items()})
