"""What every transport says beside the visitor's own words."""

from a2ui_gateway.agents.interface import Request
from a2ui_gateway.protocol.changes import Json


def spoken(request: Request) -> str:
    """The request's text. An error report is given one, as most agents show their model nothing else."""
    if request.text or not request.ui or not all(isinstance(m.get("error"), dict) for m in request.ui):
        return request.text
    lines = ["The A2UI that you sent could not be shown. Correct it and send it again."]
    for message in request.ui:
        error = message["error"]
        place = " ".join(str(error[key]) for key in ("surfaceId", "path") if error.get(key))
        lines.append(f"- {place}{': ' if place else ''}{error.get('message', error)}")
    return "\n".join(lines)


def metadata(request: Request, capabilities: Json) -> Json:
    """The visitor's token is left out: agents store metadata, and send it back."""
    user = {"user": {"id": request.user.id, "name": request.user.name}} if request.user else {}
    return capabilities | request.metadata | user
