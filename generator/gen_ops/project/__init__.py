"""A user's project: its settings, its targets, and the runs that serve them."""
