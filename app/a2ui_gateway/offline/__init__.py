"""A2UI from a file or from Python values, with no agent and no server."""
