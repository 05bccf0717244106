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
    transport, _, scheme = scheme.rpartition("+")
    address = parse_address(f"{scheme.replace('ws', 'http')}://{rest}", "The agent's URL")

    if transport == "agui":
        from a2ui_gateway.agents.agui.agent import AguiAgent

        return AguiAgent(address, options)
    if transport == "plain" or scheme.startswith("ws"):
        from a2ui_gateway.agents.plain import PlainAgent, SocketAgent

        return (PlainAgent if transport else SocketAgent)(address, options)
    from a2ui_gateway.agents.a2a.agent import A2aAgent

    return A2aAgent(address, options)
