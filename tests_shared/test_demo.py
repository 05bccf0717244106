"""The demo agent's messages, against the official v0.9 schemas."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from a2ui_gateway.demo.agent import create_agent
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.publishing import publish
from demo_visitor import components, press_everything
from servers import serving

SPEC = Path(__file__).parents[2] / "shared/spec/v0_9"
CATALOG, COMMON, MESSAGE = (
    json.loads((SPEC / name).read_bytes())
    for name in ("catalogs/basic/catalog.json", "schemas/common_types.json", "schemas/server_to_client.json")
)


@pytest.fixture(scope="module")
def replies():
    with serving(create_agent(pace=0)) as url:
        return press_everything(url)


@pytest.mark.parametrize("extended", [False, True])
def test_every_message_is_valid(replies, extended):
    kit = Kit()
    catalog = publish(kit.loaded[1], kit.basic, "v0.9") if extended else CATALOG
    names = {COMMON["$id"]: COMMON, COMMON["$id"].replace("common_types", "catalog"): catalog}
    registry = Registry().with_resources(
        (name, DRAFT202012.create_resource(it)) for name, it in names.items()
    )
    validator = Draft202012Validator(
        MESSAGE, registry=registry, format_checker=Draft202012Validator.FORMAT_CHECKER
    )
    assert not validator.is_valid(
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [{}]}}
    )
    for name, messages in replies.items():
        for message in messages if extended or name != "report" else ():
            validator.validate(message)


def test_the_tour_shows_the_whole_catalog(replies):
    assert {found["component"] for found in components(replies["tour"])} == set(CATALOG["components"])
