"""`gen-ops adopt`."""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path

from ..callers.checking import NO_CALLS
from ..diagnostics import display, failure, plural, printable
from ..project.adopting import plan_adoption
from ..project.settings import Project, Target, find_project
from ..project.targets import select


def run(options: argparse.Namespace) -> int:
    project = find_project(Path.cwd())
    given = [options.definitions] if options.definitions else []
    values = {"backend": "torch", "style": "plain"}
    if options.ops_from is not None:
        values["ops-from"] = options.ops_from
    target = select(project, given, options.output)[0].with_values(values)
    if not target.paths:
        raise failure("give --definitions DIR, or set `paths` in [tool.gen-ops]")
    changes = plan_adoption(options.file, target, project)
    if options.write:
        changes.write()
    else:
        print(printable(changes.diff()), end="")
    for name, place, reason in changes.staying:
        print(printable(f"{place}: {name} stays, since {reason}"))
    subject, count = display(options.file), plural(len(changes.adopted), "function")
    if not changes.adopted:
        is_blind = not changes.staying and not options.output.exists()
        print(f"{subject}: nothing to adopt" + (f"; {NO_CALLS}" if is_blind else ""))
        return 0
    if options.write:
        print(
            f"{subject}: adopted {count}, and wrote {', '.join(map(display, changes.files))}"
        )
    else:
        print(f"{subject}: {count} can be adopted; add --write to make these changes")
    print(_settings(target, project))
    return 0


def _settings(target: Target, project: Project) -> str:
    assert target.output is not None
    here = Path.cwd()
    homes = (
        each for each in (here, *here.parents) if (each / "pyproject.toml").is_file()
    )
    folder = project.file.parent if project.file else next(homes, here)

    def spelt(path: Path) -> str:
        return Path(os.path.relpath(path, folder)).as_posix()

    values = {
        "paths": list(map(spelt, target.paths)),
        "output": spelt(target.output),
        "backend": "torch",
        "style": "plain",
        "ops-from": target.options.get("ops-from"),
    }
    has_others = any(spelt(other) != values["output"] for other in project.outputs)
    table = "[[tool.gen-ops.targets]]" if has_others else "[tool.gen-ops]"
    rows = (
        f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in values.items() if v
    )
    lead = "\nSo that `gen-ops` keeps it up to date, put this in pyproject.toml"
    if has_others and project.shared.output:
        lead += ", and make its present output a target too"
    return "\n".join([f"{lead}:\n", table, *rows])
