"""A2UI, rendered on the server."""
