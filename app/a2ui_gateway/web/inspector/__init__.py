"""The panel that `--inspect` adds. Like the page, it can name only the visitor's own conversations."""

from starlette.routing import Route

from a2ui_gateway.web.inspector import panel
from a2ui_gateway.web.inspector.exporting import export as export

ROUTES = [
    Route("/inspector", panel.content),
    Route("/inspector-past", panel.past),
    Route("/inspector.js", panel.asset),
    Route("/inspector.css", panel.asset),
]
