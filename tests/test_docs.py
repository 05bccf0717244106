"""The manual says what the code does."""

import re
from pathlib import Path

import pytest

from a2ui_gateway.cli.serving import serve
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.styles import stylesheet
from a2ui_gateway.web.operations import COUNTERS

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


def row(option):
    default = option.to_info_dict()["default"]
    shown = "on" if default is True else "off" if default is False else default
    shown = f"{shown:,}".removesuffix(".0") if type(shown) in (int, float) else shown or ""
    keyword = f" (`{option.name}`)" * (option.name != option.opts[0][2:].replace("-", "_"))
    return f"| `{option.opts[0]}`{keyword} | {shown} | {option.help} |"


def test_the_settings_page_lists_every_option_as_it_is():
    rows = [line for line in PAGES["settings.md"].read_text().splitlines() if line.startswith("| `--")]
    assert sorted(rows) == sorted(map(row, serve.params))


def test_every_token_class_and_metric_is_documented_and_real():
    theming, css = PAGES["theming.md"].read_text(), stylesheet(Kit())
    tokens = set(re.findall(r"--a2ui-(?!weight|series-[2-7])[\w-]+", css))
    assert set(re.findall(r"--a2ui-[\w-]+", theming)) == tokens
    templates = "".join(file.read_text() for file in ROOT.glob("templates/**/*.html"))
    assert [name for name in re.findall(r"`(a2ui-[a-z]+)`", theming) if name not in templates] == []
    assert [
        name for name in COUNTERS if f"`a2ui_{name}_total`" not in PAGES["deployment.md"].read_text()
    ] == []


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text()):
        target = PAGES[name].parent / (path or name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
