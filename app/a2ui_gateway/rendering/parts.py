"""Parts of one component that are patched by themselves, such as a table's rows."""

import re
from collections.abc import Sequence

from a2ui_gateway.rendering.slots import OWN_ID

PART = re.compile(rf'(<(\w+) id="{OWN_ID}(-[\w-]+)" data-part\b.*?</\2>)', re.DOTALL)
"""What `ui.part` begins. It ends at the first end tag of its own name."""


def changed_parts(old: Sequence[str], new: Sequence[str], id: str) -> list[tuple[str, str]] | None:
    """The id and HTML of each part that differs between two shells, or None if anything else does."""
    if len(old) != len(new) or old[1::2] != new[1::2]:
        return None
    changed = []
    for was, now in zip(old[::2], new[::2], strict=True):
        if was == now:
            continue
        if " data-part" not in now:
            return None
        before, after = PART.split(was), PART.split(now)
        if any(before[at::4] != after[at::4] for at in (0, 2, 3)):
            return None
        for earlier, html, tag, suffix in zip(
            before[1::4], after[1::4], after[2::4], after[3::4], strict=True
        ):
            if earlier != html:
                if len(re.findall(rf"<{tag}\b", earlier + html)) > 2:
                    return None  # it holds an element of its own name, so it was cut short
                changed.append((id + suffix, html.replace(OWN_ID, id)))
    return changed
