"""A package of wrappers, each of which ends in a builder chain. It is the default style."""

from ...engines.engine import MODULES, Option
from ...languages.python import HEADER
from ..built_in import LIBRARIES, POSITIONAL_ATTRS, TEMPLATES, lazily
from ..emitter import Emitter

_OPTIONS = (
    LIBRARIES,
    MODULES,
    POSITIONAL_ATTRS,
    Option(
        name="node-names", type=bool, help="give each function a `name` for its node"
    ),
    Option(
        name="flat", type=bool, help="also export each function from the package itself"
    ),
    Option(
        name="dispatch",
        type=bool,
        help="let tf.experimental.dispatch_for_api take the functions",
    ),
    Option(
        name="standalone",
        type=bool,
        help="copy the runtime and backend into the package",
    ),
)

emitter = Emitter(
    emit=lazily(f"{__name__}.package", "emit"),
    language="python",
    header=HEADER,
    options=_OPTIONS,
    templates=TEMPLATES,
    suffixes=(".py", ".typed"),
    marker="_engine.py",
    main_file="__init__.py",
)
