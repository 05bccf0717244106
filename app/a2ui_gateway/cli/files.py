"""The commands that read A2UI from files. Each imports only what it runs, so that it starts quickly."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import json, structs

from a2ui_gateway.cli.options import gather, limits, options
from a2ui_gateway.offline.findings import Finding, printable, unreadable
from a2ui_gateway.settings import Serving, Settings

if TYPE_CHECKING:
    from a2ui_gateway.offline.playback import Playback
    from a2ui_gateway.rendering.kit import Kit

CHECKING = ["catalog_dirs", "template_dirs", "locale", "limits"]
DRAWING = [*CHECKING, "stylesheets", "agent_themes"]


@click.command()
@click.argument("file")
@click.option("--strict", is_flag=True, help="Exit with status 1 on any problem.")
@options(Settings, only=DRAWING)
def render(file: str, strict: bool, **values: Any) -> None:
    """Write FILE's A2UI as one standalone HTML page. - is standard input.

    Problems go to standard error. The exit status is 1 if errors left nothing to show.
    """
    from a2ui_gateway.offline.page import page

    kit, locale = _setting(values)
    with _plainly(f"{_name(file)}: "):
        playback = _play(file, kit, locale)
    with _plainly():
        html = page(playback, values["stylesheets"])
    for finding in playback.findings:
        _print(finding.describe(_name(file)), err=True)
    _print(html)
    if (strict and playback.findings) or (playback.has_errors and not playback.shows):
        sys.exit(1)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print the problems as a JSON array.")
@click.option("--strict", is_flag=True, help="Exit with status 1 on any warning.")
@options(Settings, only=CHECKING)
def check(files: tuple[str, ...], as_json: bool, strict: bool, **values: Any) -> None:
    """List what is wrong with the A2UI in each FILE. - is standard input.

    The exit status is 1 if there is an error, or a surface that can never be shown.
    """
    kit, locale = _setting(values)
    found: list[tuple[str, Finding]] = []
    failed = False
    for file in files:
        try:
            playback = _play(file, kit, locale)
            findings, whole = playback.findings, playback.is_whole
        except ValueError as error:
            findings, whole = [unreadable(str(error))], False
        found += [(_name(file), each) for each in findings]
        failed |= not whole
    if as_json:
        click.echo(json.format(json.encode([{"file": name, **structs.asdict(each)} for name, each in found])))
    else:
        for name, finding in found:
            _print(finding.describe(name))
        _print(f"{_summary([each for _, each in found])} in {_count(len(files), 'file')}.")
    if failed or (strict and found):
        sys.exit(1)


@click.command()
@click.argument("file")
@options(Settings, Serving, only=["port", *DRAWING])
def preview(file: str, port: int, **values: Any) -> None:
    """Play FILE in a live page that shows what clicks would send and reloads on save. - is standard input."""
    import logging

    import uvicorn

    from a2ui_gateway.cli.server import listen
    from a2ui_gateway.offline.page import known_locale
    from a2ui_gateway.web.inspector.preview import Preview

    def tell(findings: list[Finding]) -> None:
        for finding in findings:
            _print(finding.describe(_name(file)), err=True)
        _print(printable(f"{_summary(findings)} in {_name(file)}."), err=True)

    with _plainly(f"{_name(file)}: "):
        first = _content(file)
    follows = file != "-" and Path(file).is_file()  # a pipe can be read only once
    fixed = {"agent_url": ["file"], "store": "sqlite:///:memory:", "inspect": True, "report_errors": False}
    logging.getLogger("a2ui_gateway.conversation.reports").disabled = True  # `tell` says it, with lines
    with _plainly():
        known_locale(values["locale"])
        settings = gather(Settings, values | fixed)
        app = Preview(
            Path(_name(file)).name, lambda: _content(file) if follows else first, tell, settings
        ).app()
        listener = listen("127.0.0.1", port)
    _print(f"Open http://127.0.0.1:{listener.getsockname()[1]}/", err=True)
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _name(file: str) -> str:
    return "<stdin>" if file == "-" else click.format_filename(file)


def _print(text: str, err: bool = False) -> None:
    """As UTF-8, whatever the locale."""
    click.echo(text.encode(errors="replace"), err=err)


def _setting(values: dict[str, Any]) -> tuple[Kit, str]:
    gc.set_threshold(200_000, 20, 100)  # what is imported and read lives until the end
    from a2ui_gateway.offline.page import known_locale, standalone_kit

    with _plainly():
        folders = values["catalog_dirs"], values["template_dirs"]
        kit = standalone_kit(*folders, None, limits(values), values.get("agent_themes", True))
        return kit, known_locale(values["locale"])


def _content(file: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise ValueError(error.strerror) from None


def _play(file: str, kit: Kit, locale: str) -> Playback:
    from a2ui_gateway.offline.playback import Playback
    from a2ui_gateway.protocol.reader import read_file

    return Playback(read_file(_content(file)), kit, locale)


@contextmanager
def _plainly(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise click.ClickException(printable(f"{prefix}{error}")) from None


def _summary(findings: list[Finding]) -> str:
    errors = sum(each.severity == "error" for each in findings)
    counts = f"{_count(errors, 'error')} and {_count(len(findings) - errors, 'warning')}"
    return counts if findings else "No problems"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
