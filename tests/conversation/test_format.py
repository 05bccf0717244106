"""format-1.db holds one conversation, as a snapshot and later entries. Its last turn is still open."""

import shutil
from pathlib import Path

from visitors import Visitor, button_names

SETTINGS = {"secret": "the secret of the stored sample", "keep_days": 1e6, "user": lambda request: "ada"}


def test_a_stored_conversation_of_format_1_opens_whole(agent, gateway, tmp_path):
    shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path / "gateway.db")
    with Visitor(gateway(agent_url=f"Sample={agent.url}", **SETTINGS)) as visitor:
        page = visitor.see("The answer was interrupted.")
        shown = ["hello", "<strong>form</strong>", "data-filled", "Echo: Ada L", "Tick 1", "Thank you."]
        shown += ["Part of this answer", "could not finish", "go on", "So far"]
        assert sorted(shown, key=page.index) == shown
        visitor.submit({"click": button_names(page)[0]})
        assert agent.wait_for("action")[0]["context"] == {"who": "Ada L"}
    assert agent.heard[0]["contextId"]
