"""The a2ui-gateway command."""

import click

from a2ui_gateway.cli.serving import demo, demo_agent, serve


@click.group(commands=[serve, demo, demo_agent], context_settings={"max_content_width": 110})
@click.version_option(package_name="a2ui-gateway")
def main() -> None:
    """Show an AI agent's A2UI in a plain browser."""
