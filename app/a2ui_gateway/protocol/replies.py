"""Messages to the agent, each in the spelling that the agent used."""

from collections.abc import Iterable
from typing import Any

from .changes import Dialect, Json
from .problems import Problem
from .shapes import literal
from .versions import V1_0


def action(
    dialect: Dialect,
    *,
    name: str,
    surface: str,
    component: str,
    timestamp: str,
    context: Json,
    user_message: str | None = None,
) -> Json:
    body = {
        "name": name,
        "surfaceId": surface,
        "sourceComponentId": component,
        "timestamp": timestamp,
        "context": context,
    }
    if dialect == "v0.8":
        return {"userAction": body}
    if user_message and dialect in V1_0:
        body["userMessage"] = user_message
    return {"version": dialect, "action": body}


def error(dialect: Dialect, problem: Problem) -> Json:
    body = {
        "code": problem.code,
        "surfaceId": problem.surface,
        "path": problem.pointer,
        "message": problem.cause,
    }
    return {"error": body} if dialect == "v0.8" else {"version": dialect, "error": body}


def call_agent(
    dialect: Dialect, surface: str, call_id: str, name: str, args: Json, catalog: str | None
) -> Json:
    """`args` are resolved. One with no value is left out, since null is not a legal argument."""
    call = {"@call": name, "args": literal({key: each for key, each in args.items() if each is not None})}
    if catalog:
        call["catalogId"] = catalog
    body = {"surfaceId": surface, "functionCallId": call_id, "callFunction": call}
    return {"version": dialect, "callAgentFunction": body}


def function_value(dialect: Dialect, call_id: str, value: Any) -> Json:
    return {"version": dialect, "rendererFunctionResponse": {"functionCallId": call_id, "value": value}}


def function_error(dialect: Dialect, call_id: str, code: str, message: str) -> Json:
    body = {"functionCallId": call_id, "error": {"code": code, "message": message}}
    return {"version": dialect, "rendererFunctionResponse": body}


def data_models(surfaces: Iterable[tuple[str, Dialect, Any]]) -> Json:
    """Message metadata that carries these surfaces' data. The schemas admit only objects as models."""
    metadata: Json = {}
    for surface, dialect, model in surfaces:
        if dialect != "v0.8" and isinstance(model, dict):
            key = "a2uiRendererDataModel" if dialect in V1_0 else "a2uiClientDataModel"
            metadata.setdefault(key, {"version": dialect, "surfaces": {}})["surfaces"][surface] = model
    return metadata
