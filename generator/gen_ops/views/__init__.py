"""Decides every name, annotation, literal and docstring, for templates to place."""
