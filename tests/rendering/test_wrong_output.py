"""What is wrong costs only its own place, and its cause is named."""

import pytest

from playing import Play
from streams import bind, button, call, components, create, data, message, node, surface

FAULT = "This part could not be shown."
SCRIPT = " jAva\tscript:alert(1)"


def framed(*nodes, model=None):
    around = [node("before", "Text", text="Before"), node("after", "Text", text="After")]
    return surface(node("root", "Column", children=["before", "x", "after"]), *around, *nodes, model=model)


def repeat(id, child):
    return node(id, "Column", children={"componentId": child, "path": "/n"})


def nested(depth):
    return call("not", value=nested(depth - 1)) if depth else True


@pytest.mark.parametrize(
    ("nodes", "pointer", "cause"),
    [
        (
            [node("x", "Txt", text="a")],
            "/components/3/component",
            "unknown component Txt; did you mean Text?",
        ),
        ([node("x", "TEXT", text="a")], "/components/3/component", "did you mean Text?"),
        ([node("x", "Text", content="a")], "/components/3/text", "Text needs text (it has content)"),
        ([node("x", "Card", child="x")], "/components/3", "contains itself"),
        ([node("x", "Card", child={"component": "Text"})], "/components/3/child", "named by their ids"),
        ([node("x", "Button", child="after", action={})], "/components/3/action", "an action must be"),
    ],
)
def test_a_wrong_component(nodes, pointer, cause):
    play = Play(*framed(*nodes))
    assert play.text() == f"Before {FAULT} After"
    [problem] = play.problems()
    assert (problem.pointer, problem.warning) == (pointer, False)
    assert cause in problem.cause
    play.send(components(node("x", "Text", text="Mended")))
    assert (play.text(), play.problems()) == ("Before Mended After", [])


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (surface(node("top", "Text", text="a")), "give its top component the id root"),
        (framed(), "unknown child x"),
        (framed(node("x", "Text", text=bind("/nmae")), model={"name": "a"}), "there is no data at /nmae"),
        (framed(node("x", "Text", text="/user/name")), "did you mean a path binding?"),
        (framed(node("x", "Text", text="Hi ${/name}")), "only inside formatString"),
        (framed(node("x", "Text", text="a", variant="h9")), "unknown value h9"),
        (framed(node("x", "Text", text="a", colour="red")), "unknown property colour"),
    ],
)
def test_a_legal_mistake_is_only_a_warning(messages, cause):
    play = Play(*messages)
    [problem] = play.problems()
    assert problem.warning
    assert cause in problem.cause
    assert FAULT not in play.text()


def test_the_message_after_a_refused_one_applies():
    wrong = message("updateComponents", components="none")
    play = Play(*framed(node("x", "Text", text=bind("/step"))), wrong, data("/step", "Last"))
    assert play.text() == "Before Last After"
    assert [(each.message, each.pointer) for each in play.problems()] == [(3, "/components")]


def test_an_unknown_catalog_is_reported_and_its_basic_components_show():
    play = Play(*surface(node("root", "Text", text="Here"), catalogId="elsewhere"))
    assert (play.text(), play.problems()[0].pointer) == ("Here", "/catalogId")


CHAIN = [node(f"x{'+' * n}", "Card", child=f"x{'+' * (n + 1)}") for n in range(20)]
SLOW = [{"condition": call("regex", value="a" * 60 + "!", pattern="^(a|aa)+$")}]
LIMITS = {
    "components": (5, [components(*CHAIN)]),
    "depth": (10, [components(*CHAIN)]),
    "expression_depth": (3, [components(node("x", "Text", text=nested(5)))]),
    "array_index": (10, [data("/n/11", 1)]),
    "instances": (50, [components(repeat("x", "y"), repeat("y", "z"), repeat("z", "after"))]),
    "data_size": (100, [data("/big", "a" * 200)]),
    "html_size": (
        2000,
        [data("/t", "a" * 600), components(repeat("x", "y"), node("y", "Text", text=bind("/t")))],
    ),
    "surfaces": (1, [create("other")]),
    "conversation_size": (1500, [create("other"), data("/big", "a" * 1400, "other")]),
    "message_size": (1000, ["a" * 600, "a" * 600]),
    "regex_seconds": (0.01, [components(node("x", "TextField", label="a", checks=SLOW))]),
    "render_seconds": (
        1e-9,
        [components(repeat("x", "y"), repeat("y", "z"), node("z", "Text", text=bind("")))],
    ),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_each_limit_is_named_and_spares_the_rest(limit):
    most, messages = LIMITS[limit]
    play = Play(*framed(model={"n": [*range(10)]}), **{limit: most})
    play.send(*messages)
    assert f"max-{limit.replace('_', '-')}" in play.causes()
    assert play.text().startswith("Before")
    assert "After" in play.text()


def test_endless_texts_and_files_meet_a_limit():
    play = Play("a" * 500, conversation_size=2000)
    play.send("b" * 600)
    assert (play.text(), "max-conversation-size" in play.causes()) == ("a" * 500, True)


@pytest.mark.parametrize("limit", [{"page_instances": 2}, {"page_html_size": 300}])
def test_a_full_page_leaves_out_its_oldest_surfaces(limit):
    play = Play(*(each for id in "abc" for each in surface(node("root", "Text", text=id), id=id)), **limit)
    assert play.text() == "This earlier answer is left out, because the page is full. b c"
    play.send(message("deleteSurface", "c"))
    assert play.text() == "a b"


def test_ten_thousand_rows_are_legal():
    rows = framed(repeat("x", "y"), node("y", "Text", text=bind("")), model={"n": [*range(10_000)]})
    play = Play(*rows)
    assert (play.problems(), play.text()[-15:]) == ([], "9998 9999 After")


def test_no_unsafe_url_or_markup_reaches_the_page():
    opens = {"functionCall": call("openUrl", url=bind("/url"))}
    nodes = [
        node("link", "Text", text=f"[a]({SCRIPT.strip()}) [b](javascript:x) <img src=x onerror=y>"),
        *(node(kind, kind, url=bind("/url")) for kind in ("Image", "Video", "AudioPlayer")),
        node("svg", "Image", url="data:text/html,<script>"),
        node("icon", "Icon", name={"svgPath": '"><script>'}),
        node("open", "Button", child="after", action=opens),
        node('"><script>', "TextField", label="<script>", value='"><script>'),
    ]
    theme = {"primaryColor": "red;}body{", "font": '"}</style>', "iconUrl": SCRIPT}
    inside = node("x", "Column", children=[each["id"] for each in nodes])
    play = Play(*framed(inside, *nodes, model={"url": SCRIPT}), create(theme=theme))
    found = list(play.page.root.walk())
    assert not [each.attrs for each in found if each.attrs.keys() & {"href", "src", "poster", "onerror"}]
    assert not {each.tag for each in found} & {"script", "style", "link", "img"}


def test_open_url_needs_a_click():
    play = Play(*framed(node("x", "Text", text=call("openUrl", url="https://example.com"))))
    assert "openUrl needs a click" in play.causes()
    assert not play.page.find("a")


def test_what_is_typed_and_not_sent_stays_out_of_media_urls():
    address = call("formatString", value="https://example.com/${/q}.png")
    nodes = [node("q", "TextField", label="Q", value=bind("/q")), node("i", "Image", url=address)]
    inside = node("x", "Column", children=["q", "i", "go"])
    play = Play(*framed(inside, *nodes, *button("go", "Go"), model={"q": "known"}))
    play.edit(play.page.find("input")[0].attrs["name"], "draft")
    assert play.data() == {"q": "draft"}
    for page in (play.page, play.fresh()):
        assert [each.attrs["src"] for each in page.find("img")] == ["https://example.com/known.png"]
