"""`gen-ops show`."""

from __future__ import annotations

import argparse

from ..api.declarations import docstring_of, signature_of
from ..api.origins import origins
from ..definitions.files import read_definitions
from ..diagnostics import failure, hint, printable
from ..emitters import Request
from ..model import Op
from ..project.analysis import analyse
from ..project.targets import with_definitions


def run(options: argparse.Namespace) -> int:
    known: dict[str, None] = {}
    texts = []
    for target in with_definitions(options.paths):
        (request,) = analyse(target, read_definitions(target.paths))
        for op in request.library.ops:
            functions = request.api.ops.get(op.key, ())
            names = [op.key, op.name, *(n for e in functions for n in (e.name, e.path))]
            names += [
                name for name, m in request.api.methods.items() if m.function.op is op
            ]
            known.update(dict.fromkeys(names))
            if options.op in names:
                texts.append(_text(op, request))
    if not texts:
        raise failure(f"no op is called {options.op!r}{hint(options.op, known)}")
    print(printable("\n\n\n".join(dict.fromkeys(texts))))
    return 0


def _text(op: Op, request: Request) -> str:
    title = f"{op.key}, defined at {op.place()}"
    if op.key not in request.api.ops:
        cause = f"its visibility is skip, set at {op.place('visibility')}"
        return f"{title}\n\nIt has no function: {cause}"
    functions = request.api.ops[op.key]
    defined = next(other for other in request.defined.ops if other.key == op.key)
    rows = list(origins(functions, defined, request.api))
    width = max(len(name) for name, _ in rows)
    table = "\n".join(f"  {name:{width}}  {reason}" for name, reason in rows)
    first, api = functions[0], request.api
    code = f"{signature_of(first, api)}\n{docstring_of(first, api) or '    ...'}"
    if request.emitter.explain:
        code += f"\n\n{request.emitter.explain(request, op)}"
    return f"{title}\n\n{code}\n\nWhere the names and defaults come from:\n{table}"
