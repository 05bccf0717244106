"""The command that prints a catalog."""

from pathlib import Path

import click
from msgspec import json

from a2ui_gateway.protocol.carriage import catalog_version
from a2ui_gateway.rendering.folders import CatalogError
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.publishing import VERSIONS, publish

SHIPPED = ("basic", "extended")


@click.command()
@click.argument("name", default="extended", metavar="[basic|extended|DIR]")
@click.option(
    "--a2ui",
    "version",
    type=click.Choice(VERSIONS),
    help="The A2UI version to write it in. By default v0.9, or a folder's own.",
)
@click.option("--compact", is_flag=True, help="Leave out the white space, to save tokens.")
def catalog(name: str, version: str | None, compact: bool) -> None:
    """Print a catalog's JSON Schema for an agent's prompt. By default, the extended one.

    It includes the basic components and functions. A folder is checked first.
    """
    folder = Path(name).parent if Path(name).name == "catalog.json" else Path(name)
    if name not in SHIPPED and not folder.is_dir():
        raise click.ClickException(f"{click.format_filename(name)} is not basic, extended or a folder")
    try:
        kit = Kit(catalog_dirs=[] if name in SHIPPED else [folder])
    except CatalogError as error:
        raise click.ClickException(str(error)) from None
    chosen = kit.basic if name == "basic" else kit.loaded[-1]
    schema = publish(chosen, kit.basic, version or _own_version(chosen.schema if name not in SHIPPED else {}))
    click.echo(json.format(json.encode(schema), indent=-1 if compact else 2))


def _own_version(schema: dict[str, object]) -> str:
    """A schema that shows no sign of v0.8 suits any version."""
    version, text = catalog_version(schema), json.encode(schema).decode()
    signs = "styles" in schema or '"literal' in text or '"explicitList"' in text
    return "v0.9" if version == "v0.8" and not signs else version
