"""Plans the files that `gen-ops adopt` changes, and writes all of them or none."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..callers.adoption import Stayer, adopt, function_names
from ..callers.editing import without_functions
from ..callers.importing import (
    check_ops_from,
    end_of_imports,
    import_lines,
    line_of_dependency,
    module_name,
)
from ..callers.op_calls import Catalogue
from ..callers.python_files import PythonFile
from ..definitions.documents import load
from ..definitions.files import find_definitions, read_source
from ..definitions.reading import read
from ..diagnostics import Problems, Source, display, failure, listing, real
from ..languages.python.formatting import DEFAULT_WIDTH
from ..output.differences import describe
from ..output.ownership import has_header, refuse_foreign, with_header
from ..output.writer import replace_files
from .pipeline import emitted
from .settings import Project, Target, formatter_settings
from .styles import check_target, emitter_of, output_format

_APART = "import the ops into another folder, and adopt from that into a new file"


class Changes(NamedTuple):
    adopted: list[str]
    staying: list[Stayer]
    files: Mapping[Path, bytes]

    def diff(self) -> str:
        return "".join(describe(p, _content(p), data) for p, data in self.files.items())

    def write(self) -> None:
        before = {path: _content(path) for path in self.files}
        for path, data in before.items():
            if data is not None and not os.access(path, os.W_OK):
                raise failure(f"{display(path)} is read-only, so nothing was changed")
        try:
            replace_files(self.files)
        except BaseException:
            changed = [path for path in before if _content(path) != before[path]]
            old = {path: data for path in changed if (data := before[path]) is not None}
            replace_files(old, [path for path in changed if path not in old])
            raise


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def plan_adoption(path: Path, target: Target, project: Project) -> Changes:
    output, paths = target.output, find_definitions(target.paths)
    assert output is not None
    check_target(target)
    if output.suffix != ".py":
        raise failure("-o names the Python file to generate, so it must end in .py")
    file, sources = PythonFile.read(path), {p: read_source(p) for p in paths}
    problems = Problems()
    libraries = read(sources.values(), problems)
    problems.raise_errors()
    overrides = _unused_name(target)

    def generate(new: Source) -> str:
        # Overrides apply in the order of their files, so this one takes its future place.
        own = [p for p in paths if p.is_relative_to(overrides.parent)]
        later = [p for p in own if p.as_posix() > overrides.as_posix()]
        at = paths.index(later[0]) if later else paths.index(own[-1]) + 1
        ordered = list(sources.values())
        return emitted(target, [*ordered[:at], new, *ordered[at:]])[output.name]

    catalogue = Catalogue(libraries.defined.ops, target.options.get("ops-from"))
    folder, form = output_format(emitter_of(target), output)
    is_generated = has_header(output, form)
    present = function_names(PythonFile.read(output), catalogue) if is_generated else {}
    dependency = line_of_dependency(file, catalogue.ops_from)
    adoption = adopt(
        file, libraries, catalogue, display(overrides), generate, dependency, present
    )
    if not adoption.adopted or dependency is None:
        return Changes([], adoption.staying, {})

    refuse_foreign(folder, {output.name: adoption.code}, form)
    _refuse_other_outputs(target, project, sources.values(), bool(present))
    kept = function_names(PythonFile(Source("", adoption.code.encode())), catalogue)
    if lost := sorted(name for key, name in present.items() if kept.get(key) != name):
        raise failure(f"{display(output)} would lose {listing(lost)}; {_APART}")
    if catalogue.ops_from:
        check_ops_from(catalogue.ops_from, output, path, file)
    names = sorted(each.node.name for each in adoption.adopted)
    width = formatter_settings("python", path)[1].get("line-length", DEFAULT_WIDTH)
    statement = import_lines(module_name(output, path, file), names, file, path, width)
    remarks = [each.remarks for each in adoption.adopted]
    edited = without_functions(
        file, remarks, statement, end_of_imports(file, dependency)
    )
    files = {
        overrides: adoption.overrides.encode(),
        output: with_header(output.name, adoption.code, form),
        real(path) if path.is_symlink() else path: edited,
    }
    return Changes(names, adoption.staying, files)


def _unused_name(target: Target) -> Path:
    """Each adoption has a file of its own, so none that exists is touched."""
    folder = next(filter(Path.is_dir, target.paths), None)
    if folder is None:
        raise failure(
            "--definitions must name a folder, which gets a file of overrides"
        )
    names = itertools.chain(["adopted"], (f"adopted_{n}" for n in itertools.count(2)))
    return next(
        p for name in names if not os.path.lexists(p := folder / f"{name}.yaml")
    )


def _refuse_other_outputs(
    target: Target, project: Project, sources: Iterable[Source], exists: bool
) -> None:
    """`skip_others` holds for every output that is made from the same definitions."""
    assert target.output is not None
    selections = load(sources, Problems()).selections
    if selections and not exists:
        raise failure(
            "these definitions already choose the functions of an output, and "
            f"{display(target.output)} has none; adopt into that output, or {_APART}",
            selections[0].place,
        )
    own = set(map(real, target.paths))
    for other in project.targets:
        is_other = other.output and real(other.output) != real(target.output)
        if is_other and other.style != "protocol" and own & set(map(real, other.paths)):
            message = f"{display(other.output or Path())} would lose the ops that are not adopted"
            raise failure(f"{message}; {_APART}", other.places.get("output"))
