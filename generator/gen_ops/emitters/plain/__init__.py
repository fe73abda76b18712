"""One file of functions that call `torch.ops`, as a maintainer would write them by hand."""

from ...engines.engine import MODULES
from ..built_in import (
    LIBRARIES,
    ONE_FILE_HEADER,
    OPS_FROM,
    POSITIONAL_ATTRS,
    TEMPLATES,
    lazily,
)
from ..emitter import Emitter

emitter = Emitter(
    emit=lazily(f"{__name__}.file", "emit"),
    api=lazily(f"{__name__}.api", "plain_api"),
    language="python",
    header=ONE_FILE_HEADER,
    engines=("torch",),
    options=(LIBRARIES, MODULES, POSITIONAL_ATTRS, OPS_FROM),
    one_file=True,
    templates=TEMPLATES / "plain",
)
