"""What the operator has set for one agent."""

from collections.abc import Sequence

from msgspec import Struct

from a2ui_gateway.agents.credentials import Credentials
from a2ui_gateway.protocol.changes import Json
from a2ui_gateway.protocol.limits import Limits


class AgentOptions(Struct, frozen=True, kw_only=True):
    limits: Limits = Limits()
    catalog_ids: Sequence[str] = ()
    """Offered beside the basic catalogs."""
    inline_catalogs: Sequence[Json] = ()
    """Sent only to an agent whose card accepts them."""
    timeout: float = 600
    """Seconds of silence after which a turn is given up."""
    media_size: int = 25_000_000
    credentials: Credentials = Credentials()
