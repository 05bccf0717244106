"""The panel's content, and the page as it once was."""

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response

from a2ui_gateway.conversation.view import View
from a2ui_gateway.rendering.kit import TEMPLATES
from a2ui_gateway.web.inspector import traffic
from a2ui_gateway.web.inspector.history import History, Step, consult
from a2ui_gateway.web.inspector.outline import outline
from a2ui_gateway.web.visit import Visit, visit_of, whole_number

TABS = ("traffic", "problems", "data", "components", "changes")
ROWS = 200
PREFIX = "i"
"""Stands for the page's own prefix in the ids of elements."""
FRESH = {"cache-control": "no-store"}


async def content(request: Request) -> Response:
    visit, query = await visit_of(request), request.query_params
    tab = query["tab"] if query.get("tab") in TABS else TABS[0]
    at = whole_number(query.get("at"))
    preview = getattr(request.app.state, "preview", None)

    def draw(history: History) -> bytes:
        def detail(step: Step) -> str:
            return traffic.pretty(history.secrets.value(step.content, is_data=step.kind == "typed"))

        return visit.render(
            "inspector/content.html",
            tabs=TABS,
            tab=tab,
            at=at,
            rows=whole_number(query.get("rows")) or ROWS,
            expanded=query.getlist("open"),
            history=history,
            findings=preview.edition.findings if preview else history.findings(),
            steps_of={step.message: number for number, step in enumerate(history.steps, 1)},
            surfaces=history.state_at(at).surfaces.live.values() if tab == "data" else (),
            trees=_view(visit, history, at).trees.values() if tab == "components" else (),
            detail=detail,
            outline=outline,
            traffic=traffic,
        )

    return HTMLResponse(await consult(visit.conversation(), draw), headers=FRESH)


async def past(request: Request) -> Response:
    visit = await visit_of(request)
    at = whole_number(request.query_params.get("at"))
    html = await consult(
        visit.conversation(),
        lambda history: visit.render("inspector/past.html", view=_view(visit, history, at)),
    )
    return HTMLResponse(html, headers=FRESH)


async def asset(request: Request) -> Response:
    name = request.url.path.rpartition("/")[2]
    return FileResponse(TEMPLATES / "inspector" / name, headers={"cache-control": "no-cache"})


def _view(visit: Visit, history: History, at: int | None) -> View:
    return View(history.state_at(at), 0, visit.viewpoint, history.kit, visit.context.media, PREFIX)
