"""`gen-ops init`."""

from __future__ import annotations

import argparse
import os
import tomllib
from pathlib import Path

import gen_ops_templates

from ..definitions.files import read_source, walk
from ..diagnostics import failure, real, text_of
from ..output.writer import replace_files
from ..project import pipeline
from ..project.settings import find_project
from . import console

_STARTER = Path(gen_ops_templates.__file__).parent / "starter"
_PACKAGE = Path("my_ops")


def run(options: argparse.Namespace) -> int:
    settings = Path("pyproject.toml")
    if find_project(Path.cwd()).file == settings.absolute():
        raise failure(f"{settings} already has [tool.gen-ops]; run `gen-ops`")
    files = {
        path.relative_to(_STARTER).with_suffix(""): path.read_bytes()
        for path in walk(_STARTER)[1]
    }
    for path in (*files, _PACKAGE):
        if path != settings and os.path.lexists(path):
            raise failure(f"{path} already exists, and init replaces nothing")
    if settings.exists():
        earlier = text_of(read_source(settings))
        ending = "\r\n" if "\r\n" in earlier else "\n"
        added = ("\n" + files[settings].decode()).replace("\n", ending)
        files[settings] = (earlier.removesuffix(ending) + ending + added).encode()
        try:
            tomllib.loads(files[settings].decode())
        except tomllib.TOMLDecodeError:
            raise failure(
                f"[tool.gen-ops] cannot be added to {settings} as it is written"
            ) from None
    replace_files({real(path): data for path, data in files.items()})
    print(f"wrote {', '.join(map(str, files))}")
    console.report(pipeline.plan(find_project(Path.cwd()).shared, cache=True)(False))
    print("Try `python try_ops.py`. After you edit opdefs/, run `gen-ops`.")
    return 0
