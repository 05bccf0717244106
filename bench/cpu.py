"""From JSON to HTML, beside the official a2ui-core, and how time and memory grow with the input."""

import argparse
import json
import time
import tracemalloc

from a2ui.core.basic_catalog import BasicCatalog
from a2ui.core.processing import MessageProcessor
from a2ui.core.resolution import ComponentContext, GenericBinder

import workloads
from a2ui_gateway import render

RUNS = 5


def official(text):
    """The resolved properties of every component instance. It makes no HTML."""
    processor = MessageProcessor([BasicCatalog("v0.9")])
    processor.process_messages(json.loads(text))
    surface = processor.model.get_surface("main")
    resolved, waiting = [], [("root", "/")]
    while waiting:
        id, base = waiting.pop()
        props = GenericBinder(ComponentContext.from_surface(surface, id, base)).snapshot
        resolved.append(props)
        children = [props["child"]] if "child" in props else props.get("children", [])
        if isinstance(children, dict):
            count = len(surface.data_model.get(children["path"]))
            waiting += [(children["componentId"], f"{children['path']}/{row}") for row in range(count)]
        else:
            waiting += [(child, base) for child in children]
    return resolved


def seconds(work, make):
    """The least CPU time, over inputs that differ so that no cache helps."""
    times = []
    for run in range(RUNS):
        text = json.dumps(make(run))
        began = time.process_time()
        work(text)
        times.append(time.process_time() - began)
    return min(times)


def peak(work, messages):
    text = json.dumps(messages)
    tracemalloc.start()
    work(text)
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed * 100
    assert len(official(json.dumps(workloads.rows(10)))) == 81
    assert render(workloads.rows(10), strict=True).count("Buy") == 10

    ours, theirs = (
        seconds(work, lambda run: workloads.rows(1000, seed + run)) for work in (render, official)
    )
    print(f"1,000 rows: gateway {ours * 1000:.0f} ms, a2ui-core {theirs * 1000:.0f} ms, {theirs / ours:.1f}x")
    for make in (workloads.rows, workloads.components):
        for count in (100, 1000):
            small, large = (
                seconds(render, lambda run, n=n, f=make: f(n, seed + run)) for n in (count, 10 * count)
            )
            less, more = (peak(render, make(n, seed)) for n in (count, 10 * count))
            print(
                f"{count:,} to {10 * count:,} {make.__name__}: {large / small:.1f}x the time "
                f"({large * 1000:.0f} ms), {more / less:.1f}x the memory ({more / 1e6:.1f} MB)"
            )


if __name__ == "__main__":
    main()
