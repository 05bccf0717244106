"""The agent's skills. The card, the home surface and the routing all follow this list."""

from . import dashboard, prose, report, restaurants, tour

FLOWS = [restaurants.FLOW, report.FLOW, dashboard.FLOW, tour.FLOW, prose.FLOW]
