"""Turns an engine's own description of its ops into YAML."""
