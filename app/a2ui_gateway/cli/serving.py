"""The commands that run a server."""

from typing import Any

import click

from a2ui_gateway.cli.options import gather, options
from a2ui_gateway.settings import Serving, Settings


@click.command()
@options(Settings, Serving)
def serve(**values: Any) -> None:
    """Run the gateway for an agent. Each option is also a variable: --port is A2UI_GATEWAY_PORT."""
    from a2ui_gateway.cli.server import run_gateway

    run_gateway(gather(Settings, values), gather(Serving, values))


@click.command()
@options(Settings, Serving, without=["agent_url"])
def demo(**values: Any) -> None:
    """Run the gateway with a bundled agent that needs no model, key or network."""
    from a2ui_gateway.cli.server import background_agent, run_gateway
    from a2ui_gateway.demo.agent import create_agent

    with background_agent(create_agent()) as url:
        # The agent's port changes with each run, so its conversations are not kept unless asked for.
        values |= {"agent_url": [f"Demo={url}"], "store": values["store"] or "sqlite:///:memory:"}
        run_gateway(gather(Settings, values), gather(Serving, values))


@click.command()
@options(Serving, only=["host", "port"])
def demo_agent(host: str, port: int) -> None:
    """Run the demo's agent alone."""
    import uvicorn

    from a2ui_gateway.demo.agent import create_agent

    uvicorn.run(create_agent(), host=host, port=port, timeout_graceful_shutdown=1)
