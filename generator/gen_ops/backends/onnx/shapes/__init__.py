"""Infers the dtype and shape of each value, one node at a time."""
