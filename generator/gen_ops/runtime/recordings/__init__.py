"""Backends that keep calls, to show them and to run them again."""
