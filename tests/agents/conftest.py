import pytest

from a2ui_gateway.agents.a2a import agent, calls, follow


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(follow, "PATIENCE", 0.3)
    monkeypatch.setattr(agent, "GRACE", 0.2)
    monkeypatch.setattr(calls, "GRACE", 0.2)
