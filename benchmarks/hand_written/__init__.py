"""`rms_norm` and its gradient, bound to each engine by that engine's own recipe."""
