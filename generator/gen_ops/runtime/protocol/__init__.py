"""What a backend is, what it receives, and how the one for a call is found."""
