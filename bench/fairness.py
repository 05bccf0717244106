"""How long one visitor waits for the gateway while another's agent asks the most of it. In milliseconds."""

import asyncio
import statistics
import time

import workloads
from features import rig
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
    "a table of 70,000 rows, 7 MB": lambda: workloads.table(70_000),
    "a chart of 70,000 points": lambda: workloads.chart(70_000),
    "refused: 3,375,000 instances": lambda: repeats(3, 150),
    "refused: a message of 20 MB": lambda: workloads.rows(200_000),
    "refused: 30 endless patterns": lambda: slow_patterns(30),
}


async def waits(it, other, messages):
    """Of the other visitor's page loads, until the turn has ended and been stored."""
    async with it.visitor() as visitor:
        closing = workloads.surface([node("root", "Text", text="That is all.")], {})
        for message in closing:
            next(body for body in message.values() if isinstance(body, dict))["surfaceId"] = "last"
        it.agent.prepare([*messages, *closing])

        async def turn():
            await visitor.post({"say": "Go on"}, "That is all.")
            await visitor.load()
            await asyncio.sleep(2)

        busy, times = asyncio.create_task(turn()), []
        while not busy.done():
            began = time.perf_counter()
            await other.load()
            times.append((time.perf_counter() - began) * 1000)
            await asyncio.sleep(0.01)
        await busy
        return times


async def main():
    async with rig("plain", "sqlite", "--no-report-errors") as it, it.visitor() as other:
        await it.answer(other, workloads.form(), "Sign up")
        for name, make in CASES.items():
            times = await waits(it, other, make())
            print(f"{name:40} median {statistics.median(times):5.1f}, worst {max(times):5.0f}", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
