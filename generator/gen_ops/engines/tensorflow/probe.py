"""A program: writes a library's OpList, or why it cannot be loaded, to a file."""

import sys
from pathlib import Path

from ...backends.tensorflow import internals
from ...backends.tensorflow.libraries import try_loading


def main(library: str, answer: Path) -> int:
    problem = try_loading(
        library, lambda p: answer.write_bytes(internals.ops_of_library(p))
    )
    if problem:
        answer.write_text(problem, "utf-8")
    return 1 if problem else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
