from a2ui_gateway.protocol import carriage, replies
from a2ui_gateway.protocol.changes import BASIC_CATALOG
from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.protocol.versions import dialect_of


def action(dialect):
    return replies.action(
        dialect, name="go", surface="s", component="c", timestamp="t", context={}, user_message="Go"
    )


def test_an_action_keeps_the_spelling_of_its_surface():
    dialects = ["v0.8", "v0.9", "v0.9.1", "v1.0", "1.0"]
    assert [dialect_of(action(each)) for each in dialects] == dialects
    assert [carriage.mime_type(action(each)) for each in dialects] == [
        *["application/json+a2ui"] * 2,
        *["application/a2ui+json"] * 3,
    ]
    assert action("1.0")["action"]["userMessage"] == "Go"
    assert "userMessage" not in action("v0.9")["action"]


def test_an_error_carries_its_pointer():
    body = {"code": "VALIDATION_FAILED", "surfaceId": "s", "path": "/a", "message": "No"}
    assert replies.error("v0.8", Problem("s", "/a", "No")) == {"error": body}
    assert replies.error("1.0", Problem("s", "/a", "No")) == {"version": "1.0", "error": body}


def test_arguments_stay_data():
    call = replies.call_agent("1.0", "s", "1", "f", {"a": {"@path": "/x"}, "b": None}, None)
    assert call["callAgentFunction"]["callFunction"] == {"@call": "f", "args": {"a": {"@@path": "/x"}}}


def test_data_models_go_under_their_versions_key():
    assert replies.data_models([("a", "v0.8", {})]) == {}
    assert replies.data_models([("a", "v0.9", {"x": 1}), ("b", "v1.0", {}), ("c", "v0.9", {})]) == {
        "a2uiClientDataModel": {"version": "v0.9", "surfaces": {"a": {"x": 1}, "c": {}}},
        "a2uiRendererDataModel": {"version": "v1.0", "surfaces": {"b": {}}},
    }


def test_capabilities_are_said_in_every_place():
    tree = {"properties": {"component": {"const": "Tree"}, "node": {"$ref": "#/$defs/Node"}}}
    catalog = {
        "catalogId": "own",
        "components": {"Tree": tree},
        "$defs": {"Node": {"items": {"$ref": "#/$defs/Node"}}},
    }
    metadata = carriage.capabilities([BASIC_CATALOG, "own"], [catalog])
    client = metadata["a2uiClientCapabilities"]
    keys = ["v0.8", "v0.9", "v1.0", "1.0"]
    assert {each["supportedCatalogIds"][0] for each in [client, *map(client.get, keys)]} == {"own"}
    assert [key for key in keys if "inlineCatalogs" in client[key]] == ["v0.9"]
    assert "$defs" not in str(client)
    assert metadata["a2uiRendererCapabilities"]["1.0"]["supportedCatalogIds"][1] == BASIC_CATALOG


def test_a2ui_is_known_by_its_key():
    assert carriage.is_a2ui({"surfaceUpdate": {}})
    assert not any(map(carriage.is_a2ui, [action("v0.9"), {"version": "v0.9"}, ["createSurface"], None]))
