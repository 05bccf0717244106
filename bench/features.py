"""Each feature through the interface that users call, small and large. Medians, in milliseconds."""

import argparse
import asyncio
import itertools
import json
import re
import statistics
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import programs
import workloads
from a2ui_gateway import render
from stage import TRANSPORTS, stage
from visitor import Visitor, controls, session

SIZES = (10, 1000, 10_000)
RUNS = 5
seeds = itertools.count(int(time.time()))


class Rig:
    """A gateway, its agent and a browser's connections."""

    def __init__(self, agent, server, http):
        self.agent, self.server, self.http = agent, server, http

    @asynccontextmanager
    async def visitor(self):
        visitor = Visitor(self.http, self.server.url)
        await visitor.connect()
        try:
            yield visitor
        finally:
            visitor.close()

    async def answer(self, visitor, messages, until):
        self.agent.prepare(messages)
        return await visitor.post({"say": "Go on"}, until)

    async def first(self, make, size):
        """From a visitor's message to the patch with the whole surface."""
        seed = next(seeds)
        async with self.visitor() as visitor:
            return (await self.answer(visitor, make(size, seed), last_name(size, seed)))[0]

    @asynccontextmanager
    async def showing(self, size, make=workloads.rows):
        async with self.visitor() as visitor:
            pushed = (await self.answer(visitor, make(size, 1), last_name(size, 1)))[1]
            await asyncio.sleep(0.5 + size / 5000)  # the snapshot is written meanwhile
            yield visitor, pushed


@asynccontextmanager
async def rig(transport="A2A", store="sqlite", *options):
    async with stage() as agent, session() as http:
        with programs.gateway(agent.url(transport), store, *options) as server:
            yield Rig(agent, server, http)


def last_name(size, seed):
    return workloads.items(size, seed)[-1]["name"]


async def median(measure, runs=RUNS):
    return statistics.median([await measure() for _ in range(runs)])


async def timed(work, *arguments):
    began = time.perf_counter()
    await work(*arguments)
    return time.perf_counter() - began


async def line(name, measure, sizes=SIZES):
    """`measure` gives the seconds for a size."""
    figures = [f"{await measure(size) * 1000:9.1f}" for size in sizes]
    print(f"{name:44}{''.join(figures)}", flush=True)


async def first_line(name, it, make=workloads.rows):
    await line(name, lambda size: median(partial(it.first, make, size), RUNS if size < 5000 else 3))


async def surfaces():
    for transport in TRANSPORTS:
        async with rig(transport) as it:
            await first_line(f"List, v0.9, {transport}, SQLite", it)
    async with rig("A2A", "redis") as it:
        await first_line("List, v0.9, A2A, Redis", it)
    async with rig() as it:
        await first_line("List, v0.8", it, workloads.rows_v0_8)
        await first_line("List, v1.0", it, lambda *given: workloads.as_v1_0(workloads.rows(*given)))


async def changes():
    async def cell(size):
        async with it.showing(size) as (visitor, _):

            async def once():
                text = f"revision {next(seeds)}"
                change = workloads.update(f"/items/{next(seeds) * 7 % size}/detail", text)
                return (await it.answer(visitor, [change], text))[0]

            return await median(once, 51)

    async def resend(size):
        async with it.showing(size) as (visitor, _):

            async def once():
                items, text = workloads.items(size), f"revision {next(seeds)}"
                items[size // 2]["detail"] = text
                seconds, pushed = await it.answer(visitor, [workloads.update("/items", items)], text)
                assert len(pushed) < 2000, pushed
                return seconds

            return await median(once)

    async def key(size):
        async with it.showing(size, workloads.searchable) as (visitor, pushed):
            field = controls(pushed)[0][0]

            async def once():
                text = f"typed {next(seeds)}"
                return (await visitor.post({field: text}, f"Seeking {text}"))[0]

            return await median(once, 51)

    async def reload(size):
        async with it.showing(size) as (visitor, _):
            return await median(partial(timed, visitor.load))

    async with rig() as it:
        await line("A turn that changes one cell", cell)
        await line("A turn that resends all, one value changed", resend)
        await line("A key and its echo, beside the list", key)
        await line("Reload", reload)


async def components():
    """The extended catalog, and a custom component in each row."""

    async def viewing(size, pattern, values, until):
        async with it.showing(size, workloads.table) as (visitor, pushed):
            name, turns = re.search(pattern, pushed)[1], itertools.cycle(values)
            return await median(lambda: first_of(visitor.post({name: next(turns)}, until)), 6)

    async def cell(size, make, text):
        async with it.showing(size, make) as (visitor, _):

            async def once():
                change = workloads.update("/items/0/price", next(seeds) % 900 + 1000)
                return (await it.answer(visitor, [change], text))[0]

            return await median(once, 11)

    with tempfile.TemporaryDirectory() as folder:
        catalog = {
            "catalogId": "bench",
            "components": {"Badge": {"properties": {"text": {"type": "string"}}}},
        }
        Path(folder, "catalog.json").write_text(json.dumps(catalog))
        Path(folder, "Badge.html").write_text("<mark {{ attrs }}>{{ props.text }}</mark>")
        async with rig("A2A", "sqlite", "--catalog", folder) as it:
            await first_line("List of custom components", it, workloads.badges)
            await first_line("Table", it, workloads.table)
            sorts = ["ascending:name", "descending:name"]
            await line("Table, sorting", lambda size: viewing(size, r'name="(\S+sort)"', sorts, "<tr"))
            await line("Table, filtering", lambda size: viewing(size, r'name="(\S+filter)"', "ao", "<input"))
            await line("Table, one cell", lambda size: cell(size, workloads.table, "<tr"))
            await first_line("Line chart", it, workloads.chart)
            await line("Line chart, one point", lambda size: cell(size, workloads.chart, "<path"))


async def first_of(work):
    return (await work)[0]


async def storage():
    async def idle(size):
        async with it.showing(size) as (visitor, _):
            pass

        async def once():
            await asyncio.sleep(2.5)
            return await timed(visitor.load)

        return await median(once, 3)

    for store in ("sqlite", "redis"):
        async with rig("A2A", store, "--idle-seconds", "0.5") as it:
            await line(f"Loading an idle conversation, {store}", idle)


async def length():
    """The same visitor goes on from one size to the next."""
    async with rig() as it, it.visitor() as visitor:
        turns, start = 0, it.server.memory_info().rss
        for size in (10, 100, 1000):
            times = []
            while turns < size:
                turns += 1
                messages = json.loads(json.dumps(workloads.rows(5, turns)).replace('"main"', f'"s{turns}"'))
                times.append((await it.answer(visitor, messages, last_name(5, turns)))[0])
            turn, page = statistics.median(times[-9:]), await median(partial(timed, visitor.load))
            grown = (it.server.memory_info().rss - start) / 1e6
            print(f"{size:,} turns: a turn {turn * 1000:.1f}, reload {page * 1000:.1f}, {grown:.0f} MB more")


async def files():
    async def command(name, size):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "rows.jsonl")
            file.write_text("\n".join(map(json.dumps, workloads.rows(size, next(seeds)))))
            run = partial(subprocess.run, [programs.GATEWAY, name, file], check=True, capture_output=True)
            return await median(partial(timed, asyncio.to_thread, run), 3)

    async def call(size):
        return await median(lambda: timed(asyncio.to_thread, render, workloads.rows(size, next(seeds))), 3)

    async def start():
        began = time.perf_counter()
        async with rig() as it:
            await Visitor(it.http, it.server.url).load()
            return time.perf_counter() - began

    await line("a2ui-gateway render", partial(command, "render"))
    await line("a2ui-gateway check", partial(command, "check"))
    await line("render(messages)", call)
    await line("a2ui-gateway serve, to the first page", lambda _: median(start, 3), [0])


async def main():
    groups = {group.__name__: group for group in (surfaces, changes, components, storage, files, length)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    names = parser.parse_args().only
    print(f"{'Rows':44}{''.join(f'{size:9,}' for size in SIZES)}")
    for name in names:
        await groups[name]()


if __name__ == "__main__":
    asyncio.run(main())
