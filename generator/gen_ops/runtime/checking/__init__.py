"""Checks the arguments of a call, and makes a node of them."""
