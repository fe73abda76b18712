"""`gen-ops show`."""

from __future__ import annotations

import argparse

from ..api.declarations import docstring_of, signature_of
from ..api.origins import origins
from ..compare import Analysis
from ..definitions.files import read_definitions
from ..diagnostics import failure, hint, printable
from ..model import Op
from ..project.analysis import analyse
from ..project.targets import with_definitions


def run(options: argparse.Namespace) -> int:
    known: dict[str, None] = {}
    texts = []
    for target in with_definitions(options.paths):
        analysis = analyse(read_definitions(target.paths), target)
        for op in analysis.merged.ops:
            functions = analysis.api.ops.get(op.key, ())
            names = [op.key, op.name, *(n for e in functions for n in (e.name, e.path))]
            names += [
                name for name, m in analysis.api.methods.items() if m.function.op is op
            ]
            known.update(dict.fromkeys(names))
            if options.op in names:
                texts.append(_text(op, analysis))
    if not texts:
        raise failure(f"no op is called {options.op!r}{hint(options.op, known)}")
    print(printable("\n\n\n".join(dict.fromkeys(texts))))
    return 0


def _text(op: Op, analysis: Analysis) -> str:
    title = f"{op.key}, defined at {op.place()}"
    if op.key not in analysis.api.ops:
        cause = f"its visibility is skip, set at {op.place('visibility')}"
        return f"{title}\n\nIt has no function: {cause}"
    functions = analysis.api.ops[op.key]
    defined = next(other for other in analysis.defined.ops if other.key == op.key)
    rows = list(origins(functions, defined, analysis.api))
    width = max(len(name) for name, _ in rows)
    table = "\n".join(f"  {name:{width}}  {reason}" for name, reason in rows)
    first, api = functions[0], analysis.api
    code = f"{signature_of(first, api)}\n{docstring_of(first, api) or '    ...'}"
    return f"{title}\n\n{code}\n\nWhere the names and defaults come from:\n{table}"
