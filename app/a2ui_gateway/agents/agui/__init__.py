"""A2UI over AG-UI, with or without its middleware."""
