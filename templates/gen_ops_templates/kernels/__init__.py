"""What a package of kernels is made from: templates, C++ and Python to copy."""
