"""Names, literals, comments and layout for C++."""
