"""What the agents on both A2A SDKs do, chosen by the first word that they are told.

A step is ("status", state, parts), ("artifact", id, parts, append), ("wait", gate) or ("crash",).
A part is a text, an A2UI message, or the bytes of a file. A test opens a gate with POST /gate/NAME.
"""

import asyncio
import json
from collections import defaultdict

from starlette.responses import Response
from starlette.routing import Route

gates = defaultdict(asyncio.Event)


async def open_gate(request):
    gates[request.path_params["name"]].set()
    return Response()


GATE_ROUTE = Route("/gate/{name}", open_gate, methods=["POST"])


def ui(value):
    return {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/v", "value": value}}


def steps(text, heard):
    name, _, gate = text.partition(" ")
    working = [("status", "working", [ui(value)]) for value in "ab"]
    return {
        "form": [*working, ("artifact", "first", [ui("c")], False), ("status", "input-required", ["Well?"])],
        "repeat": [*working, ("status", "completed", [ui("a"), ui("b")])],
        "slow": [
            ("status", "working", [ui("a"), "One"]),
            ("artifact", "text", ["Hel"], False),
            ("wait", f"{gate}-1"),
            ("status", "working", [" two"]),
            ("status", "working", [ui("b")]),
            ("artifact", "text", ["lo"], True),
            ("wait", f"{gate}-2"),
            ("status", "working", [ui("a")]),
            ("status", "completed", []),
        ],
        "file": [("status", "completed", [b"\x89PNG\xff\xfe"])],
        "end": [("status", gate, ["Because."])],
        "crash": [working[0], ("wait", gate), ("crash",)],
        "forget": working,
    }.get(name, [("status", "completed", [ui(json.dumps(heard))])])


async def play(text, heard, status, artifact):
    for kind, *details in steps(text, heard):
        if kind == "wait":
            await gates[details[0]].wait()
        elif kind == "crash":
            raise RuntimeError("a private reason")
        else:
            await (status if kind == "status" else artifact)(*details)
