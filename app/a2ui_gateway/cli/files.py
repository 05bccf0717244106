"""The commands that read A2UI from files. They load no server."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from msgspec import json, structs

from a2ui_gateway.cli.options import limits, options
from a2ui_gateway.offline.page import known_locale, page, standalone_kit
from a2ui_gateway.offline.playback import Finding, Playback, printable, unreadable
from a2ui_gateway.protocol.reader import Found, read_file
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.settings import Settings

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
    kit, locale = _setting(values)
    with _plainly(f"{source_name(file)}: "):
        playback = Playback(_messages(file), kit, locale)
    with _plainly():
        html = page(playback, values["stylesheets"])
    for finding in playback.findings:
        click.echo(finding.describe(source_name(file)), err=True)
    click.echo(html.encode())
    if (strict and playback.findings) or (playback.has_errors and not playback.shows):
        sys.exit(1)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print the problems as a JSON array.")
@click.option("--strict", is_flag=True, help="Exit with status 1 on warnings too.")
@options(Settings, only=CHECKING)
def check(files: tuple[str, ...], as_json: bool, strict: bool, **values: Any) -> None:
    """List what is wrong with the A2UI in each FILE. - is standard input.

    The exit status is 1 if there is an error. Warnings alone leave it 0.
    """
    kit, locale = _setting(values)
    found = [(source_name(file), finding) for file in files for finding in _findings(file, kit, locale)]
    errors = sum(finding.severity == "error" for _, finding in found)
    if as_json:
        click.echo(json.format(json.encode([{"file": name, **structs.asdict(each)} for name, each in found])))
    else:
        for name, finding in found:
            click.echo(finding.describe(name).encode(sys.stdout.encoding, "backslashreplace"))
        counts = f"{_count(errors, 'error')} and {_count(len(found) - errors, 'warning')}"
        click.echo(f"{counts if found else 'No problems'} in {_count(len(files), 'file')}.")
    if errors or (strict and found):
        sys.exit(1)


def source_name(file: str) -> str:
    return "<stdin>" if file == "-" else click.format_filename(file)


def _setting(values: dict[str, Any]) -> tuple[Kit, str]:
    with _plainly():
        folders = values["catalog_dirs"], values["template_dirs"]
        kit = standalone_kit(*folders, None, limits(values), values.get("agent_themes", True))
        return kit, known_locale(values["locale"])


def _messages(file: str) -> list[Found]:
    try:
        return read_file(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
    except OSError as error:
        raise ValueError(error.strerror) from None


def _findings(file: str, kit: Kit, locale: str) -> list[Finding]:
    try:
        messages = _messages(file)
    except ValueError as error:
        return [unreadable(str(error))]
    return Playback(messages, kit, locale).findings


@contextmanager
def _plainly(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        raise click.ClickException(printable(f"{prefix}{error}")) from None


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
