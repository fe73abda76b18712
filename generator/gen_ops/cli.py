"""The command line. Each command is a module of `commands`, imported when it is run."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import __version__
from .commands import console
from .errors import GenOpsError, failure, hint

_EXAMPLES = """examples:
  gen-ops init                             start a project in this folder
  gen-ops                                  generate, as [tool.gen-ops] says
  gen-ops generate opdefs -o my_ops --backend numpy
  gen-ops --check                          fail if the generated code is stale
  gen-ops import tensorflow kernels.so -o opdefs
  gen-ops import onnx --domain com.microsoft -o opdefs
  gen-ops diff main:opdefs opdefs          does this branch break anyone?

exit status: 0 fine; 1 stale output or a breaking change; 2 bad input or usage"""


def _path(text: str) -> Path:
    if not text:  # as from an unset shell variable; Path would take it for "."
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text)


def _command(
    commands: Any, name: str, summary: str, example: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  gen-ops {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    return parser


def _add_paths(parser: argparse.ArgumentParser) -> None:
    summary = "YAML files or folders (default: as [tool.gen-ops] says)"
    parser.add_argument("paths", nargs="*", type=_path, metavar="PATH", help=summary)


def _add_output(
    parser: argparse.ArgumentParser, summary: str, required: bool = True
) -> None:
    parser.add_argument(
        "-o", "--output", type=_path, metavar="DIR", required=required, help=summary
    )


def _add_check(parser: argparse.ArgumentParser) -> None:
    summary = "write nothing; print a diff and exit with 1 if the output is stale"
    parser.add_argument("--check", action="store_true", help=summary)


def _add_generate(commands: Any) -> None:
    example = "generate opdefs -o my_ops --backend numpy"
    parser = _command(commands, "generate", "generate a package (the default)", example)
    _add_paths(parser)
    _add_output(parser, "the package's folder", required=False)
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("--backend", metavar="B", help="numpy, tensorflow, onnx or your.module:object")
    add(
        "--library",
        dest="libraries",
        action="append",
        metavar="SO",
        help="an op library to load, relative to the package; repeatable",
    )
    add("--positional-attrs", action=switch, help="let callers give attrs by position")
    add(
        "--templates",
        type=_path,
        metavar="DIR",
        help="templates that extend the built-in ones",
    )
    add(
        "--standalone",
        action=switch,
        help="copy the runtime and backend into the package",
    )
    _add_check(parser)
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add(
        "--depfile",
        type=_path,
        metavar="FILE",
        help="list the inputs for Make, Ninja or CMake",
    )


def _add_import(commands: Any) -> None:
    summary = "write YAML for an engine's ops"
    parent = _command(commands, "import", summary, "import onnx --opset 21 -o opdefs")
    engines = parent.add_subparsers(dest="engine", required=True, metavar="ENGINE")
    example = "import tensorflow kernels.so -o opdefs"
    tensorflow = _command(engines, "tensorflow", "import TensorFlow ops", example)
    tensorflow.add_argument(
        "sources",
        nargs="*",
        type=_path,
        metavar="SOURCE",
        help="an op library or an OpList (default: the installed TensorFlow's ops)",
    )
    tensorflow.add_argument(
        "--api-defs",
        action="append",
        default=[],
        type=_path,
        metavar="DIR",
        help="api_def_*.pbtxt files to apply; repeatable, later ones win",
    )
    example = "import onnx --domain ai.onnx --domain com.microsoft -o opdefs"
    onnx = _command(engines, "onnx", "import ONNX and onnxruntime ops", example)
    onnx.add_argument("--opset", type=int, metavar="N", help="default: the newest")
    onnx.add_argument(
        "--domain",
        dest="domains",
        action="append",
        default=[],
        metavar="D",
        help="default: ai.onnx; repeatable",
    )
    for parser in (tensorflow, onnx):
        parser.add_argument(
            "--only",
            action="append",
            default=[],
            metavar="GLOB",
            help="keep the ops whose names match; repeatable",
        )
        _add_output(parser, "the folder for the YAML")


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="gen-ops",
        description="Generates typed Python wrappers for ops defined in YAML.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"gen-ops {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    _add_generate(commands)
    _add_import(commands)

    summary = "list changes, and whether they break callers or stored graphs"
    diff = _command(commands, "diff", summary, "diff main:opdefs opdefs")
    for side in ("old", "new"):
        diff.add_argument(
            side, metavar=side.upper(), help="a file, a folder or REV:path in git"
        )
    diff.add_argument("--format", choices=("text", "json"), default="text")

    docs = _command(
        commands, "docs", "write a Markdown reference", "docs -o docs/reference"
    )
    _add_paths(docs)
    _add_output(docs, "the folder for the pages")
    _add_check(docs)

    summary = "print an op's signature and docs, and what set its names and defaults"
    show = _command(commands, "show", summary, "show mat_mul")
    show.add_argument("op", metavar="OP", help="its engine name or Python name")
    _add_paths(show)

    _command(
        commands, "schema", "print the format's JSON Schema", "schema > ops.schema.json"
    )
    _command(commands, "init", "start a project in this folder", "init")
    return parser, list(commands.choices)


def _run(arguments: list[str]) -> int:
    parser, commands = _parser()
    first = arguments[0] if arguments else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["generate", *arguments]
    elif not first.startswith("-") and first not in commands:
        raise failure(f"unknown command {first!r}{hint(first, commands)}")
    options = parser.parse_args(arguments)
    name = "import_" if options.command == "import" else options.command
    status: int = importlib.import_module(f".commands.{name}", __package__).run(options)
    sys.stdout.flush()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except GenOpsError as error:
        console.errors(error)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        console.errors(failure(f"{where}{error.strerror or error}"))
    except KeyboardInterrupt:
        return 130
    return 2
