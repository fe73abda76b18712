"""What the styles for PyTorch share. The `_` marks a folder that is no style."""
