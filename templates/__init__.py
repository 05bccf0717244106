"""The page and the built-in catalogs."""
