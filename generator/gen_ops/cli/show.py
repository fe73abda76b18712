"""`gen-ops show`."""

from __future__ import annotations

import argparse

from ..compare import Analysis
from ..definitions.files import read_definitions
from ..diagnostics import failure, hint, printable
from ..languages.python.modules import functions_of
from ..languages.python.origins import origins
from ..model import Op
from ..project.analysis import analyse, python_style
from ..project.settings import Target
from ..project.targets import with_definitions


def run(options: argparse.Namespace) -> int:
    known: dict[str, None] = {}
    texts = []
    for target in with_definitions(options.paths):
        analysis = analyse(read_definitions(target.paths), target)
        for op in analysis.merged.ops:
            entries = analysis.api.ops.get(op.key, ())
            names = [op.key, op.name, *(n for e in entries for n in (e.name, e.path))]
            names += [
                name for name, m in analysis.api.methods.items() if m.entry.op is op
            ]
            known.update(dict.fromkeys(names))
            if options.op in names:
                texts.append(_text(op, analysis, target))
    if not texts:
        raise failure(f"no op is called {options.op!r}{hint(options.op, known)}")
    print(printable("\n\n\n".join(dict.fromkeys(texts))))
    return 0


def _text(op: Op, analysis: Analysis, target: Target) -> str:
    title = f"{op.key}, defined at {op.place()}"
    if op.key not in analysis.api.ops:
        cause = f"its visibility is skip, set at {op.place('visibility')}"
        return f"{title}\n\nIt has no function: {cause}"
    entries = analysis.api.ops[op.key]
    style = python_style(target)
    functions = functions_of(entries[0].module, analysis.api, style)
    function = next(f for f in functions if f.name == entries[0].name)
    defined = next(other for other in analysis.defined.ops if other.key == op.key)
    rows = list(origins(entries, defined, analysis.api))
    width = max(len(name) for name, _ in rows)
    table = "\n".join(f"  {name:{width}}  {reason}" for name, reason in rows)
    code = f"{function.signature}\n{function.docstring}"
    return f"{title}\n\n{code}\n\nWhere the names and defaults come from:\n{table}"
