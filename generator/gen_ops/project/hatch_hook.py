"""Generates during a hatchling build: `[tool.hatch.build.hooks.gen-ops]`."""

from __future__ import annotations

import os
import re
import sysconfig
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

from ..definitions.files import walk
from ..diagnostics import GenOpsError, display, failure, os_failure
from ..engines.importing import is_library
from ..output.writer import Report
from .pipeline import compile_kernels, dependencies, plan
from .refreshing import refresh
from .settings import Target, find_project
from .styles import emitter_of, has_kernels

_HATCHLING_KEYS = {
    "dependencies",
    "enable-by-default",
    "require-runtime-dependencies",
    "require-runtime-features",
}
"""What hatchling itself reads from any hook's table."""
_KERNELS_TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
"""The library of kernels does not use Python, so one wheel serves every version of it."""


class GenOpsHook(BuildHookInterface):  # type: ignore[type-arg]
    PLUGIN_NAME = "gen-ops"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            self._generate(version == "editable", build_data)
        except GenOpsError as error:
            raise SystemExit(str(error)) from None
        except OSError as error:
            raise SystemExit(str(os_failure(error))) from None

    def _generate(self, is_editable: bool, build_data: dict[str, Any]) -> None:
        if unknown := sorted(self.config.keys() - _HATCHLING_KEYS):
            raise failure(
                f"[tool.hatch.build.hooks.gen-ops] has no setting {unknown[0]!r}; "
                "the settings of gen-ops belong in [tool.gen-ops]"
            )
        project = find_project(Path(self.root))
        imports = refresh(project.imports)
        targets = () if project.only_imports else project.targets or (Target(),)
        # No cache: builds often run in a fresh folder that is never seen again.
        plans = [plan(target, cache=False) for target in targets]
        reports = [finish(False) for finish in plans]
        for done in imports:
            self._include_output(done.report, build_data)
            # A wheel is built from an sdist, and imports again.
            if self.target_name == "sdist":
                self._include(filter(Path.is_file, done.needs), build_data)
        for target, report in zip(targets, reports):
            if self.target_name == "sdist":
                needed = dependencies(target, project.file)
                self._include(filter(Path.is_file, needed), build_data)
            is_held = self._include_output(self._shipped(target, report), build_data)
            if emitter_of(target).language != "python":
                continue
            if not is_held:
                self._warn_of_absence(report)
                continue
            if has_kernels(target):
                if self.target_name == "wheel":
                    self._compile(target, is_editable, build_data)
                continue
            files = self._module_files(target, report.folder)
            compiled = [file for file in files if is_library(file)]
            libraries = _libraries(target, report.folder) + compiled
            self._include([*files, *libraries], build_data)
            if self.target_name == "wheel" and not is_editable:
                self._require_libraries(libraries, build_data)

    def _shipped(self, target: Target, report: Report) -> Report:
        """A wheel needs the library of kernels, but not what it is compiled from."""
        if self.target_name != "wheel" or not has_kernels(target):
            return report
        names = (*report.written, *report.unchanged)
        python = tuple(name for name in names if name.endswith((".py", ".typed")))
        return report._replace(written=(), unchanged=python)

    def _compile(
        self, target: Target, is_editable: bool, build_data: dict[str, Any]
    ) -> None:
        # An editable install is built again in the same place, so it uses the cache.
        built = compile_kernels(target, self.app.display_info, use_cache=is_editable)
        if built.messages:
            self.app.display_warning(built.messages)
        self._include([built.library], build_data)
        if not is_editable:
            build_data["pure_python"] = False
            if not build_data.get("infer_tag"):
                build_data.setdefault("tag", _KERNELS_TAG)

    def _module_files(self, target: Target, folder: Path) -> list[Path]:
        """The files of those `modules` that are the project's own."""
        roots = [p for p in (folder, *folder.parents) if p.is_relative_to(self.root)]
        found: list[Path] = []
        for module in target.options.get("modules", ()):
            for path in (root.joinpath(*module.split(".")) for root in roots):
                inside = walk(path)[1] if path.is_dir() else []
                found += [*inside, *path.parent.glob(f"{path.name}.*")]
        code = (f for f in found if f.suffix == ".py" or is_library(f))
        return list(filter(self._is_selected, code))

    def _warn_of_absence(self, report: Report) -> None:
        names = map(self._relative, report.paths)
        if self.target_name == "wheel" and not all(
            map(self._selection.path_is_excluded, names)
        ):
            self.app.display_warning(
                f"gen-ops: warning: the wheel does not hold {display(report.output)}; add "
                "it to `packages` in [tool.hatch.build.targets.wheel], or to `exclude` "
                "there if that is what you mean"
            )

    def _include_output(self, report: Report, build_data: dict[str, Any]) -> bool:
        for warning in report.warnings:
            self.app.display_warning(warning)
        return self._include(report.paths, build_data)

    def _include(self, paths: Iterable[Path], build_data: dict[str, Any]) -> bool:
        """Hatchling leaves git-ignored files out unless they are named as artifacts."""
        files = [self._relative(path) for path in paths if self._is_selected(path)]
        build_data["artifacts"] += [
            "/" + re.sub(r"[][*?\\]", r"\\\g<0>", file) for file in files
        ]
        return bool(files)

    def _require_libraries(
        self, libraries: Sequence[Path], build_data: dict[str, Any]
    ) -> None:
        config = self.build_config
        forced = {**config.force_include, **build_data.get("force_include", {})}
        copies = [Path(config.get_distribution_path(name)) for name in forced.values()]
        for library in libraries:
            name = self._relative(library)
            shipped = Path(config.get_distribution_path(name))
            if not any(shipped.is_relative_to(copy) for copy in copies):
                if self._selection.path_is_excluded(name):
                    continue
                self._refuse_lack(library)
            build_data.update(pure_python=False, infer_tag=True)
            if build_data.get("tag") == _KERNELS_TAG:  # this library may use Python
                del build_data["tag"]

    def _refuse_lack(self, library: Path) -> None:
        subject = f"the op library {display(library)}"
        if not library.is_file():
            raise failure(f"{subject} does not exist; build it before the wheel")
        if not self._is_selected(library):
            raise failure(
                f"{subject} lies outside what the wheel holds; move it into the package, "
                "or name it in the wheel's `exclude` if it is shipped in another way"
            )

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def _is_selected(self, path: Path) -> bool:
        wanted, name = self._selection, self._relative(path)
        try:  # these include the folder that hatchling picks if the settings name none
            roots = self.build_config.only_include
        except ValueError:
            roots = {}
        return (
            not name.startswith("../")
            and (not roots or any(map(Path(name).is_relative_to, roots.values())))
            and wanted.include_path(name, explicit=bool(wanted.only_include))
        )

    @cached_property
    def _selection(self) -> BuilderConfig:
        """The build's `include` and `exclude`, which hatchling does not apply to artifacts."""
        config = self.build_config
        target = {**config.target_config, "ignore-vcs": True}
        return _Selection(
            config.builder, config.root, config.plugin_name, config.build_config, target
        )


class _Selection(BuilderConfig):
    def default_global_exclude(self) -> list[str]:
        return []  # hatchling's own would leave out `.pyd` files, along with `.pyc`


def _libraries(target: Target, folder: Path) -> list[Path]:
    """An absolute path names a library of the user's machine, which is not shipped."""
    names = (n for n in target.options.get("libraries", ()) if not os.path.isabs(n))
    return [Path(os.path.normpath(folder / name)) for name in names]


@hookimpl
def hatch_register_build_hook() -> type[GenOpsHook]:
    return GenOpsHook
