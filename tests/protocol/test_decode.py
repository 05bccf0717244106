import copy
import json
import random

import msgspec
import pytest

from a2ui_gateway.protocol.changes import (
    BASIC_CATALOG,
    CallFunction,
    CloseSurface,
    DeleteData,
    FunctionResult,
    OpenSurface,
    SetComponents,
    SetData,
    ShowRoot,
)
from a2ui_gateway.protocol.decode import decode
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import AgentError

LIMITS = Limits()
V0_9_CATALOG = "https://a2ui.org/specification/v0_9/basic_catalog.json"


def message(kind, version="v0.9", **body):
    return {**({"version": version} if version else {}), kind: {"surfaceId": "s", **body}}


def update(*components, version="v0.9"):
    return message("updateComponents", version, components=list(components))


def old(type_, **props):
    return message("surfaceUpdate", None, components=[{"id": "c", "component": {type_: props}}])


def new(type_, version="v0.9", **props):
    return update({"id": "c", "component": type_, **props}, version=version)


def components(wire):
    return next(each for each in decode(wire, LIMITS) if isinstance(each, SetComponents)).components


def props(wire):
    return components(wire)[0].props


def nested(levels, wrap):
    value = 1
    for _ in range(levels):
        value = wrap(value)
    return value


def form(version, path="path", call="call", mixin=""):
    check = {"condition": {call: "required", "args": {"value": {path: "/a"}}}, "message": "Needed"}
    return update(
        {"id": "list", "component": "List", "children": {"componentId": "go", "path": "/rows"}},
        {
            "id": "go",
            "component": "Button",
            "action": {"event": {"name": "go", "context": {"path": {path: "id"}}}},
            mixin + "checks": [check],
            mixin + "accessibility": {"label": {path: "name"}},
        },
        version=version,
    )


FORMS = [
    form("v0.9"),
    form("v0.9.1"),
    form("v1.0"),
    form("v1.0", "@path", "@call"),
    form("1.0", "@path", "@call"),
    form("1.0", "@path", "@call", "@"),
    form(None),
    form(None, "@path", "@call"),
]


@pytest.mark.parametrize("wire", FORMS)
def test_every_dialect_gives_the_same_properties(wire):
    rows, button = components(wire)
    assert rows.props == {"children": {"componentId": "go", "path": "/rows"}}
    assert button.props == {
        "action": {"event": {"name": "go", "context": {"path": {"@path": "id"}}}},
        "checks": [
            {"condition": {"@call": "required", "args": {"value": {"@path": "/a"}}}, "message": "Needed"}
        ],
        "accessibility": {"label": {"@path": "name"}},
    }


HI, NAME = {"literalString": "Hi"}, {"path": "name"}
PAIRS = [
    (old("Text", text=HI, usageHint="h2"), new("Text", text="Hi", variant="h2")),
    (
        old("Image", url=NAME, altText=HI, fit="scale-down", usageHint="avatar"),
        new("Image", url=NAME, description="Hi", fit="scaleDown", variant="avatar"),
    ),
    (
        old("Row", children={"explicitList": ["a"]}, distribution="end", alignment="center"),
        new("Row", children=["a"], justify="end", align="center"),
    ),
    (old("Tabs", tabItems=[{"title": HI, "child": "a"}]), new("Tabs", tabs=[{"title": "Hi", "child": "a"}])),
    (old("Modal", entryPointChild="a", contentChild="b"), new("Modal", trigger="a", content="b")),
    (
        old("Button", primary=True, action={"name": "go", "context": [{"key": "path", "value": NAME}]}),
        new("Button", variant="primary", action={"event": {"name": "go", "context": {"path": NAME}}}),
    ),
    (
        old("Button", primary=False, action={"name": "go", "context": []}),
        new("Button", action={"name": "go"}),
    ),
    (
        old("TextField", text=NAME, textFieldType="date", validationRegexp="a"),
        new("TextField", value=NAME, variant="date", validationRegexp="a"),
    ),
    (
        old("MultipleChoice", selections={"literalArray": []}, maxAllowedSelections=1.0, variant="chips"),
        new(
            "ChoicePicker", value=[], maxAllowedSelections=1, displayStyle="chips", variant="singleSelection"
        ),
    ),
    (old("MultipleChoice", selections=NAME), new("ChoicePicker", value=NAME, variant="multipleSelection")),
    (old("Slider", value={"literalNumber": 0}, minValue=0, maxValue=9), new("Slider", value=0, min=0, max=9)),
    (old("CheckBox", value={"literalBoolean": False}), new("CheckBox", value=False)),
    (
        old("Chart", axes=[{"title": HI, "@type": "x"}], onPick={"name": "pick"}, owner={"name": "Ann"}),
        new(
            "Chart",
            axes=[{"title": "Hi", "@type": "x"}],
            onPick={"event": {"name": "pick"}},
            owner={"name": "Ann"},
        ),
    ),
]


@pytest.mark.parametrize(("v0_8", "v0_9"), PAIRS)
def test_v0_8_becomes_the_newest_vocabulary(v0_8, v0_9):
    assert components(v0_8) == components(v0_9)
    assert components(v0_8)[0].type


@pytest.mark.parametrize(
    ("written", "binding"),
    [
        ("/name", {"@path": "name", "@orRoot": True}),
        ("/items", {"@path": "items", "@orRoot": True}),
        ("./name", {"@path": "name"}),
        (".", {"@path": ""}),
        ("a.b[0].c", {"@path": "a/b/0/c"}),
        ("a~b", {"@path": "a~0b"}),
    ],
)
def test_v0_8_paths(written, binding):
    assert props(old("Text", text={"path": written})) == {"text": binding}


def test_v0_8_template_repeats_over_maps():
    wire = old("List", children={"template": {"componentId": "row", "dataBinding": "/a.b"}})
    assert props(wire)["children"] == {"componentId": "row", "path": "a/b", "@orRoot": True, "@maps": True}


def test_v0_8_literal_seeds_its_path():
    opened, _, seed = decode(old("Slider", value={"path": "/a/b", "literalNumber": 0}), LIMITS)
    assert opened.if_missing
    assert seed == SetData("s", ("a", "b"), 0, through_scalars=True, seed_of="c")


def test_v0_8_malformed_component_seeds_nothing():
    wire = old("Text", text={"path": "/a", "literalString": "x"}, other={"path": 3})
    assert len(decode(wire, LIMITS)) == 2


@pytest.mark.parametrize(
    ("contents", "value"),
    [
        ([], {}),
        ([{"key": ".", "valueNumber": 0}], 0),
        (
            [{"key": "a", "valueMap": [{"key": "b", "valueMap": [{"key": "c", "valueBoolean": False}]}]}],
            {"a": {"b": {"c": False}}},
        ),
        (
            [{"key": "a[0].b", "valueString": "x"}, {"key": "a[1]", "valueNumber": 2}],
            {"a": {"0": {"b": "x"}, "1": 2}},
        ),
        ([{"key": "a", "valueString": " [1, 2]"}], {"a": [1, 2]}),
        (
            [{"key": "a", "valueString": "[link]"}, {"key": "b", "valueString": "12"}],
            {"a": "[link]", "b": "12"},
        ),
        (
            [{"key": "a", "valueString": None, "valueNumber": 1}, {"key": "a.b", "valueNumber": 2}],
            {"a": {"b": 2}},
        ),
    ],
)
def test_v0_8_contents(contents, value):
    wire = message("dataModelUpdate", None, path="x.y", contents=contents)
    assert decode(wire, LIMITS)[1] == SetData("s", ("x", "y"), value, through_scalars=True)


def test_opening_and_closing():
    begin = message("beginRendering", None, root="top", styles={"font": "Serif", "primaryColor": 3})
    assert decode(begin, LIMITS) == [
        OpenSurface("s", "v0.8", BASIC_CATALOG, {"font": "Serif"}),
        ShowRoot("s", "top"),
    ]
    create = message("createSurface", "v0.9.1", catalogId=V0_9_CATALOG, sendDataModel=True)
    assert decode(create, LIMITS) == [
        OpenSurface("s", "v0.9.1", BASIC_CATALOG, {}, True),
        ShowRoot("s", "root"),
    ]
    assert decode(message("deleteSurface", None), LIMITS) == [CloseSurface("s")]


def test_v1_0_surface_arrives_whole():
    text = {"id": "root", "component": "Text", "@catalogId": "other", "@metadata": {"extensions": {}}}
    wire = message("createSurface", "1.0", components=[text], dataModel={"@a": 1})
    opened, _, defined, data = decode(wire, LIMITS, number=7)
    assert opened == OpenSurface("s", "1.0", None, asks_agent=True)
    assert [(each.catalog, each.props, each.message) for each in defined.components] == [("other", {}, 7)]
    assert data == SetData("s", (), {"@a": 1})


def test_null_deletes_only_in_v1_0():
    def change(version, dialects, **body):
        return decode(message("updateDataModel", version, path="/a", **body), LIMITS, dialects=dialects)[0]

    assert change("v0.9", {}, value=None) == change(None, {}, value=None) == SetData("s", ("a",), None)
    assert change("v0.9", {}) == change("1.0", {}, value=None) == DeleteData("s", ("a",))
    assert change(None, {"s": "v1.0"}, value=None) == DeleteData("s", ("a",))


def test_data_never_reads_as_a_binding():
    file = {"path": "/var/log"}
    assert props(new("X", "1.0", a=file, b={"@@type": 1})) == {"a": file, "b": {"@@type": 1}}
    assert props(new("X", "v1.0", a=file, b={"@path": "/b"}))["a"] == file
    assert props(new("X", "v1.0", a=file, b="@@ -1 +1 @@"))["a"] == {"@path": "/var/log"}
    assert props(new("X", a={"@path": "/a"}, b={**file, "size": 1})) == {
        "a": {"@@path": "/a"},
        "b": {**file, "size": 1},
    }
    assert props(new("X", "1.0", a={"@path": "a", "@orRoot": True})) == {"a": {"@path": "a"}}


def test_forms_from_the_prose_of_the_specification():
    button, label = components(new("Button", text="Go", checks=[{"call": "email", "message": "No"}]))
    assert button.props == {
        "child": label.id,
        "checks": [{"condition": {"@call": "email", "args": {}}, "message": "No"}],
    }
    assert (label.type, label.props) == ("Text", {"text": "Go"})


def test_function_calls_and_answers():
    call = {"@call": "f", "args": {"a": {"@path": "/a"}}, "catalogId": "c"}
    wire = {"version": "1.0", "callRendererFunction": {"functionCallId": "1", "callFunction": call}}
    assert decode(wire, LIMITS) == [CallFunction(None, "1.0", "1", call)]
    for body, result in [
        ({"value": [1]}, ([1], None)),
        ({"error": {"code": "X", "message": "No"}}, (None, "No")),
    ]:
        wire = {"version": "1.0", "agentFunctionResponse": {"functionCallId": "1", **body}}
        assert decode(wire, LIMITS) == [FunctionResult("1", *result)]


@pytest.mark.parametrize(
    ("wire", "pointer", "cause"),
    [
        (update({"id": "c"}), "/component", "missing"),
        (new("Text", text={"path": 3}), "/text/path", "must be a string"),
        (new("Text", text={"path": "/a~"}), "/text/path", "escape"),
        (new("X", "1.0", a=[0, {"@if": 1}]), "/a/1/@if", "reserved"),
        (new("X", "v1.0", a={"@": 1}), "/a/@", "reserved"),
        (new("X", "1.0", **{"checks": [], "@checks": []}), "/@checks", "both"),
        (new("X", checks=[{"message": "No"}]), "/checks/0", "condition"),
        (new("Button", action="go"), "/action", "event"),
        (old("Button", action={}), "/component/Button/action", "name"),
        (old("List", children={"template": {}}), "/component/List/children/template/dataBinding", "missing"),
    ],
)
def test_a_malformed_component_costs_only_its_place(wire, pointer, cause):
    (component,) = components(wire)
    assert (component.id, component.type, component.props["pointer"]) == ("c", "", pointer)
    assert cause in component.props["cause"]


@pytest.mark.parametrize(
    ("wire", "pointer", "cause"),
    [
        ([], "/", "must be an object"),
        ({"version": "v0.9"}, "/", "empty"),
        (message("updateComponent"), "/", "did you mean updateComponents?"),
        (message("createSurface", "v2"), "/", "unknown version v2"),
        (message("createSurface") | message("deleteSurface"), "/", "a message of its own"),
        ({"deleteSurface": {}}, "/surfaceId", "missing"),
        (message("updateComponents", components="no"), "/components", "must be a list"),
        (update({"id": "a", "component": "Text"}, {"component": "Text"}), "/components/1/id", "needs an id"),
        (update(*[{"id": "a"}] * 11), "/components", "max-components"),
        (message("updateDataModel", path="/__proto__", value=1), "/path", "__proto__"),
        (message("updateDataModel", contents={"a": 1}), "/value", "not contents"),
        (message("updateDataModel", value={"a": [float("nan")]}), "/value", "not a JSON number"),
        (message("updateDataModel", value={1: 2}), "/", "not valid JSON"),
        (message("updateDataModel", value="\ud800"), "/", "not valid JSON"),
        (message("updateDataModel", value="x" * 200_000), "/", "max-message-size"),
        (message("updateDataModel", value=nested(65, lambda v: [v])), "/value", "max-depth"),
        (message("updateDataModel", value=nested(50_000, lambda v: [v])), "/", "max-depth"),
        (message("updateDataModel", path="/a" * 65, value=1), "/value", "max-depth"),
        (
            message("dataModelUpdate", None, contents=[{"key": "a." * 65, "valueNumber": 1}]),
            "/contents",
            "depth",
        ),
        (message("dataModelUpdate", None, contents=[{"valueNumber": 1}]), "/contents/0/key", "missing"),
        (new("X", a=nested(65, lambda v: [v])), "/components/0/a" + "/0" * 64, "max-depth"),
        (
            new("X", a=nested(33, lambda v: {"call": "not", "args": {"v": v}})),
            "/components/0/a" + "/args/v" * 32,
            "max-expression-depth",
        ),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_a_refusal_says_where_and_why(wire, pointer, cause):
    with pytest.raises(AgentError) as raised:
        decode(wire, Limits(components=10, message_size=150_000))
    assert raised.value.problem.pointer == pointer
    assert cause in raised.value.problem.cause


def test_what_is_at_a_limit_is_legal():
    assert decode(message("updateDataModel", value=nested(64, lambda v: [v])), LIMITS)
    assert components(new("X", a=nested(32, lambda v: {"call": "not", "args": {"v": v}})))[0].type == "X"


SEEDS = [
    *FORMS,
    *(wire for pair in PAIRS for wire in pair),
    message(
        "dataModelUpdate", None, contents=[{"key": "a", "valueMap": [{"key": "b", "valueString": "{}"}]}]
    ),
    message("beginRendering", None, root="a", styles={}),
    message("createSurface", "1.0", catalogId="c", components=[], dataModel={}),
    message("updateDataModel", path="/a", value={"b": 1}),
    message("callRendererFunction", "1.0", functionCallId="1", callFunction={"@call": "f", "args": {}}),
    message("agentFunctionResponse", "1.0", functionCallId="1", error={"message": "No"}),
]
WORDS = sorted({*json.dumps(SEEDS).split('"')[1::2], "", "@", ".", "~", "template", "functionCall", "weight"})


def arbitrary(rng, depth=0):
    match rng.randrange(4 if depth < 3 else 2):
        case 0:
            return rng.choice([None, True, 0, -1.5, 10**400, float("inf"), "\udc00"])
        case 1:
            return rng.choice(WORDS)
        case 2:
            return [arbitrary(rng, depth + 1) for _ in range(rng.randrange(3))]
    return {rng.choice(WORDS): arbitrary(rng, depth + 1) for _ in range(rng.randrange(3))}


def mutated(rng, value):
    if rng.random() < 0.04:
        return arbitrary(rng)
    if isinstance(value, list):
        return [mutated(rng, each) for each in value]
    if isinstance(value, dict):
        return {rng.choice(WORDS) if rng.random() < 0.04 else k: mutated(rng, v) for k, v in value.items()}
    return value


def test_arbitrary_json_never_raises_past_the_decoder_and_is_left_unchanged():
    rng = random.Random(1)
    refused = 0
    for _ in range(10_000):
        wire = mutated(rng, rng.choice(SEEDS))
        before = copy.deepcopy(wire)
        try:
            outcome = decode(wire, LIMITS)
        except AgentError as error:
            outcome = error.problem
            refused += 1
        assert msgspec.json.encode(outcome)
        assert wire == before
    assert 2_000 < refused < 8_000
