"""The a2ui-gateway command."""

from importlib import import_module

import click

_HOMES = {
    "demo": "serving",
    "serve": "serving",
    "render": "files",
    "check": "files",
    "catalog": "catalog",
    "preview": "files",
    "demo-agent": "serving",
}


class _Commands(click.Group):
    """Imports only the command that is run, so that each starts as quickly as it can."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        module = import_module(f"{__name__}.{_HOMES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command


@click.group(cls=_Commands, context_settings={"max_content_width": 110})
@click.version_option(package_name="a2ui-gateway")
def main() -> None:
    """Show an AI agent's A2UI in a plain browser."""
