"""Registers the ops of this package with each engine. It is the same in every package."""
