"""Every stress case through one real process, whose memory is capped."""

import resource
import runpy
from pathlib import Path

from dom import Page
from visitors import Visitor

CASES = runpy.run_path(Path(__file__).parents[2] / "shared/bench/workloads.py")["stress_cases"]()
MEMORY = 400_000_000


def test_each_case_costs_only_its_own_place(agent, replica):
    gateway = replica("--no-report-errors")
    resource.prlimit(gateway.child.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
    assert len(CASES) >= 10
    for name, case in CASES.items():
        agent.reply(*case.setup, *case.updates, "The end.")
        with Visitor(gateway.url) as visitor:
            visitor.say("hello")
            page = Page(visitor.see("The end."))
        [text] = [each.text() for each in page.root.walk() if "data-a2ui-surface" in each.attrs]
        assert text.startswith(("BEFORE", "CHANGED")) and text.endswith("AFTER"), name
        assert case.done in text and ("LAST" in text) == case.batch, name
        assert not [each for each in page.root.walk() if "javascript" in str(each.attrs.values())], name
    assert "MemoryError" not in gateway.log()
