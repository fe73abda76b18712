"""The commands and their flags."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from .. import __version__
from ..diagnostics import failure, hint
from ..engines import Option
from ..engines.registry import importable_names, importer_of
from ..project.import_jobs import import_options
from ..project.settings import find_project, target_options

_EXAMPLES = """examples:
  gen-ops init my_project --backend torch  start a project
  gen-ops                                  generate, as [tool.gen-ops] says
  gen-ops generate opdefs -o my_ops --backend numpy
  gen-ops build opdefs -o my_ops --kernels kernels.h
  gen-ops --check                          fail if the generated code is stale
  gen-ops import torch kernels.so -o opdefs
  gen-ops import onnx --domain com.microsoft -o opdefs
  gen-ops diff main:opdefs opdefs          does this branch break anyone?

exit status: 0 fine; 1 stale output, a breaking change or a wrong call; 2 bad input or usage"""
_OPS_FROM = "the name by which the code knows the ops' namespace, such as ._ops:ops"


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


def _destination(option: Option) -> str:
    # Apart from the commands' own, whatever a plug-in calls its options.
    return f"option {option.name}"


def _add_option(
    parser: argparse.ArgumentParser, option: Option, required: bool = False
) -> None:
    flag = option.spelling
    flags = ["-o", flag] if flag == "--output" else [flag]
    keywords: dict[str, Any] = {"help": option.help.replace("%", "%%")}
    if option.type is bool:
        keywords["action"] = argparse.BooleanOptionalAction
    else:
        keywords["type"] = _path if option.type is Path else option.type
        keywords["metavar"] = option.metavar or flag.lstrip("-").upper()
    if not flag.startswith("-"):
        count = "*" if option.many else None
        parser.add_argument(
            _destination(option), nargs=count, default=[] if count else None, **keywords
        )
        return
    if option.many:
        keywords.update(action="append", help=f"{keywords['help']}; repeatable")
    parser.add_argument(
        *flags, dest=_destination(option), required=required, **keywords
    )


def _add_paths(parser: argparse.ArgumentParser) -> None:
    summary = target_options()["paths"].help
    parser.add_argument(
        "paths", nargs="*", default=[], type=_path, metavar="PATH", help=summary
    )


def _add_output(parser: argparse.ArgumentParser, summary: str) -> None:
    parser.add_argument(
        "-o", "--output", type=_path, metavar="DIR", required=True, help=summary
    )


def _add_check(parser: argparse.ArgumentParser) -> None:
    summary = "write nothing; print a diff and exit with 1 if the output is stale"
    parser.add_argument("--check", action="store_true", help=summary)


def _add_generate(commands: Any, styles: Sequence[object]) -> None:
    example = "generate opdefs -o my_ops --backend numpy"
    summary = "generate a package (the default)"
    _add_targets(_command(commands, "generate", summary, example), styles)
    example = "build opdefs -o my_ops --kernels kernels.h"
    summary = "generate, and then compile C++ kernels"
    _add_targets(_command(commands, "build", summary, example), styles)


def _add_targets(parser: argparse.ArgumentParser, styles: Sequence[object]) -> None:
    options = list(target_options(styles).values())
    parser.set_defaults(target_options=options)
    add = parser.add_argument
    try:
        for option in options:
            _add_option(parser, option)
        _add_check(parser)
        add("--no-cache", action="store_true", help="neither read nor write the cache")
        summary = "list the inputs for Make, Ninja or CMake"
        add("--depfile", type=_path, metavar="FILE", help=summary)
    except argparse.ArgumentError as error:
        raise failure(f"a style's plug-in has a wrong option: {error}") from None


def _add_import(commands: Any, asked: list[str] | None) -> None:
    """Only the engine that is asked for is loaded, so that a broken one harms no other."""
    summary = "write YAML for an engine's ops"
    parent = _command(commands, "import", summary, "import ENGINE --help")
    if asked is None:
        return
    engines = parent.add_subparsers(dest="engine", required=True, metavar="ENGINE")
    if not asked or asked[0].startswith("-"):
        parent.epilog = f"engines: {', '.join(importable_names())}\n\n{parent.epilog}"
        return
    (name,) = asked
    importer = importer_of(name)
    example = f"import {name} {importer.example}"
    parser = _command(engines, name, importer.summary, example)
    try:
        _add_check(parser)
        for option in import_options(name):
            _add_option(parser, option, required=option.name == "output")
    except argparse.ArgumentError as error:
        raise failure(f"the engine {name!r} has a wrong option: {error}") from None


def _add_check_calls(commands: Any) -> None:
    summary = "compare the calls of PyTorch ops in Python source with their schemas"
    example = "check-calls my_ext --definitions opdefs"
    add = _command(commands, "check-calls", summary, example).add_argument
    add(
        "files",
        nargs="+",
        type=_path,
        metavar="FILE_OR_FOLDER",
        help="the Python to check",
    )
    summary = target_options()["paths"].help
    add(
        "--definitions",
        nargs="+",
        action="extend",
        type=_path,
        metavar="PATH",
        help=summary,
    )
    add("--ops-from", metavar="MODULE:NAME", help=_OPS_FROM)


def _add_adopt(commands: Any) -> None:
    summary = "replace hand-written forwarders to PyTorch ops with generated ones"
    example = "adopt my_ext/ops.py --definitions opdefs -o my_ext/_generated.py"
    add = _command(commands, "adopt", summary, example).add_argument
    add("file", type=_path, metavar="FILE.py", help="the file that has the forwarders")
    summary = "the folder of YAML files (default: as [tool.gen-ops] says)"
    add("--definitions", type=_path, metavar="DIR", help=summary)
    summary = "the file to generate"
    add("-o", "--output", type=_path, metavar="OUTPUT.py", required=True, help=summary)
    add("--ops-from", metavar="MODULE:NAME", help=_OPS_FROM)
    add(
        "--write",
        action="store_true",
        help="make the changes, in place of printing them",
    )


def _add_init(commands: Any) -> None:
    example = "init my_project --backend torch"
    init = _command(commands, "init", "start a project", example)
    summary = "the project's folder (default: the current one)"
    init.add_argument("folder", nargs="?", type=_path, metavar="DIR", help=summary)
    starter = init.add_mutually_exclusive_group()
    summary = "numpy, onnx, tensorflow or torch (default: a small engine of your own)"
    starter.add_argument("--backend", metavar="NAME", help=summary)
    summary = "a C++ kernel for PyTorch, JAX, TensorFlow and onnxruntime"
    starter.add_argument("--kernels", action="store_true", help=summary)


def build_parser(
    engine: list[str] | None, styles: Sequence[object] = ()
) -> tuple[argparse.ArgumentParser, list[str]]:
    """Also gives the commands. `engine` is what follows `import`, if that is the command."""
    parser = argparse.ArgumentParser(
        prog="gen-ops",
        description="Generates typed Python wrappers for ops defined in YAML.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"gen-ops {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    _add_generate(commands, styles)
    _add_import(commands, engine)
    _add_check_calls(commands)
    _add_adopt(commands)

    summary = "list changes, and whether they break callers or stored graphs"
    diff = _command(commands, "diff", summary, "diff main:opdefs opdefs")
    for side in ("old", "new"):
        diff.add_argument(
            side, metavar=side.upper(), help="a file, a folder or REV:path in git"
        )
    diff.add_argument(
        "--format",
        choices=("text", "json"),
        default="text",
        help="how to print the changes (default: text)",
    )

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
    _add_init(commands)
    return parser, list(commands.choices)


def parse(arguments: list[str]) -> argparse.Namespace:
    first = arguments[0] if arguments else "-"
    parser, commands = build_parser(arguments[1:2] if first == "import" else None)
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["generate", *arguments]
    elif not first.startswith("-") and first not in commands:
        raise failure(f"unknown command {first!r}{hint(first, commands)}")
    if arguments[0] in ("generate", "build"):
        # A plug-in's flags exist only once its style is known.
        finder = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        finder.add_argument("--style", nargs="?")
        styles = [finder.parse_known_args(arguments)[0].style]
        if not styles[0] and parser.parse_known_args(arguments)[1]:
            styles = [target.style for target in find_project(Path.cwd()).targets]
        if any(styles):
            parser, _ = build_parser(None, styles)
    return parser.parse_args(arguments)


def values_of(options: Iterable[Option], parsed: argparse.Namespace) -> dict[str, Any]:
    """By name; None, or an empty tuple, for an option that was not given."""
    values = {option: getattr(parsed, _destination(option)) for option in options}
    return {o.name: tuple(v or ()) if o.many else v for o, v in values.items()}
