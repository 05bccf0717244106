"""Where conversations are kept: an ordered log and a snapshot for each."""
