"""Generates during a hatchling build: `[tool.hatch.build.hooks.gen-ops]`."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

from ..diagnostics import GenOpsError
from .pipeline import plan
from .settings import Target, find_project


class GenOpsHook(BuildHookInterface):  # type: ignore[type-arg]
    PLUGIN_NAME = "gen-ops"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            # No cache: builds often run in a fresh folder that is never seen again.
            targets = find_project(Path(self.root)).targets or (Target(),)
            reports = [
                finish(False) for finish in [plan(t, cache=False) for t in targets]
            ]
        except GenOpsError as error:
            raise SystemExit(str(error)) from None
        wanted = self._selection_without_git()
        for report in reports:
            for warning in report.warnings:
                self.app.display_warning(warning)
            # Hatchling leaves git-ignored files out unless they are named as artifacts.
            folder = Path(os.path.relpath(report.output, self.root)).as_posix()
            files = (
                Path(folder, n).as_posix() for n in report.written + report.unchanged
            )
            build_data["artifacts"] += [
                "/" + re.sub(r"[][*?\\]", r"\\\g<0>", file)
                for file in files
                if wanted.include_path(file, explicit=bool(wanted.only_include))
            ]

    def _selection_without_git(self) -> BuilderConfig:
        """An artifact ships even if `include` or `exclude` says otherwise, so ask them."""
        config = self.build_config
        target = {**config.target_config, "ignore-vcs": True}
        return BuilderConfig(
            config.builder, config.root, config.plugin_name, config.build_config, target
        )


@hookimpl
def hatch_register_build_hook() -> type[GenOpsHook]:
    return GenOpsHook
