"""Writing files: safely, one run at a time, and only when something has changed."""
