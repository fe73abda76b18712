"""One file that gives `torch.ops` types and docs, and adds nothing to a call."""

from ...engines.engine import MODULES
from ..built_in import LIBRARIES, ONE_FILE_HEADER, OPS_FROM, TEMPLATES, lazily
from ..emitter import Emitter

emitter = Emitter(
    emit=lazily(f"{__name__}.file", "emit"),
    api=lazily(f"{__name__}.api", "protocol_api"),
    language="python",
    header=ONE_FILE_HEADER,
    engines=("torch",),
    options=(LIBRARIES, MODULES, OPS_FROM),
    one_file=True,
    templates=TEMPLATES / "protocol",
)
