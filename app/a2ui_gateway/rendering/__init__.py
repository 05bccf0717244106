"""Catalogs, Jinja, and the fragments that a change touches."""
