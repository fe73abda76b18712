"""Finds the line of the user's program that made a call."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from pathlib import Path
from types import FrameType

from ...runtime.toolkit import Package


@functools.cache
def _library_folders(package: Package | None) -> tuple[str, ...]:
    folders = [str(Path(__file__).parents[2]), *([package.folder] if package else [])]
    return tuple(folder + os.sep for folder in folders)


def user_frame(package: Package | None = None) -> FrameType:
    """The innermost frame outside gen-ops and the generated `package`."""
    folders, frame = _library_folders(package), sys._getframe(1)
    while frame.f_code.co_filename.startswith(folders) and frame.f_back:
        frame = frame.f_back
    return frame


def warn(message: str, package: Package | None = None) -> None:
    """Warns from the user's line."""
    frame: FrameType | None = sys._getframe()
    user, level = user_frame(package), 1
    while frame and frame is not user:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
