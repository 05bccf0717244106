"""However bytes or text are cut into pieces, they read the same, in bounded work."""

import json
import random
import tracemalloc
from itertools import pairwise

import msgspec
import pytest

from a2ui_gateway.agents import prose
from a2ui_gateway.agents.framing import JsonLines, ServerEvents, parse, too_large
from a2ui_gateway.agents.interface import Text, Unreadable
from agents.talking import Heard, ui

A, B = json.dumps(ui("a } {")), json.dumps(ui("b"), indent=2)
CODE = 'Use `x`:\n\n```json\n{"a": [1, {"b": 2}]}\n```\n\n- one\n- [two](url)\n\n---\n\n1 < 2  {ok}'


def cut(whole, seed):
    rng = random.Random(seed)
    points = rng.sample(range(1, len(whole)), rng.randrange(len(whole) - 1) if seed else len(whole) - 1)
    return [whole[a:b] for a, b in pairwise([0, *sorted(points), len(whole)])]


def read(deltas, limit=10**7):
    reader = prose.Prose("k", limit)
    return Heard([event for delta in deltas for event in reader.feed(delta)] + reader.feed("", final=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CODE, [CODE]),
        (f"One two.\n<a2ui-json>\n[{A},\n{B}]\n</a2ui-json>\nThree.", ["One two.", A, B, "Three."]),
        (f"One.\n---a2ui_JSON---\n```json\n[{A}, {B}]\n```", ["One.", A, B]),
        (f"One:\n```json\n{A}\n```\nTwo:\n```\n{B}\n```\nThree", ["One:", A, "Two:", B, "Three"]),
        (f'{{"messages": [{A}]}} Done', [A, "Done"]),
        (f"{A}\n{B}\n", [A, B]),
    ],
    ids=range(6),
)
def test_deltas_never_show_a2ui_as_prose(text, expected):
    expected = [json.loads(each) if each in (A, B) else each for each in expected]
    for seed in range(60):
        heard = read(cut(text, seed))
        assert heard.shown == expected
        assert sum(len(event.text) for event in heard.of(Text)) == len("".join(heard.texts))


def test_a2ui_is_given_as_soon_as_it_is_whole():
    reader, text = prose.Prose("k", 10**7), json.dumps(ui("x" * 50_000))
    events = [event for n in range(0, len(text), 4) for event in reader.feed(text[n : n + 4])]
    assert Heard(events).values == ["x" * 50_000]


@pytest.mark.parametrize(
    "unit", ["word ", "[", "` ", '{"a":', "<a2ui-json>", A + ",", A + " and "], ids=range(7)
)
def test_a_long_stream_is_read_in_linear_work(unit, monkeypatch):
    sizes, split = [], prose.split_text
    monkeypatch.setattr(
        prose, "split_text", lambda text, final=True: sizes.append(len(text)) or split(text, final=final)
    )
    text = unit * (30_000 // len(unit))
    read(text[n : n + 8] for n in range(0, len(text), 8))
    assert sum(sizes) < 50 * len(text)


def test_a2ui_in_text_that_is_too_large_or_broken():
    assert read(["Hi <a2ui-json>", *["[" * 50] * 9], limit=100).shown == ["Hi", too_large(100)]
    assert [type(each) for each in read(["Hi <a2ui-json>", A[:-1]]).shown] == [str, Unreadable]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_server_events(newline):
    lines = [b": hi", b"event: x", "data: a\u2028\u0085".encode(), b"data:b", b"", b"data: " + b"x" * 21, b""]
    whole = newline.join([*lines, b"data: " + b"x" * 20, b"", b"data:", b"", b"data: last"])
    for seed in range(50):
        reader = ServerEvents(20)
        found = [event for chunk in [*cut(whole, seed), b""] for event in reader.feed(chunk)]
        assert found == ["a\u2028\u0085\nb".encode(), too_large(20), b"x" * 20, b"last"]


@pytest.mark.parametrize(
    ("reader", "chunk"),
    [(ServerEvents, b"data: " * 9000), (ServerEvents, b"data: x" * 9000 + b"\n"), (JsonLines, b"x" * 60_000)],
    ids=range(3),
)
def test_an_endless_message_takes_bounded_memory(reader, chunk):
    reader = reader(1000)
    tracemalloc.start()
    found = [event for _ in range(300) for event in reader.feed(chunk)] + reader.feed(b"")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [too_large(1000)]
    assert peak < 3_000_000


def test_whatever_depth_is_accepted_can_be_encoded_further_down():
    assert isinstance(parse(b"[" * 300 + b"]" * 300), list)
    for depth in range(300, 12_000, 97):
        value = parse(b"[" * depth + b"]" * depth)
        for _ in range(100):
            value = [value]
        assert msgspec.json.encode(value)
