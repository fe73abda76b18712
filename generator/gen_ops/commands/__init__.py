"""One module per command, each with a `run(options)` that returns the exit status."""
