"""What the pre-commit hooks run. pre-commit starts them at the repository's root."""

from __future__ import annotations

import argparse
import contextlib
import re
import sys
from pathlib import Path

from ..definitions.files import find_definitions
from ..diagnostics import GenOpsError, display, failure, real
from ..output.ownership import owned_files
from ..project.git import Git, git_here
from ..project.settings import Target, find_project
from ..project.styles import emitter_of, output_format
from . import console, generate, main
from .parser import parse

_SETTINGS = re.compile(rb"""^\s*\[+\s*tool\s*\.\s*["']?gen-ops""", re.MULTILINE)


def run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("gen-ops", add_help=False, allow_abbrev=False)
    parser.add_argument("--project", action="append", type=Path)
    own, rest = parser.parse_known_args(arguments)
    git = git_here()
    try:
        folders = own.project or ([] if _names_its_files(rest) else _projects(git))
    except GenOpsError as error:
        console.errors(error)
        return 2
    return max(_run_in(folder, rest, git) for folder in folders or [Path()])


def _names_its_files(arguments: list[str]) -> bool:
    options = parse(arguments)
    return options.command != "generate" or bool(generate.given(options).get("paths"))


def _listed(git: Git, *words: str) -> set[Path]:
    return set(map(Path, git.ask("ls-files", "-z", *words).split("\0")[:-1]))


def _projects(git: Git) -> list[Path]:
    """The outermost ones, since a project inside another is its example or fixture."""
    files = {Path("pyproject.toml"), *_listed(git, "--", "*/pyproject.toml")}
    found = {
        f.parent for f in files if f.is_file() and _SETTINGS.search(f.read_bytes())
    }
    return sorted(folder for folder in found if found.isdisjoint(folder.parents))


def _run_in(folder: Path, arguments: list[str], git: Git) -> int:
    if not folder.is_dir():
        console.errors(failure(f"--project {folder}: no such folder"))
        return 2
    if folder != Path():
        print(f"in {folder}:", flush=True)
    with contextlib.chdir(folder):
        status, options = main(arguments), parse(arguments)
        if status or options.command != "generate":
            return status
        targets = generate.targets_of(options, find_project(Path.cwd()))
        files = [_files(target) for target in targets]
    # pre-commit notices changes only to the files that git already has.
    new = set(map(real, _listed(git, "--others", "--exclude-standard")))
    added = set(map(real, _listed(git)))
    forgotten: set[Path] = set()
    for inputs, outputs in files:
        forgotten |= outputs & new
        if outputs & added:  # committed code must follow from committed definitions
            forgotten |= inputs & new
    for path in sorted(forgotten):
        console.errors(failure(f"{display(path)} is new; `git add` it, or ignore it"))
    return int(bool(forgotten))


def _files(target: Target) -> tuple[set[Path], set[Path]]:
    assert target.output is not None
    folder, form = output_format(emitter_of(target), target.output)
    names = owned_files(folder, form)
    inputs = set(map(real, find_definitions(target.paths)))
    return inputs, {real(folder / name) for name in names}


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
