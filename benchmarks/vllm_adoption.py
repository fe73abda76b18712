"""Imports vLLM's C++ bindings and adopts its forwarders, in a copy of its source.

Give the folder of vLLM 0.36.0's unpacked source package, which
`unearth vllm==0.36.0 --no-binary --download DIR` gets without building it.
"""

import ast
import inspect
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import yaml
from measuring import Process, compile_packages, gen_ops_command, in_turns, report, run

BINDINGS = "csrc/torch_bindings.cpp"
PLAIN = "--backend", "torch", "--style", "plain"


def importing(source: Path, root: Path, output: Path, name: str = "_C") -> list[str]:
    flags = "-D", f"TORCH_EXTENSION_NAME={name}", "-I", root / "csrc"
    return gen_ops_command("import", "torch", source, *flags, "-o", output)


def functions(code: str) -> dict[str, ast.FunctionDef]:
    body = ast.parse(code).body
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}


def forwards_to(node: ast.FunctionDef, ops: dict[str, Any]) -> bool:
    """Counted apart from gen-ops: one call of a known op with names or constants."""
    first, *rest = node.body[1:] if ast.get_docstring(node) else node.body
    call = getattr(first, "value", None)
    return (
        isinstance(call, ast.Call)
        and ast.unparse(call.func) in ops
        and all(isinstance(value, (ast.Name, ast.Constant)) for value in call.args)
        and all(re.fullmatch(r"return \w+", ast.unparse(line)) for line in rest)
    )


class Spy:
    """Stands for `torch`, and gives the op and the arguments of a call."""

    def __init__(self, ops: dict[str, Any], calls: list[Any], path: str = "torch"):
        self._state = ops, calls, path

    def __getattr__(self, name: str) -> "Spy":
        ops, calls, path = self._state
        return Spy(ops, calls, path if name == "default" else f"{path}.{name}")

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        ops, calls, path = self._state
        op = ops[path]
        names = re.findall(r"\w+", op.get("order", ""))
        defaults = {a["name"]: a.get("default") for a in op.get("attrs", ())}
        given = {**dict(zip(names, args)), **keywords}
        calls.append((path, [given.get(name, defaults.get(name)) for name in names]))
        return "the result" if op.get("outputs") else None


def behaviour(node: ast.FunctionDef, ops: dict[str, Any]) -> Iterator[Any]:
    """Its parameters, and what it does when given all of them or only the required ones."""
    calls: list[Any] = []
    scope: dict[str, Any] = {"torch": torch}
    code = f"from __future__ import annotations\n{ast.unparse(node)}"
    exec(code, scope)  # noqa: S102 - one function, which only calls the spy
    function, scope["torch"] = scope[node.name], Spy(ops, calls)
    parameters = inspect.signature(function).parameters.values()
    yield [(p.name, p.kind, p.default) for p in parameters]
    for chosen in (parameters, [p for p in parameters if p.default is p.empty]):
        yield function(**{p.name: p.name for p in chosen}), calls.pop()


def adopt(root: Path, folder: Path) -> None:
    opdefs, package = folder / "opdefs", folder / "vllm"
    print(run(importing(root / BINDINGS, root, opdefs)), end="")
    ops = {
        f"torch.ops.{op['domain']}.{op['name']}": op
        for file in opdefs.glob("*.yaml")
        for op in yaml.safe_load(file.read_bytes())["ops"]
        if "overload" not in op
    }
    package.mkdir()
    (package / "__init__.py").touch()
    file = Path(shutil.copy(root / "vllm/_custom_ops.py", package))
    before, output = file.read_text("utf-8"), package / "_forwarders.py"
    run(
        gen_ops_command("adopt", file, "--definitions", opdefs, "-o", output, "--write")
    )
    run(gen_ops_command("generate", opdefs, "-o", output, *PLAIN, "--check"))
    old, new = functions(before), functions(output.read_text("utf-8"))
    forwarders = {name for name, node in old.items() if forwards_to(node, ops)}
    same = [n for n in new if [*behaviour(old[n], ops)] == [*behaviour(new[n], ops)]]
    print(
        f"{len(new)} of {len(forwarders)} forwarders adopted; {len(same)} behave the same"
    )
    print(f"left: {sorted(forwarders - new.keys())}")
    after = (file, output, opdefs / "adopted.yaml")
    sizes = ", ".join(f"{p.name} {p.read_text('utf-8').count(chr(10))}" for p in after)
    print(f"lines: {len(before.splitlines())} before; {sizes}")


def measure(root: Path, folder: Path) -> None:
    compile_packages("torch", "black", "jinja2", "yaml", "markdown_it")

    def both(source: Path) -> list[Process]:
        opdefs, output = folder / source.stem, folder / f"{source.stem}_ops.py"
        steps = (
            importing(source, root, opdefs),
            gen_ops_command(
                "generate", opdefs / "_C.yaml", "-o", output, *PLAIN, "--no-cache"
            ),
        )
        return [
            Process(steps[0], lambda: shutil.rmtree(opdefs, True)),
            Process(steps[1]),
        ]

    text, large = (root / BINDINGS).read_text("utf-8"), folder / "large.cpp"
    schema_names = re.compile(r'(\.def\(\s*")(?=\w)')
    large.write_text(
        "".join(schema_names.sub(rf"\1n{n}_", text) for n in range(10)), "utf-8"
    )
    once, tenfold = both(root / BINDINGS), both(large)
    peer = Process([sys.executable, "-c", "import torch"])
    first, second, *larger, torch_time = in_turns(5, *once, *tenfold, peer)
    report("import", first, torch_time, "s")
    report(
        "import and generate, against import torch",
        first + second,
        torch_time,
        "s",
        "1.5x",
    )
    report("ten times the source", sum(larger), first + second, "s", "12x")
    peaks = (max(process.megabytes for process in steps) for steps in (tenfold, once))
    report("its peak memory", *peaks, unit="MB", target="12x")


def files_of_bindings(root: Path) -> Iterator[Path]:
    for source in sorted([*root.glob("csrc/**/*.cpp"), *root.glob("csrc/**/*.cu")]):
        if re.search(rb"(?s)TORCH_LIBRARY.*\.def\(", source.read_bytes()):
            yield source


def main() -> None:
    root = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        adopt(root, folder)
        for number, source in enumerate(files_of_bindings(root)):
            printed = run(importing(source, root, folder / f"other{number}"))
            print(source.relative_to(root), printed.split(": ")[-1], end="")
        measure(root, folder)


if __name__ == "__main__":
    main()
