"""Turns, their order, and the pages that watch them."""
