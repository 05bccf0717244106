import random
from html import unescape
from html.parser import HTMLParser

import pytest
from markupsafe import escape

from a2ui_gateway.rendering.markdown import block, inline

LINK = '<a href="https://example.org/?a=1&amp;b=2" target="_blank" rel="noopener noreferrer">go</a>'


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**a** _b_ `c` ~~d~~", "<strong>a</strong> <em>b</em> <code>c</code> <del>d</del>"),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("[go](https://example.org/?a=1&b=2)", LINK),
        ("[a](javascript:x) [b](/here) <ftp://c>", "a b ftp://c"),
        ("![a *cat*](https://example.org/c.png)", "a cat"),
    ],
)
def test_inline_marks(text, html):
    assert block(text) == inline(text) == html


def test_blocks():
    assert block("## A\n\nb\n\n- c") == "<h2>A</h2>\n<p>b</p>\n<ul>\n<li>c</li>\n</ul>"
    assert block("a\r\n\r\nb") == "<p>a</p>\n<p>b</p>"
    assert block("```hidden\nx\n```") == "<pre><code>x\n</code></pre>"
    assert '<td align="right">1</td>' in block("| a |\n|--:|\n| 1 |")


@pytest.mark.parametrize(
    "text",
    [
        *["", "+", "-", "*", "1.", "2027.", "#1 seller", "-5", "10~20, 30~40", "a_b_c", "2 * 3 * 4"],
        *["[Note]: important", 'Bays ["east",4,null]', '["a*b","c*d","\\""]', 'R&D "quoted" a<b'],
        *["<script>document.title=1</script>", '<hx-partial hx-target="body">x</hx-partial>', "<!-- a -->"],
    ],
)
def test_text_stays_text(text):
    for html in (block(text), inline(text)):
        assert "<" not in html
        assert unescape(html) == text


def test_inline_keeps_block_marks_but_a_headings():
    assert inline("## **Title**") == "<strong>Title</strong>"
    assert inline("1. *a*\n- b\n> c") == "1. <em>a</em> - b &gt; c"
    assert inline("[go](https://example.org)", links=False) == "go"


@pytest.mark.parametrize(
    "text",
    [
        ">" * 5000 + "a",
        "*" * 5000 + "a" + "*" * 5000,
        "**a** " * 20_000,
        "a|" * 2000 + "\n" + "-|" * 2000 + "\nx" * 2000,
    ],
    ids=["quotes", "emphasis", "length", "cells"],
)
def test_pathological_text_is_shown_as_written(text):
    assert block(text) == escape(text)


class Audit(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.open = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        assert dict(attrs).keys() <= {"href", "title", "target", "rel", "align", "start"}
        assert dict(attrs).get("href", "https://").startswith(("https://", "mailto:"))
        assert not (tag == "a" and "a" in self.open)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


def test_any_text_gives_balanced_and_harmless_html():
    rng = random.Random(1)
    bits = [
        *'*_`[]()<>!"\\&#|-~ a\n\t\0',
        "\n\n",
        "](https://a)",
        "](javascript:a)",
        "<https://a>",
        "<img src=a>",
        "```",
    ]
    phrasing = {"a", "em", "strong", "code", "del", "br"}
    blocks = {
        "p",
        "pre",
        "hr",
        "ul",
        "li",
        "blockquote",
        "h1",
        "h2",
        "h3",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    for _ in range(4000):
        text = "".join(rng.choices(bits, k=rng.randrange(14)))
        for html, allowed in ((inline(text), phrasing), (block(text), phrasing | blocks)):
            audit = Audit(html)
            assert audit.tags <= allowed and not audit.open, text
