"""What the tests of the one-file styles share."""

import importlib
import itertools
import sys
import textwrap
from pathlib import Path

from helpers import assert_lints_clean, import_generated, python, write

import gen_ops
from gen_ops.cli import main

_numbers = itertools.count()


def load_file(paths, folder, style="plain", **options):
    """Generates a file of a fresh name in `folder`, or a flat package, and imports it."""
    if style == "chain":
        return import_generated(paths, folder, backend="torch", flat=True, **options)
    name = f"{style}_{next(_numbers)}"
    output = folder / f"{name}.py"
    gen_ops.generate(
        paths, output, backend="torch", style=style, cache=False, **options
    )
    sys.path.insert(0, str(folder))
    try:
        importlib.invalidate_caches()
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))


def source_of(module):
    return Path(module.__file__).read_text("utf-8")


def assert_mergeable(*files):
    """It passes every tool that a maintainer's CI may run."""
    files = [Path(getattr(file, "__file__", file)) for file in files]
    here = files[0].parent
    assert_lints_clean(*files)
    python(
        "-m", "ruff", "format", "--no-cache", "--isolated", "--diff", *files, cwd=here
    )
    python("-m", "pyright", "--pythonpath", sys.executable, *files, cwd=here)


class Lab:
    """A fresh namespace of real PyTorch ops, which YAML text may call `LAB`."""

    def __init__(self, folder):
        import torch

        self.name, self.folder = f"lab{next(_numbers)}", folder
        self.library = torch.library.Library(self.name, "FRAGMENT")
        self.ops = getattr(torch.ops, self.name)
        self.schemas, self.calls = [], []

    def define(self, schema, kernel=None, key="CompositeExplicitAutograd"):
        """Without a kernel, the op returns nothing. Either way, `calls` gets its arguments."""

        def recording(*args, **kwargs):
            self.calls.append((*args, kwargs) if kwargs else args)
            return kernel(*args, **kwargs) if kernel else None

        self.schemas.append(f"{self.name}::{schema}")
        self.library.define(schema)
        self.library.impl(schema.partition("(")[0], recording, key)

    def write(self, text):
        return write(self.folder / "opdefs/own.yaml", text.replace("LAB", self.name))

    def load(self, text, **options):
        """From definitions that are written by hand."""
        return load_file(self.write(text), self.folder, **options)

    def imported(self, overrides="[]", **options):
        """From the schemas that `define` was given."""
        schemas = write(self.folder / "schemas.txt", "\n".join(self.schemas))
        assert (
            main(["import", "torch", str(schemas), "-o", str(self.folder / "opdefs")])
            == 0
        )
        self.write(f"overrides: {textwrap.dedent(overrides)}")
        return load_file(self.folder / "opdefs", self.folder, **options)
