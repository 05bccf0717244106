"""From a URL to an agent. The scheme picks the transport."""

from a2ui_gateway.agents.addresses import parse_address
from a2ui_gateway.agents.interface import Agent
from a2ui_gateway.agents.options import AgentOptions

SCHEMES = ("http", "https", "agui+http", "agui+https", "plain+http", "plain+https", "ws", "wss")


def connect(url: str, options: AgentOptions) -> Agent:
    """No network is used and no loop is needed. Raises ValueError for a bad URL or certificate file."""
    scheme, found, rest = url.strip().partition("://")
    if not found or (scheme := scheme.lower()) not in SCHEMES:
        raise ValueError(f"The agent's URL must begin with one of {', '.join(s + '://' for s in SCHEMES)}")
    scheme = scheme.rpartition("+")[2]
    address = parse_address(f"{scheme.replace('ws', 'http')}://{rest}", "The agent's URL")

    from a2ui_gateway.agents.a2a.agent import A2aAgent

    return A2aAgent(address, options)
