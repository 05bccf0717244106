"""A2UI, rendered on the server."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from a2ui_gateway.agents.interface import User
    from a2ui_gateway.offline.page import render
    from a2ui_gateway.protocol.limits import Limits
    from a2ui_gateway.web.app import create_app

__all__ = ["Limits", "User", "create_app", "render"]
_HOMES = {
    "Limits": "protocol.limits",
    "User": "agents.interface",
    "create_app": "web.app",
    "render": "offline.page",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that rendering a file does not load the server."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
