"""A visitor's POST, from the script or from a plain form."""

from msgspec.structs import replace
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from a2ui_gateway.conversation import uploads
from a2ui_gateway.conversation.conversation import Conversation
from a2ui_gateway.conversation.posts import Post, accepted_files
from a2ui_gateway.rendering.files import Chosen
from a2ui_gateway.web.visit import Visit, visit_of, whole_number

FIELDS = 200_000
FIELD_SIZE = 16_000_000
PLAIN_PATIENCE = 1.5
"""Seconds that a plain form waits for the agent, so that a quick answer needs no refresh."""


async def send(request: Request) -> Response:
    visit = await visit_of(request)
    async with request.form(max_fields=FIELDS, max_part_size=FIELD_SIZE) as form:
        post = (
            await visit.context.process.compute(_post, visit, form)
            if len(form) > 1000
            else _post(visit, form)
        )
        files = await _files(form)
    conversation = visit.conversation()
    if files:
        post = replace(post, files=files, fields={name: [] for name in files} | post.fields)
        await _store_files(visit, conversation, post)
    receipt = await conversation.submit(post, visit.viewpoint)
    visit.context.process.counts["posts", receipt.verdict] += 1
    if not post.whole_form:
        answer = {"number": receipt.number, "verdict": receipt.verdict, "anchor": receipt.anchor}
        return JSONResponse(answer | {"action": receipt.action} if receipt.action else answer)

    items = conversation.journal.state.next_item
    if post.say or post.click or post.retry is not None:
        await conversation.settle(PLAIN_PATIENCE)
    answered = conversation.journal.state.next_item > items or not receipt.anchor
    note = receipt.verdict if receipt.verdict not in ("done", "refused") else None
    # Whatever the page showed must stay on it, since the anchor may lie there.
    address = visit.url("", note=note, **{"from": None if answered else visit.start})
    return RedirectResponse(f"{address}#{'a2ui-end' if answered else receipt.anchor}", 303)


async def _files(form: FormData) -> dict[str, list[Chosen]]:
    files: dict[str, list[Chosen]] = {}
    for name, value in form.multi_items():
        if not isinstance(value, str) and value.filename:  # an input with no file sends a nameless one
            chosen = Chosen(value.filename, value.content_type or "", await value.read())
            files.setdefault(name, []).append(chosen)
    return files


async def _store_files(visit: Visit, conversation: Conversation, post: Post) -> None:
    accepted, used = await conversation.look(
        visit.audience,
        visit.viewpoint.start,
        lambda view, _: (accepted_files(view, post), uploads.in_use(view.state)),
    )
    if accepted:
        await uploads.keep(visit.context.store, conversation.journal.key, accepted, used)


def _post(visit: Visit, form: FormData) -> Post:
    values: dict[str, list[str]] = {}
    for name, value in form.multi_items():
        if isinstance(value, str):
            values.setdefault(name, []).append(value)
    # A box that is not ticked sends nothing, so its name is declared.
    fields: dict[str, list[str]] = {name: [] for name in values.pop("field", [])} | values
    page, count, once, say, click, retry, stop = (
        fields.pop(name, [""])[-1] for name in ("page", "count", "once", "say", "click", "retry", "stop")
    )
    if once:  # a form that is sent twice, by a double click or by going back, says the same twice
        page, count = visit.gateway.sign("form", *map(repr, form.multi_items())), "1"
    if not page or len(page) > 64 or not (number := whole_number(count)):
        raise HTTPException(400, "The form needs a page and a count.")
    return Post(
        author=page,
        count=number,
        fields=dict(fields),
        whole_form=bool(once),
        say=say.replace("\r\n", "\n").strip(),
        click=click,
        retry=whole_number(retry),
        stop=bool(stop),
        user=visit.visitor.user,
    )
