"""A model as plain values, nodes and graphs, and how those become messages."""
