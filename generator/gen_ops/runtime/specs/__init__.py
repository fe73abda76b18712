"""What an op is. These describe, and hold no state of any call."""
