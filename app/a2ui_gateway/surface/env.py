"""What functions may know beside their arguments."""

from ..protocol.limits import Limits


class Env:
    """One per rendered surface. `locale` is a Babel identifier, such as "en_US" or "ja"."""

    __slots__ = ("limits", "locale", "slow_patterns")

    def __init__(self, locale: str, limits: Limits) -> None:
        self.locale = locale
        self.limits = limits
        # Those that ran out of time, so that a long list pays for each only once.
        self.slow_patterns: set[str] = set()
