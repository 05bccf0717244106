"""Tests for an agent's UI that need no browser: say, fill, click, and read the text."""

from a2ui_gateway.testing.visitor import Visitor

__all__ = ["Visitor"]
