"""The gateway mounted in a FastAPI app, shown inline, for the app's signed-in user.

    a2ui-gateway demo-agent --port 8001
    python examples/embed/fastapi_host.py http://127.0.0.1:8001 9000

It needs fastapi beside the gateway. The sign-in is a stand-in that believes any name.
"""

import secrets
import sys
from html import escape
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from a2ui_gateway import create_app

agent_url, port = sys.argv[1:]
sessions: dict[str, str] = {}
app = FastAPI()


async def signed_in(request: Request) -> str | None:
    return sessions.get(request.cookies.get("session", ""))


app.mount("/assistant", create_app(agent_url, user=signed_in))


@app.get("/", response_class=HTMLResponse)
async def home(request: Request) -> str:
    head = '<!doctype html><title>Intranet</title><body style="max-width: 44rem; margin: 2rem auto">'
    if name := await signed_in(request):
        return f"""{head}<h1>Hello, {escape(name)}</h1>
            <script src="/assistant/embed.js"></script><a2ui-gateway inline></a2ui-gateway>"""
    return f'{head}<form method="post"><label>Username <input name="name"></label> <button>Sign in</button>'


@app.post("/")
async def sign_in(name: Annotated[str, Form()]) -> RedirectResponse:
    sessions[session := secrets.token_urlsafe()] = name
    response = RedirectResponse("/", 303)
    response.set_cookie("session", session, httponly=True)
    return response


uvicorn.run(app, port=int(port))
