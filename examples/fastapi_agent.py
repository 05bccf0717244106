# /// script
# requires-python = ">=3.11"
# dependencies = ["fastapi==0.170.9", "uvicorn==0.58.0"]
# ///
"""The smallest agent: it asks for a name and greets it. No model, and no SDK.

uv run examples/fastapi_agent.py 8001
a2ui-gateway serve --agent plain+http://localhost:8001
"""

import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
GREET = {"event": {"name": "greet", "context": {"name": {"path": "/name"}}}}
FORM = [
    {"id": "root", "component": "Column", "children": ["name", "greet"]},
    {"id": "name", "component": "TextField", "label": "Your name", "value": {"path": "/name"}},
    {"id": "greet", "component": "Button", "child": "label", "action": GREET, "variant": "primary"},
    {"id": "label", "component": "Text", "text": "Greet me"},
]

app = FastAPI()


class Turn(BaseModel):
    id: str
    a2ui: list[dict] = []


@app.post("/")
def answer(turn: Turn):
    for message in turn.a2ui:
        if action := message.get("action"):
            return [f"Hello, {action['context'].get('name') or 'stranger'}!"]
    return [
        "Who are you?",
        {"version": "v0.9", "createSurface": {"surfaceId": turn.id, "catalogId": CATALOG}},
        {"version": "v0.9", "updateComponents": {"surfaceId": turn.id, "components": FORM}},
    ]


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]) if sys.argv[1:] else 8001)
