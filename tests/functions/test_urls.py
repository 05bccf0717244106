import pytest

from a2ui_gateway.surface.urls import link_url, media_url

WEB = ["https://example.org/a b.png?c=d", "HTTP://example.org"]
LINKS = ["mailto:a@example.org", "tel:+81-3"]
MEDIA = ["a.png", "/a/b:c.png", "../a?x=y:z", "data:image/png;base64,AA\nAA", "DATA:audio/mpeg;base64,AA"]
NEITHER = [
    *["", " ", "javascript:x", " JavaScript:x", "java\tscript:x", "\x01javascript:x", "file:///a", "blob:x"],
    *["//example.org", " //example.org", "/\t/example.org", "/\\example.org", "https://a.org\\@example.org"],
    *["https:example.org", "https:///example.org", "httpſ://example.org", "data:text/html,x", "data:,x"],
]


@pytest.mark.parametrize("url", WEB + LINKS + MEDIA + NEITHER)
def test_only_safe_urls_pass(url):
    assert link_url(url) == (url if url in WEB + LINKS else None)
    assert media_url(url) == (url if url in WEB + MEDIA else None)


def test_space_around_a_url_is_dropped():
    assert link_url(" https://example.org\n") == media_url("https://example.org ") == "https://example.org"
