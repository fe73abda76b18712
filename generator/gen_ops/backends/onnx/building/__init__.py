"""Turns calls, operators and existing models into nodes."""
