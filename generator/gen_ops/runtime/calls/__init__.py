"""How one call is checked, and how it reaches a backend."""
