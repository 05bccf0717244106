"""Stylesheets, scripts and vendored browser files."""
