"""Places in users' files, the problems found there, and near-miss hints."""

from .paths import display, on_disk, real
from .places import IMPORTED_HEADER, Place, Source
from .problems import (
    NOT_UNICODE,
    GenOpsError,
    Problem,
    Problems,
    failure,
    os_failure,
    text_of,
)
from .wording import Hints, hint, listing, plural, printable

__all__ = [
    "IMPORTED_HEADER",
    "NOT_UNICODE",
    "GenOpsError",
    "Hints",
    "Place",
    "Problem",
    "Problems",
    "Source",
    "display",
    "failure",
    "hint",
    "listing",
    "on_disk",
    "os_failure",
    "plural",
    "printable",
    "real",
    "text_of",
]
