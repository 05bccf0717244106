"""One gateway process under many visitors: memory per conversation, clicks a second, and a soak."""

import argparse
import asyncio
import itertools
import resource
import statistics
import time
from contextlib import asynccontextmanager

import uvloop

import programs
from visitor import Visitor, controls, session

numbers = itertools.count()


async def arrive(http, url):
    """A connected visitor who has been shown the form."""
    visitor = Visitor(http, url)
    await visitor.connect()
    fields, buttons = controls((await visitor.post({"say": "The form, please"}, "Sign up"))[1])
    visitor.email, visitor.submit = fields[0], buttons[-1]
    return visitor


async def click(visitor, edits=False):
    """Seconds from a click to the patch with the agent's answer."""
    fields = {visitor.email: f"n{next(numbers)}@example.com"} if edits else {}
    return (await visitor.post(fields | {"click": visitor.submit}, "Thanks to "))[0]


@asynccontextmanager
async def crowd(url, count):
    async with session() as http:
        visitors = []
        while len(visitors) < count:
            visitors += await asyncio.gather(
                *(arrive(http, url) for _ in range(min(20, count - len(visitors))))
            )
        try:
            yield http, visitors
        finally:
            for visitor in visitors:
                visitor.close()


async def paced(work, rate, seconds):
    """Starts each piece of work on time, however late the earlier ones are. A late start counts as delay."""

    async def timed(due):
        return time.perf_counter() - due + await work()

    began, tasks = time.perf_counter(), []
    for number in range(int(rate * seconds)):
        due = began + number / rate
        await asyncio.sleep(max(0, due - time.perf_counter()))
        tasks.append(asyncio.create_task(timed(due)))
    return await asyncio.gather(*tasks)


async def memory(name, server, options):
    async with crowd(server.url, 20):
        before = server.memory_info().rss
        async with crowd(server.url, options.visitors or 5000) as (_, visitors):
            each = (server.memory_info().rss - before) / len(visitors)
            print(f"{name:8} {len(visitors):,} connected, {each / 1000:.0f} KB each")


async def clicks(name, server, options):
    async with crowd(server.url, options.visitors or 2000) as (_, visitors):
        turn, seconds, cpu = itertools.cycle(visitors), options.seconds or 30, programs.cpu_seconds(server)
        times = await paced(lambda: click(next(turn), options.edits), options.rate, seconds)
        cpu = (programs.cpu_seconds(server) - cpu) / len(times)
        marks = statistics.quantiles(times, n=100)
        print(
            f"{name:8} {len(visitors):,} connected, {options.rate} clicks/s: "
            f"median {marks[49] * 1000:.1f} ms, p99 {marks[98] * 1000:.1f} ms, "
            f"{cpu * 1000:.2f} ms of CPU a click"
        )


async def soak(name, server, options):
    """Visitors click, and each leaves for a new one after twenty clicks."""
    async with crowd(server.url, options.visitors or 500) as (http, visitors):
        turns = itertools.count()

        async def step():
            lap, seat = divmod(next(turns), len(visitors))
            if (lap + seat) % 20 == 0:
                visitors[seat].close()
                visitors[seat] = await arrive(http, server.url)
            return await click(visitors[seat], edits=True)

        sizes = []
        for _ in range(10):
            await paced(step, options.rate, (options.seconds or 600) / 10)
            sizes.append(f"{server.memory_info().rss / 1e6:.0f}")
        print(f"{name:8} MB after each tenth of the time: {' '.join(sizes)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["memory", "clicks", "soak"])
    parser.add_argument(
        "--on", nargs="+", choices=["floor", "sqlite", "redis"], default=["floor", "sqlite", "redis"]
    )
    parser.add_argument("--agent", choices=["lean", "sdk"], default="lean")
    parser.add_argument("--edits", action="store_true", help="each click also carries an edit")
    parser.add_argument("--visitors", type=int)
    parser.add_argument("--rate", type=int, default=200)
    parser.add_argument("--seconds", type=float)
    options = parser.parse_args()
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65_536), most))
    measure = {"memory": memory, "clicks": clicks, "soak": soak}[options.measure]
    for name in options.on:
        with programs.script("agent.py", options.agent) as agent:
            start = programs.script("floor.py") if name == "floor" else programs.gateway(agent.url, name)
            with start as server:
                uvloop.run(measure(name, server, options))


if __name__ == "__main__":
    main()
