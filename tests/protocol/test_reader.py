import json
import random

import pytest

from a2ui_gateway.protocol.reader import Found, read_file, split_text, unwrap

CREATE = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "c"}}
DATA = {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "value": {"a": '日本 } " ``` </a2ui-json>'}}}
BOTH = [CREATE, DATA]
A, B = (json.dumps(each, ensure_ascii=False) for each in BOTH)
PRETTY = json.dumps(BOTH, indent=2)

EMBEDDED = [
    f"{A}\n\n{B}",
    f"[{A}, {B},]",
    PRETTY,
    json.dumps({"messages": BOTH}, indent=1),
    f"```json\n{PRETTY}\n```",
    f"```\n{A}\n```\n```jsonl\n{B}\n```",
    f"<a2ui-json>{A}</a2ui-json>\n<a2ui-json>[{B}]</a2ui-json>",
    f"<a2ui-json>\n```json\n{PRETTY}\n```\n</a2ui-json>",
    f"```\n<a2ui-json>{PRETTY}</a2ui-json>\n```",
    f"---a2ui_JSON---\n```json\n{PRETTY}\n```",
]


def plain(pieces):
    return [(each.error or each.message) if isinstance(each, Found) else each for each in pieces]


def test_unwrap():
    assert unwrap(BOTH) == unwrap({"messages": BOTH}) == unwrap({"value": BOTH}) == BOTH
    assert unwrap(CREATE) == [CREATE]


@pytest.mark.parametrize("a2ui", EMBEDDED)
def test_prose_and_messages_come_in_order(a2ui):
    before = "Look:\n```sh\nls\n```"
    assert plain(split_text(f"{before}\n{a2ui}\nDone [1].")) == [before, *BOTH, "Done [1]."]


@pytest.mark.parametrize("a2ui", EMBEDDED)
def test_a_stream_never_shows_what_it_must_take_back(a2ui):
    text = f"Look:\n{a2ui}\nDone."
    whole = plain(split_text(text))
    for cut in range(len(text) + 1):
        pieces = plain(split_text(text[:cut], final=False))
        if pieces and isinstance(pieces[-1], str):
            assert whole[len(pieces) - 1].startswith(pieces.pop()), text[:cut]
        assert pieces == whole[: len(pieces)], text[:cut]
    assert plain(split_text(text, final=False)) == whole


@pytest.mark.parametrize(
    "text",
    [
        ' Use {"name": "x", "list": [1]} or {braces}. ',
        '```json\n{"version": "1.0", "name": "package"}\n```',
        "```js\nconst a = {'b': 1}\n```",
        'An unclosed {"quote',
        "Wrap it in `<a2ui-json>` tags and send createSurface: first.",
        json.dumps({"example": CREATE}),
        '{"messages": [{"role": "user"}]}',
    ],
)
def test_ordinary_json_and_code_stay_prose(text):
    assert split_text(text) == [text]


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (A[:-1], "ends before its closing brace"),
        (A[:-3], "unterminated string"),
        (A.replace('"c"', '"c",'), "expecting property name|illegal trailing comma"),
        (A.replace('"c"', "NaN"), "malformed"),
        (A.replace('"', "'"), "double quotes"),
        ('{"createSurface": {"a": ' + "[" * 200_000 + "]" * 200_000 + "}}", "too deeply"),
        ("<a2ui-json>Text(hello)</a2ui-json>", "holds no message"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_broken_message_names_its_line_and_spares_the_next(broken, cause):
    prose, error, after = split_text(f"Hi\n\n{broken}\n{B}")
    assert (prose, error.line, after) == ("Hi", 3, Found(DATA, 4))
    assert error.error.startswith("invalid JSON on line 3: ")
    assert any(each in error.error for each in cause.split("|"))


def test_an_answer_that_was_cut_off_keeps_its_whole_messages():
    for opening in ("[", '{"messages": ['):
        prose, first, second = split_text(f"Hi\n```json\n{opening}{A},\n{B[:60]}")
        assert (prose, first.message, second.line, bool(second.error)) == ("Hi", CREATE, 4, True)


def test_a_misspelt_kind_is_passed_on():
    typo = {"version": "v0.9", "createSurfaces": {"surfaceId": "s"}}
    assert plain(split_text(f"Hi {json.dumps(typo)}")) == ["Hi", typo]


def said(*parts, **more):
    return {"role": "agent", "parts": list(parts), **more}


def events(*results):
    return "".join(f": ping\n\nevent: message\ndata: {json.dumps({'result': each})}\n\n" for each in results)


FIRST = said({"kind": "data", "data": CREATE}, messageId="1")
ASKED = {"role": "user", "parts": [{"text": B}, {"data": {"userAction": {}}}]}
SAVED = [
    json.dumps({"message": {"content": [{"data": {"data": each}} for each in BOTH]}}),
    json.dumps({"name": "Example", "messages": BOTH}),
    json.dumps(
        {"jsonrpc": "2.0", "result": {"status": {"message": said({"data": DATA})}, "history": [ASKED, FIRST]}}
    ),
    json.dumps(
        {
            "task": {
                "history": [FIRST],
                "artifacts": [{"parts": [{"data": [DATA]}]}],
                "status": {"message": FIRST},
            }
        }
    ),
    json.dumps({"message": said({"data": {"value": BOTH}}, {"data": {"tool": 1}})}),
    json.dumps(said({"text": f"Hi\n```json\n{PRETTY}\n```"})),
    json.dumps([{"kind": "data", "data": each} for each in BOTH]),
    events(
        {"statusUpdate": {"status": {"message": FIRST}}},
        {"artifactUpdate": {"artifact": said({"data": DATA})}},
    ),
    events(
        *({"artifact": said({"text": each}, artifactId="a")} for each in (PRETTY[:50], PRETTY[50:], PRETTY))
    ),
]


@pytest.mark.parametrize("text", [*EMBEDDED, f"Here it is:\n{PRETTY}", *SAVED])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_reads_the_same_however_it_was_saved(text, encoding):
    assert plain(read_file(f"\n{text}\n\n".replace("\n", "\r\n").encode(encoding))) == BOTH


def test_each_message_of_a_file_knows_its_line():
    assert [each.line for each in read_file(PRETTY.encode())] == [2, 9]
    assert [each.line for each in read_file(json.dumps({"messages": BOTH}, indent=2).encode())] == [3, 10]


def test_a_json_file_hides_none_of_its_faults():
    lines = [A, '{"stray": 1}', '"deleteSurface": 1}', '{"a" 1}', B]
    found = read_file("\n".join(lines).encode())
    assert [(each.line, bool(each.error)) for each in found] == [
        (1, False),
        (2, False),
        (3, True),
        (4, True),
        (5, False),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"Hello", "no A2UI"),
        (b'{"a": 1}', "no A2UI"),
        (b"caf\xe9 ok", "UTF-8"),
    ],
)
def test_a_file_with_nothing_to_read_says_why(data, cause):
    with pytest.raises(ValueError, match=cause):
        read_file(data)


def test_any_text_is_split_without_an_exception():
    rng = random.Random(1)
    bits = [
        A,
        B,
        A[:30],
        *'{}[]",:\\\n`',
        "```",
        "<a2ui-json>",
        "</a2ui-json>",
        "---a2ui_JSON---",
        '{"messages":[',
        "hi",
    ]
    for _ in range(3000):
        text = "".join(rng.choices(bits, k=rng.randrange(12)))
        for piece in split_text(text, final=rng.random() < 0.5):
            assert piece if isinstance(piece, str) else 1 <= piece.line <= text.count("\n") + 1
