"""Compiles a package of kernels through its `CMakeLists.txt`."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import GenOpsError, display, failure, real
from . import cache
from .lock import locked
from .writer import replace_files

LIBRARY = "libkernels.so"

_STEP = re.compile(r"\[ *\d+(%|/\d+)\] ")
_BUILD_TOOL_LINE = re.compile(
    r"(g?make(\[\d+\])?|ninja): (\*\*\*|no work|build stopped|Entering|Leaving)"
)
_VARIABLES = re.compile(r"CXX|CXXFLAGS|LDFLAGS|CMAKE_(?!BUILD_PARALLEL_LEVEL)\w+")
"""CMake reads these only when it first configures a folder."""
_DEFINE_IT = (
    "Define a template in a header, and name each source file with --kernels. To link a "
    "library, add the package to a CMake project of your own."
)
_GET_COMPILER = "run `apt install g++ make` on Debian or Ubuntu, or `xcode-select --install` on macOS"

Progress = Callable[[str], None]


class Built(NamedTuple):
    library: Path
    is_new: bool
    messages: str
    """The compiler's warnings."""


def build(
    package: Path,
    sources: Sequence[Path],
    progress: Progress,
    use_cache: bool,
    check: bool,
) -> Built:
    """`sources` are the author's files. A failure or a `check` leaves the library as it is."""
    cmake = _find("cmake")
    if cmake is None:
        raise failure("compiling kernels needs CMake; run `pip install cmake`")
    configure = [cmake, "-S", str(real(package)), "-DGEN_OPS_IN_PLACE=OFF"]
    if "CMAKE_BUILD_TYPE" not in os.environ:
        configure.append("-DCMAKE_BUILD_TYPE=Release")
    if "CMAKE_GENERATOR" not in os.environ and (ninja := _find("ninja")):
        configure += ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={ninja}"]
    with _build_folder(package, configure, use_cache) as folder:
        progress(f"{display(package)}: configuring")
        status, messages = _run(
            [*configure, "-B", str(folder / "cmake")], lambda _: None
        )
        if status:
            shutil.rmtree(folder / "cmake", ignore_errors=True)
            raise _configuring_failure(messages)
        made = folder / "cmake/library" / LIBRARY
        command = [cmake, "--build", str(folder / "cmake"), "--config", "Release"]
        if "CMAKE_BUILD_PARALLEL_LEVEL" not in os.environ:
            command += ["--parallel", str(_core_count())]
        if _has_backdated_change(sources, folder):
            command.append("--clean-first")
        status, messages = _run(
            command, lambda line: progress(f"{display(package)}: {line}")
        )
        if status:
            if re.search("undefined (reference|symbol)", messages, re.IGNORECASE):
                messages += f"\n{_DEFINE_IT}"
            raise _failure(
                f"the kernels of {display(package)} do not compile", messages
            )
        library, data = package / LIBRARY, made.read_bytes()
        is_new = not library.is_file() or library.read_bytes() != data
        if is_new and not check:
            replace_files({library: data})
    return Built(library, is_new, messages)


def _find(program: str) -> str | None:
    """pip puts it beside Python, whose environment may not be activated."""
    return shutil.which(program) or shutil.which(
        program, path=sysconfig.get_path("scripts")
    )


def _core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def _build_folder(
    package: Path, configure: list[str], use_cache: bool
) -> Iterator[Path]:
    settings = [
        f"{k}={v}" for k, v in sorted(os.environ.items()) if _VARIABLES.fullmatch(k)
    ]
    folder = cache.entry_for(package, *configure, *settings)
    with contextlib.suppress(OSError):  # losing the cache costs only time
        if use_cache:
            folder.mkdir(parents=True, exist_ok=True)
    if use_cache and os.access(folder, os.W_OK):
        with locked(folder):
            yield folder
    else:
        with tempfile.TemporaryDirectory(prefix="gen-ops-") as temporary:
            yield Path(temporary)


def _has_backdated_change(sources: Sequence[Path], folder: Path) -> bool:
    """Make would miss a file that was replaced by an older one, as unpacking does."""
    found = False
    for source in sources:
        copy = folder / cache.digest([str(real(source))])
        data = source.read_bytes()
        if copy.exists() and copy.read_bytes() != data:
            found |= source.stat().st_mtime_ns <= copy.stat().st_mtime_ns
        copy.write_bytes(data)
    return found


def _run(command: list[str], show_step: Progress) -> tuple[int, str]:
    """Its exit status, and what the compiler or CMake said besides their progress."""
    messages, is_command = [], False
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            if step := _STEP.match(line):
                show_step(f"{step[0]}{_describe_step(line)}")
            elif not (
                is_command
                or line.startswith(("-- ", "FAILED: "))
                or _BUILD_TOOL_LINE.match(line)
            ):
                messages.append(line)
            is_command = line.startswith("FAILED: ")  # Ninja repeats the long command
    return process.returncode, "".join(messages).strip()


def _describe_step(line: str) -> str:
    source = re.search(r"([^/]+)\.o$", line)
    if source is None:
        return "linking"
    return (
        f"compiling {'the adapters' if source[1].startswith('unity_') else source[1]}"
    )


def _configuring_failure(messages: str) -> GenOpsError:
    named = shlex.split(os.environ.get("CXX", ""))[:1]
    if not any(map(shutil.which, named or ["c++", "g++", "clang++"])):
        cause = (
            f"CXX names {named[0]}, which is not installed"
            if named
            else "none is installed"
        )
        return failure(
            f"compiling kernels needs a C++17 compiler, and {cause}; {_GET_COMPILER}"
        )
    if not any(map(_find, ("ninja", "make", "gmake"))):
        return failure("compiling kernels needs Make or Ninja; run `pip install ninja`")
    return _failure("CMake could not prepare the build", messages)


def _failure(summary: str, messages: str) -> GenOpsError:
    return failure(f"{summary}:\n{messages.expandtabs()}")
