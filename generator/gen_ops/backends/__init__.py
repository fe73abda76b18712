"""The built-in backends. Importing this package imports none of them."""


def missing_engine(error: ModuleNotFoundError, extra: str) -> ModuleNotFoundError:
    """`error`, reworded to say what to install."""
    return ModuleNotFoundError(
        f"{error.name} is not installed; install it, "
        f"or install gen-ops with its `{extra}` extra",
        name=error.name,
    )
