"""Turns a finished graph into a checked model, in memory or in files."""
