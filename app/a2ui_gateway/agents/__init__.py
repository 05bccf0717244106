"""One interface to an agent, with A2A and the other transports behind it."""
