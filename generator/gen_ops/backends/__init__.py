"""The built-in backends. Importing this package imports none of them."""

from typing import NamedTuple


class Traits(NamedTuple):
    """What the generator must know about a backend without importing its engine."""

    files: tuple[str, ...]
    """The modules and packages here that a standalone package needs."""
    no_output: str = "None"
    """What a call with no output returns. Names in braces come from the backend."""
    string: str = "{str}"
    """What a string attr takes."""


BUILT_IN = {
    "numpy": Traits(("numpy", "arrays.py")),
    "tensorflow": Traits(("tensorflow", "arrays.py"), no_output="{Operation} | None"),
    "onnx": Traits(("onnx", "arrays.py"), string="{str} | {bytes}"),
}


def missing_engine(error: ModuleNotFoundError, extra: str) -> ModuleNotFoundError:
    """`error`, reworded to say what to install."""
    return ModuleNotFoundError(
        f"{error.name} is not installed; install it, "
        f"or install gen-ops with its `{extra}` extra",
        name=error.name,
    )
