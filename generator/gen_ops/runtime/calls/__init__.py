"""How a call gets from a wrapper to a backend."""
