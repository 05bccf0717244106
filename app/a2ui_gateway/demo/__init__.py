"""An A2A agent that needs no model."""
