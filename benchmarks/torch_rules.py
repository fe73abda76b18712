"""A wrapper with shape rules against a hand-written one that does the same."""

import importlib
import sys
import tempfile
from pathlib import Path

import torch
from measuring import gen_ops_command, run
from torch_calls import compare

RULES = """
ops:
  - name: mm
    overload: out
    domain: aten
    order: (a, b, *, out)
    signature: (a, b, out)
    returns: out
    checks: [k % 2 == 0]
    inputs:
      - {name: a, type: any, shape: [m, k]}
      - {name: b, type: any, shape: [k, n]}
      - {name: out, type: any, ref: true, shape: [m, n], like: a, default: null}
    outputs: [{name: result, type: any}]
"""


def eager_only(
    a: torch.Tensor, b: torch.Tensor, out: torch.Tensor | None = None
) -> torch.Tensor:
    """Its plain `if`s would fail on sizes that depend on data."""
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError("a and b must be matrices")
    m, k = a.shape
    rows, n = b.shape
    if rows != k or k % 2 != 0:
        raise ValueError(f"bad inner sizes {k} and {rows}")
    if out is None:
        out = torch.empty((m, n), dtype=a.dtype, device=a.device)
    elif out.shape != (m, n):
        raise ValueError(f"out must be {m} by {n}")
    torch.ops.aten.mm.out(a, b, out=out)
    return out


def by_hand(
    a: torch.Tensor, b: torch.Tensor, out: torch.Tensor | None = None
) -> torch.Tensor:
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError("a and b must be matrices")
    m, k = a.shape
    rows, n = b.shape
    is_compiling = torch.compiler.is_compiling()
    if is_compiling:
        torch._check(rows == k)
        torch._check(k % 2 == 0)
    elif rows != k or k % 2 != 0:
        raise ValueError(f"bad inner sizes {k} and {rows}")
    if out is None:
        out = torch.empty((m, n), dtype=a.dtype, device=a.device)
    elif is_compiling:
        torch._check(out.ndim == 2)
        torch._check(out.shape[0] == m)
        torch._check(out.shape[1] == n)
    elif out.shape != (m, n):
        raise ValueError(f"out must be {m} by {n}")
    torch.ops.aten.mm.out(a, b, out=out)
    return out


def main() -> None:
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        source, file = Path(name, "rules.yaml"), Path(name, "ruled.py")
        source.write_text(RULES)
        style = "--backend", "torch", "--style", "plain"
        run(gen_ops_command("generate", source, "-o", file, *style))
        sys.path.insert(0, name)
        ours = importlib.import_module(file.stem).mm_out
    x, out = torch.ones(2, 2), torch.ones(2, 2)
    print("The target is 1.05x in the first row.")
    compare(
        {
            "checks and allocates": (ours, by_hand, x, x),
            "checks a given output": (ours, by_hand, x, x, out),
            "against a wrapper that cannot compile": (ours, eager_only, x, x),
        }
    )


if __name__ == "__main__":
    main()
