"""Reads users' Python that calls `torch.ops`, for `check-calls` and `adopt`. None of it is run."""
