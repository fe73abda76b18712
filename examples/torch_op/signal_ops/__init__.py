"""Ops on signals. `make` writes their functions to signals.py."""
