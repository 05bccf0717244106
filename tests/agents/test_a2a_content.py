"""What is shown of what an A2A agent sends."""

import json

import pytest

from a2ui_gateway.agents.interface import Checkpoint, File, Ui, Unreadable
from a2ui_gateway.protocol.limits import Limits
from agents.talking import Handwritten, artifact, message, request, result, say, status, stream, task, ui

pytestmark = pytest.mark.anyio
A, B = ui("a"), ui("b")
CREATE = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "c"}}
DELETE = {"version": "v0.9", "deleteSurface": {"surfaceId": "s"}}
TAGGED = f"Look.<a2ui-json>{json.dumps([A])}</a2ui-json>"


def done(*items):
    return status(*items, state="completed")


async def hear(*results, **options):
    async with Handwritten(stream(*results, done())).connected(**options) as agent:
        return await say(agent, "hi")


CASES = {
    "A, B, A while working": ([status(A), status(B), status(A)], [A, B, A]),
    "A, B, A at the end": ([status(A), status(B), done(A)], [A, B, A]),
    "A, B, A as artifacts": (
        [artifact(A, name="1"), artifact(B, name="2"), artifact(A, name="3")],
        [A, B, A],
    ),
    "A, B, A, all repeated": ([status(A), status(B), status(A), done(A, B, A)], [A, B, A]),
    "a repeat that goes on": ([status(A), status(B), done(A, B, A)], [A, B, A]),
    "a repeat after news": ([status(A), done(B, A)], [A, B, A]),
    "a repeat in another order": ([status(A), status(CREATE), done(CREATE, A)], [A, CREATE]),
    "a repeated reset": ([status(DELETE, CREATE, A), artifact(DELETE, CREATE, A)], [DELETE, CREATE, A]),
    "made again": ([status(CREATE, A, DELETE), done(CREATE, A)], [CREATE, A, DELETE, CREATE, A]),
    "a growing artifact": ([artifact(CREATE), artifact(CREATE, A), artifact(CREATE, B)], [CREATE, A, B]),
    "a closing task": ([status(A), status(B), task(history=[message(A), message(B)])], [A, B]),
    "deltas": ([status("Hel"), status("lo."), status(" Bye")], ["Hello. Bye"]),
    "deltas, then the whole": ([status("Hel"), status("lo"), status("Hello"), done("Hello")], ["Hello"]),
    "a short delta, then the whole": ([status("42"), status("42"), artifact("42")], ["42"]),
    "equal deltas": ([status("4"), status("4"), status("2")], ["442"]),
    "numbers that begin alike": ([status("1"), status("10")], ["110"]),
    "a growing text": ([status("I"), status("I am"), status("I am here")], ["I am here"]),
    "notes": (
        [status("Looking..."), status("Adding up..."), done("Ten.")],
        ["Looking...", "Adding up...", "Ten."],
    ),
    "the same note": ([status("Please wait...")] * 5 + [done("Done")], ["Please wait...", "Done"]),
    "prose around UI": ([status("One"), status(A), status("Two")], ["One", A, "Two"]),
    "a replaced artifact": ([artifact("Draft"), artifact("Final")], ["Final"]),
    "an artifact that begins as a repeat": (
        [status("Yes"), artifact("Yes"), artifact(" and no", append=True)],
        ["Yes", "Yes and no"],
    ),
    "two texts, repeated": ([status("One", "Two"), artifact("One", "Two")], ["One", "Two"]),
    "UI in text, then as parts": ([*map(status, TAGGED), done("Look.", A)], ["Look.", A]),
    "UI as parts, then in text": ([status("Look.", A), done(TAGGED)], ["Look.", A]),
    "UI after the delimiter": ([done(f"Look.\n---a2ui_JSON---\n{json.dumps([A, B])}")], ["Look.", A, B]),
    "other data": ([status({"progress": 1}), status([1, 2])], []),
    "the visitor's own words": ([message("hi", role="user")], []),
    "words that are not events": ([b"data: ping\n\n: note\n\ndata: [DONE]\n\n", status(A)], [A]),
}


@pytest.mark.parametrize("name", CASES)
async def test_shown(name):
    results, expected = CASES[name]
    assert (await hear(*results)).shown == expected


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (A, [A]),
        ({"data": [A, B]}, [A, B]),
        ({"data": {"messages": [A]}}, [A]),
        ({"data": {"wrong": 1}, "mediaType": "application/a2ui+json"}, [{"wrong": 1}]),
        ({"data": json.dumps(A), "mimeType": "application/json+a2ui"}, [A]),
        (
            {"file": {"uri": "https://a.example/a", "name": "a"}},
            [File("a", "application/octet-stream", "https://a.example/a")],
        ),
        ({"raw": "__4", "mediaType": "image/png"}, [File("", "image/png", data=b"\xff\xfe")]),
        ({"raw": "é"}, [Unreadable("The file '' is not valid base64.")]),
        ({"text": 3, "metadata": []}, []),
        (None, []),
    ],
)
async def test_parts_of_a_task_without_id_or_state(part, expected):
    async with Handwritten(result({"status": {"message": {"parts": [part]}}})).connected() as agent:
        heard = await say(agent, "hi")
    assert (heard.shown, heard.outcome) == (expected, "completed")


async def test_authors():
    def by(name, **more):
        return status(ui(name), metadata={"adk_author": name, "adk_app_name": "app", **more})

    heard = await hear(by("root"), by("other"), by("remote", a2a_subagent={"name": "Contacts"}))
    assert [event.author for event in heard.of(Ui)] == ["", "other", "Contacts"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b"NaN", None),
        (b"1e999", None),
        (b'"a\\ud83d"', "a\ufffd"),
        (b'"\xff"', "\ufffd"),
        (b"9" * 30, int("9" * 30)),
    ],
)
async def test_values_that_json_lacks(value, expected):
    sent = json.dumps({"result": status(ui("?"))}).encode().replace(b'"?"', value)
    assert (await hear(b"data: " + sent + b"\n\n")).values == [expected]


@pytest.mark.parametrize(
    "value",
    [b"[" * 50_000 + b"]" * 50_000, b"9" * 5000, b"{,}", b'"' + b"x" * 300_000 + b'"'],
    ids=["deep", "digits", "broken", "large"],
)
async def test_an_unreadable_event_is_reported_and_the_turn_goes_on(value):
    sent = json.dumps({"result": status(ui("?"))}).encode().replace(b'"?"', value)
    heard = await hear(status(A), b"data: " + sent + b"\n\n", status(B), limits=Limits(message_size=200_000))
    assert [type(each) for each in heard.shown] == [dict, Unreadable, dict]


async def test_an_answer_that_is_too_large():
    async with Handwritten(result(done("x" * 2000))).connected(limits=Limits(message_size=1000)) as agent:
        [problem] = (await say(agent, "hi")).shown
    assert "1,000 bytes" in problem.cause


async def test_checkpoints_stay_small_and_events_come_in_batches():
    results = [artifact(ui(n), name=f"artifact-{n}") for n in range(1000)]
    async with Handwritten(stream(*results, done())).connected() as agent:
        batches = [batch async for batch in agent.send(request("hi"))]
    checkpoints = [event.state for batch in batches for event in batch if isinstance(event, Checkpoint)]
    assert len(checkpoints) <= len(batches) < 100
    assert max(len(json.dumps(state)) for state in checkpoints) < 600
