"""A2UI, rendered on the server."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from a2ui_gateway.web.app import create_app

__all__ = ["create_app"]
_HOMES = {"create_app": "web.app"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that rendering a file does not load the server."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
