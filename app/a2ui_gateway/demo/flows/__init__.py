"""The agent's skills. The card, the home surface and the routing all follow this list."""

from . import dashboard, prose, restaurants, tour

FLOWS = [restaurants.FLOW, dashboard.FLOW, tour.FLOW, prose.FLOW]
