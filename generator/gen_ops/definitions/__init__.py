"""The YAML format: finding files, loading, checking, merging, dumping, and its schema."""
