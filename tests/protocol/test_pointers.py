import pytest

from a2ui_gateway.protocol.pointers import format_pointer, parse_pointer


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("", ()),
        ("/", ()),
        (".", ()),
        ("./name", ("name",)),
        ("a/0", ("a", "0")),
        ("//a//b/", ("a", "b")),
        ("/a~1b/c~0d/~01", ("a/b", "c~d", "~1")),
        ("/a.b/..", ("a.b", "..")),
        ("/" + "x" * 500, ("x" * 500,)),
    ],
)
def test_parses_and_formats(text, path):
    assert parse_pointer(text) == path
    assert parse_pointer(format_pointer(path)) == path


@pytest.mark.parametrize(
    ("text", "cause"),
    [("/a/__proto__", "__proto__"), ("constructor", "constructor"), ("/a~2", "escape"), ("/a~", "escape")],
)
def test_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_pointer(text)
