"""The protocol layer against the official schemas, examples and recorded exchanges."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from a2ui_gateway.protocol import carriage, replies
from a2ui_gateway.protocol.changes import SetComponents
from a2ui_gateway.protocol.decode import decode
from a2ui_gateway.protocol.limits import Limits
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.protocol.reader import read_file, unwrap

SHARED = Path(__file__).parents[2] / "shared"
SPEC = SHARED / "spec"


def load(path):
    return json.loads(path.read_bytes())


def name(path):
    return str(path.relative_to(SHARED))


PAYLOADS = sorted(
    path for pattern in ("v*/examples/**/*.json", "samples/**/*.json") for path in SPEC.glob(pattern)
)
EXAMPLES = [path for path in PAYLOADS if any(map(carriage.is_a2ui, unwrap(load(path))))]
CATALOGS = [path for path in SPEC.rglob("*catalog*.json") if {"catalogId", "components"} <= load(path).keys()]
RECORDINGS = sorted(path for path in SHARED.glob("wire/*.json") if not path.name.startswith("agui"))


def validate(value, folder, schema, version=None):
    """`version` stands in for the schema's, for the dialects that differ from it only in that."""

    def resource(uri):
        file = uri.rpartition("/")[2]
        path = SPEC / folder / ("catalogs/basic" if file == "catalog.json" else "schemas") / file
        # Python's re has no \p, and nothing that the gateway sends has extension keys.
        text = path.read_text("utf-8").replace(r"\\p{XID_Start}", "a-z").replace(r"\\p{XID_Continue}", "a-z")
        return DRAFT202012.create_resource(json.loads(text))

    contents = resource(schema).contents
    if version:
        contents["properties"]["version"] = {"const": version}
    Draft202012Validator(contents, registry=Registry(retrieve=resource)).validate(value)


def test_the_material_is_there():
    assert len(EXAMPLES) > 150 and len(CATALOGS) > 8 and len(RECORDINGS) > 100


@pytest.mark.parametrize("path", EXAMPLES, ids=name)
def test_every_example_is_read_and_decoded(path):
    messages = [each.message for each in read_file(path.read_bytes())]
    assert messages == unwrap(load(path))
    for message in messages:
        for change in decode(message, Limits()):
            for component in change.components if isinstance(change, SetComponents) else ():
                assert component.type, component.props
                text = json.dumps(component.props)
                assert not any(old in text for old in ('"literal', '"explicitList"', '{"path"', '"call":'))


def messages_in(value):
    if carriage.is_a2ui(value):
        yield json.dumps(value, sort_keys=True)
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from messages_in(each)


@pytest.mark.parametrize("path", RECORDINGS, ids=name)
def test_a_saved_response_gives_all_its_messages(path):
    response = load(path).get("response", {})
    events = "".join(f"data: {json.dumps(each)}\r\n\r\n" for each in response.get("events", []))
    saved = (events or json.dumps(response.get("body"), indent=2)).encode()
    if expected := set(messages_in(response)):
        assert set(messages_in([each.message for each in read_file(saved)])) == expected
    else:
        with pytest.raises(ValueError, match="no A2UI"):
            read_file(saved)


@pytest.mark.parametrize(
    ("dialect", "folder", "schema", "version"),
    [
        ("v0.8", "v0_8", "client_to_server.json", None),
        ("v0.9", "v0_9", "client_to_server.json", None),
        ("v0.9.1", "v0_9", "client_to_server.json", "v0.9.1"),
        ("v1.0", "v1_0/earlier/web_core_0.15.0", "renderer_to_agent.json", "v1.0"),
        ("1.0", "v1_0/earlier/web_core_0.15.0", "renderer_to_agent.json", None),
        ("1.0", "v1_0", "renderer_to_agent.json", None),
    ],
)
def test_every_reply_fits_its_schema(dialect, folder, schema, version):
    fields = {"name": "go", "surface": "s", "component": "c", "timestamp": "2027-01-02T03:04:05Z"}
    sent = [
        replies.action(dialect, **fields, context={"a": None}, user_message="Go"),
        replies.error(dialect, Problem("s", "/components/0", "No")),
        replies.error(dialect, Problem("s", "/components/0", "No", "EXPRESSION_ERROR")),
    ]
    if "1.0" in dialect:
        sent += [
            replies.error(dialect, Problem("s", "/components/0", "No", "UNALLOWED_CHILD")),
            replies.call_agent(dialect, "s", "1", "required", {"value": {"@type": 1}}, "catalog"),
            replies.function_value(dialect, "1", None),
            replies.function_error(dialect, "1", "INVALID_FUNCTION_CALL", "No"),
        ]
    for each in sent:
        validate(each, folder, schema, version)


def test_data_models_fit_their_schemas():
    metadata = replies.data_models([("a", "v0.9", {"x": 1}), ("b", "1.0", {}), ("c", "1.0", [1])])
    validate(metadata["a2uiClientDataModel"], "v0_9", "client_data_model.json")
    validate(metadata["a2uiRendererDataModel"], "v1_0", "renderer_data_model.json")


@pytest.mark.parametrize("path", [each for each in CATALOGS if "0.12.0" not in name(each)], ids=name)
def test_capabilities_fit_their_schemas_with_any_inline_catalog(path):
    metadata = carriage.capabilities(["own"], [load(path)])
    client = metadata["a2uiClientCapabilities"]
    for flat in (client, client["v0.8"]):
        validate(flat, "v0_8", "a2ui_client_capabilities_schema.json")
    validate(client, "v0_9", "client_capabilities.json")
    validate(metadata["a2uiRendererCapabilities"], "v1_0", "renderer_capabilities.json")
    (version,) = (key for key in ("v0.8", "v0.9", "v1.0") if "inlineCatalogs" in client[key])
    assert version[1::2] in name(path).replace(".", "").replace("_", "")
