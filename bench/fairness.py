"""How long one visitor waits for the gateway while another's agent asks the most of it. In milliseconds."""

import asyncio
import json
import statistics
from multiprocessing import Pipe, get_context

import workloads
from features import rig, timed
from visitor import Visitor, session
from workloads import at, node, surface


def repeats(levels, count):
    nodes = [
        node(
            f"n{level}" if level else "root",
            "Column",
            children={"componentId": f"n{level + 1}", "path": "/n"},
        )
        for level in range(levels)
    ]
    return surface([*nodes, node(f"n{levels}", "Text", text=at(""))], {"n": [*range(count)]})


def slow_patterns(count):
    checks = [
        {"condition": workloads.call("regex", value="a" * 60 + "!", pattern=f"^(a|aa)+${'$' * n}")}
        for n in range(count)
    ]
    return surface([node("root", "TextField", label="Slow", checks=checks)], {})


CASES = {
    "10,000 rows": lambda: workloads.rows(10_000),
    "24,900 rows, the most that are legal": lambda: workloads.rows(24_900),
    "19,000 components": lambda: workloads.components(19_000),
    "a table of 60,000 rows, 7 MB": lambda: workloads.table(60_000),
    "a chart of 60,000 points": lambda: workloads.chart(60_000),
    "refused: 3,375,000 instances": lambda: repeats(3, 150),
    "refused: a message of 20 MB": lambda: workloads.rows(200_000),
    "refused: 30 endless patterns": lambda: slow_patterns(30),
}


def observe(url, pipe):
    """The other visitor reloads a form. It has a process of its own, so that only the gateway delays it."""

    async def run():
        async with session() as http:
            other = Visitor(http, url)
            await other.connect()
            await other.post({"say": "The form, please"}, "Sign up")
            while True:
                times = []
                while not pipe.poll(0.01):
                    times.append(await timed(other.load) * 1000)
                pipe.recv()
                pipe.send(times)

    asyncio.run(run())


async def main():
    closing = json.loads(
        json.dumps(surface([node("root", "Text", text="The end.")], {})).replace("main", "z")
    )
    ours, theirs = Pipe()

    async def lap():
        ours.send(None)
        return await asyncio.to_thread(ours.recv)

    async with rig("plain", "sqlite", "--no-report-errors") as it:
        it.agent.prepare(workloads.form())
        observer = get_context("spawn").Process(target=observe, args=(it.server.url, theirs), daemon=True)
        observer.start()
        await lap()
        for name, make in CASES.items():
            async with it.visitor() as visitor:
                await it.answer(visitor, [*make(), *closing], "The end.")
                await visitor.load()
                await asyncio.sleep(2)  # the snapshot is written meanwhile
            times = await lap()
            print(f"{name:40} median {statistics.median(times):5.1f}, worst {max(times):5.0f}", flush=True)
        observer.kill()


if __name__ == "__main__":
    asyncio.run(main())
