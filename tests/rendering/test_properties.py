"""Seeded runs of arbitrary changes, right and wrong."""

import json
from random import Random

import pytest
from msgspec.json import encode

from a2ui_gateway.rendering.controls import Field
from playing import Play
from streams import bind, call, components, create, data, form, message, node

SEEDS = 60
IDS = ["root", *"abcdefg"]
PATHS = ["/", "/x", "/y", "/list", "/list/0", "/list/1/x", "/list/2", "/list/0/list", "/map/k", "/list/5/y"]
WORDS = ["", "one", "**two**", "- a\n- b", "<b>&", "日本語", "# Title\n\nText", "a\n\nb\n\n> c\n\nd"]


def value(chance, depth=2):
    kind = chance.randrange(6 if depth else 3)
    if kind < 3:
        return chance.choice([*WORDS, 0, 1, 2.5, True, False, None])
    if kind == 3:
        return [value(chance, depth - 1) for _ in range(chance.randrange(4))]
    keys = chance.sample(["x", "y", "list", "id", "map", "k"], chance.randrange(5))
    return {key: value(chance, depth - 1) for key in keys}


def component(chance):
    pick = chance.choice
    bound = bind(pick([*PATHS[1:], "x", "y", "", "list"]))
    text = pick([bound, bound, pick(WORDS), call("formatString", value="${x} and ${/y}")])
    children = pick(
        [
            chance.choices(IDS[1:], k=chance.randrange(5)),
            chance.sample(IDS, 3),
            {"componentId": pick(IDS), "path": pick(["/list", "list", "/map"])},
        ]
    )
    checks = [{"condition": call("required", value=bound), "message": "Needed"}]
    action = {"event": {"name": "go", "context": {"it": bound}}}
    kind, props = pick(
        [
            *[(pick(["Row", "Column", "List"]), {"children": children})] * 6,
            *[("Text", {"text": text, "variant": pick(["body", "body", "h2", "caption"])})] * 3,
            ("Card", {"child": pick(IDS)}),
            ("Button", {"child": pick(IDS), "action": action, "checks": checks}),
            ("TextField", {"label": text, "value": bound, "checks": checks}),
            ("TextField", {"label": "Secret", "value": bound, "variant": "obscured"}),
            ("CheckBox", {"label": text, "value": bound}),
            ("Image", {"url": bound}),
            ("Tabs", {"tabs": [{"title": text, "child": pick(IDS)} for _ in range(2)]}),
            ("Modal", {"trigger": pick(IDS), "content": pick(IDS)}),
            ("Table", {"rows": bind("/list"), "columns": [{"field": "x"}, {"field": "y"}], "pageSize": 2}),
            ("Chart", {"data": bind("/list"), "series": [{"field": "x"}], "type": pick(["bar", "pie"])}),
            ("Nonsense", {}),
        ]
    )
    return node(pick(IDS), kind, **props)


def change(chance):
    name, roll = chance.choice(["main"] * 5 + ["other"]), chance.random()
    if roll < 0.4:
        return components(*(component(chance) for _ in range(chance.randint(1, 4))), surface=name)
    if roll < 0.6:
        return data("/list", [value(chance) for _ in range(chance.randrange(5))], name)
    if roll < 0.85:
        return data(chance.choice(PATHS), value(chance), name)
    if roll < 0.89:
        return message("updateDataModel", name, path=chance.choice(PATHS))
    if roll < 0.93:
        return chance.choice(WORDS) + chance.choice(["", " ", "\n\n"])
    return create(name) if roll < 0.99 else message("deleteSurface", name)


def mutated(chance, found):
    """The same JSON with one place made wrong."""
    if not isinstance(found, dict | list) or not found or chance.random() < 0.12:
        odd = [
            {"path": 1},
            {"call": "regex"},
            {"@path": "/x"},
            {"componentId": []},
            1e308,
            -1,
            "/x/~2",
            10**30,
        ]
        return chance.choice([value(chance), value(chance), *odd])
    key = chance.choice(list(found) if isinstance(found, dict) else range(len(found)))
    copy = found.copy()
    if chance.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutated(chance, found[key])
    return copy


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_patched_page_equals_a_fresh_render(seed):
    chance = Random(seed)
    play = Play(create(), **({"page_instances": 3} if seed % 4 == 0 else {}))
    for _ in range(60):
        fields = [each for each in play.view.trees.values() for each in each.controls.values()]
        fields = sorted(each.name for each in fields if isinstance(each, Field))
        if fields and chance.random() < 0.2:
            play.edit(chance.choice(fields), chance.choice(["", "1", "typed"]))
        else:
            play.send(*(change(chance) for _ in range(chance.randint(1, 3))))
        assert play.page.outline() == play.fresh().outline()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_new_problem_comes_without_doubt(seed):
    chance = Random(seed)
    play = Play(create(), components(*(component(chance) for _ in range(20))), data("/", value(chance, 3)))
    for _ in range(60):
        known = set(play.problems())
        play.send(data(chance.choice(PATHS), value(chance)))
        assert play.in_doubt() or set(play.problems()) <= known
        play.state.turns["turn"].problems.clear()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_json_is_applied_whole_or_refused_with_nothing_changed(seed, caplog):
    chance = Random(seed)
    play = Play(*form(), data_size=400, components=12)
    problems = play.state.turns["turn"].problems
    inline = {"surfaceId": "main", "components": [component(chance)], "dataModel": value(chance)}
    old = {"id": "a", "component": {"TextField": {"text": {"path": "/x", "literalString": "seed"}}}}
    others = [
        {"version": "1.0", "createSurface": inline},
        {"surfaceUpdate": {"surfaceId": "main", "components": [old]}},
        {"dataModelUpdate": {"surfaceId": "main", "contents": [{"key": "x", "valueMap": [{"key": "y"}]}]}},
        {"beginRendering": {"surfaceId": "main", "root": "a", "styles": {"primaryColor": "#123456"}}},
    ]
    refused = 0
    for _ in range(60):
        sent = mutated(chance, chance.choice([change(chance), chance.choice(others)]))
        before = json.loads(encode(play.state.surfaces))
        patch = play.send([sent] if isinstance(sent, str) else sent)
        if problems:
            refused += 1
            assert (patch, json.loads(encode(play.state.surfaces))) == ("", before)
            problems.clear()
        assert all(problem.cause for problem in play.problems())
    assert refused
    assert not caplog.records
