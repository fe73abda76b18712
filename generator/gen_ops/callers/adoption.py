"""Decides which of a file's functions can be generated, by generating them and comparing."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..definitions.dump import dump_override
from ..definitions.reading import Libraries
from ..diagnostics import GenOpsError, Place, Source
from ..model import NO_DEFAULT, Op, escape_invisible
from .forwarders import Forwarder, Stays, read_forwarder
from .names import Scope, scoped_calls
from .op_calls import Catalogue
from .overrides import HEAD, TYPE_WORDS, is_same, override_for, selector
from .python_files import PythonFile
from .remarks import Remarks, remarks_on, text_of

_Def = ast.FunctionDef | ast.AsyncFunctionDef
_SECTION_TITLES = {"args", "arguments", "parameters", "return", "returns"}


class Stayer(NamedTuple):
    name: str
    place: Place
    reason: str


@dataclass(frozen=True)
class Candidate:
    node: ast.FunctionDef
    forwarder: Forwarder
    remarks: Remarks
    override: str
    constraint: str
    """Names what already shapes the op's function, for the end of a message."""


class Adoption(NamedTuple):
    adopted: list[Candidate]
    staying: list[Stayer]
    overrides: str
    code: str
    """The generated file, without its header."""


def adopt(
    file: PythonFile,
    libraries: Libraries,
    catalogue: Catalogue,
    overrides_name: str,
    generate: Callable[[Source], str],
    dependency: int | None,
    present: Mapping[str, str],
) -> Adoption:
    """`generate` gives the code that the definitions make with one more file of overrides.

    `dependency` is the line from which the file may import that code. `present` names
    the function that the output has already for an op, which must not change.
    """
    staying: list[Stayer] = []

    def leave(node: _Def, reason: object) -> None:
        staying.append(Stayer(node.name, file.place(node), str(reason)))

    queues: dict[str, list[Candidate]] = {}
    """By op, the functions that may still become its one function."""
    for node, found in _functions(file, catalogue):
        try:
            if isinstance(found, Stays):
                raise found
            assert isinstance(node, ast.FunctionDef)
            if dependency is None or node.lineno < dependency:
                raise Stays("the file may run up to it without importing the ops")
            candidate = _candidate(node, found, file, libraries, present)
            queues.setdefault(found.op.key, []).append(candidate)
        except Stays as reason:
            leave(node, reason)

    text = code = ""
    while candidates := [queue[0] for queue in queues.values() if queue]:
        text = HEAD + "\n".join(candidate.override for candidate in candidates)
        source = Source(overrides_name, text.encode())
        try:
            code = generate(source)
        except GenOpsError as error:
            faults = _faults_in_overrides(error, source, candidates)
        else:
            faults = _differences(code, candidates, catalogue)
        if not faults:
            break
        for queue in queues.values():
            if queue and queue[0].node.name in faults:
                failed = queue.pop(0)
                leave(failed.node, faults[failed.node.name] + failed.constraint)
    for first, *others in filter(None, queues.values()):
        for other in others:
            leave(other.node, f"{first.node.name} is the function of the same op")
    staying.sort(key=lambda stayer: stayer.place.line)
    return Adoption(candidates, staying, text, code)


def function_names(file: PythonFile, catalogue: Catalogue) -> dict[str, str]:
    """By the key of each op that a generated file calls, the name of its function."""
    names: dict[str, str] = {}
    for call, scope in scoped_calls(file.tree)[1]:
        callee = catalogue.callee(call, scope)
        if callee and isinstance(scope.node, ast.FunctionDef):
            key = str(callee).removesuffix(".default")
            names.setdefault(
                next((op.key for op in catalogue.overloads(callee)), key),
                scope.node.name,
            )
    return names


def _functions(
    file: PythonFile, catalogue: Catalogue
) -> Iterator[tuple[_Def, Forwarder | Stays]]:
    """Each function that calls an op, as a forwarder or with the reason why it is none."""
    module, calls = scoped_calls(file.tree)
    by_function: dict[_Def, list[tuple[ast.Call, Scope]]] = {}
    for call, scope in calls:
        owner: Scope | None = scope
        while owner and not isinstance(owner.node, _Def):
            owner = owner.parent
        if owner and isinstance(owner.node, _Def) and catalogue.callee(call, scope):
            by_function.setdefault(owner.node, []).append((call, scope))
    top_level = set(map(id, file.tree.body))
    for node, ((call, scope), *others) in by_function.items():
        try:
            if id(node) not in top_level:
                raise Stays("it is not at the top level of the file")
            if others or isinstance(node, ast.AsyncFunctionDef):
                raise Stays("it does more than call the op")
            if len(module.bindings[node.name]) > 1:
                raise Stays("the file gives its name another value too")
            yield node, read_forwarder(node, call, scope, catalogue)
        except Stays as reason:
            yield node, reason
        except RecursionError:
            yield node, Stays("its call is nested too deeply to read")


def _candidate(
    node: ast.FunctionDef,
    forwarder: Forwarder,
    file: PythonFile,
    libraries: Libraries,
    present: Mapping[str, str],
) -> Candidate:
    op, remarks = forwarder.op, remarks_on(node, file)
    namesakes = [other for other in libraries.merged.ops if other.name == op.name]
    merged = next(other for other in namesakes if other.key == op.key)
    has_namesake = any(other.domain != op.domain for other in namesakes)
    docstring = ast.get_docstring(node) or ""
    heading = (escape_invisible(text_of(file.comments[n])) for n in remarks.heading)
    override = "".join(f"  # {text}\n" for text in heading if text)
    if op.key in present:
        override += dump_override(selector(op, has_namesake))
        constraint = f"; the output already has {present[op.key]} for this op"
    else:
        override += override_for(forwarder, docstring, remarks, merged, has_namesake)
        place = _overridden_at(op, merged)
        constraint = f"; see the override at {place}" if place else ""
    return Candidate(node, forwarder, remarks, override, constraint)


def _overridden_at(defined: Op, merged: Op) -> Place | None:
    pairs = zip(*((op, *op.inputs, *op.attrs) for op in (defined, merged)))
    places = (
        place
        for old, new in pairs
        for key, place in new.places.items()
        if place is not old.places.get(key)
    )
    return next(places, None)


def _faults_in_overrides(
    error: GenOpsError, source: Source, candidates: list[Candidate]
) -> dict[str, str]:
    """An error in one function's override is that function's alone. Any other is raised."""
    owners = [""] * (HEAD.count("\n") + 1)
    for candidate in candidates:
        owners += [candidate.node.name] * (candidate.override.count("\n") + 1)
    faults = {
        owners[place.line]: problem.message.partition(";")[0]
        for problem in error.problems
        for place in (problem.place, problem.other)
        if place and place.source is source and owners[place.line]
    }
    if not faults:
        raise error
    return faults


def _differences(
    code: str, candidates: list[Candidate], catalogue: Catalogue
) -> dict[str, str]:
    generated = PythonFile(Source("generated", code.encode()))
    functions = {
        node.name: (node, found) for node, found in _functions(generated, catalogue)
    }
    faults = {}
    for candidate in candidates:
        name = candidate.node.name
        fault = "be missing, or have another name"
        if name in functions:
            fault = _difference(candidate, *functions[name])
        if fault:
            faults[name] = f"the generated function would {fault}"
    return faults


def _difference(candidate: Candidate, node: _Def, new: Forwarder | Stays) -> str:
    old = candidate.forwarder
    if isinstance(new, Stays):
        return "do more than pass its arguments on"
    if [p[:2] for p in old.parameters] != [p[:2] for p in new.parameters]:
        return "have other parameters"
    for was, now in zip(old.parameters, new.parameters):
        is_equal = was.default is now.default or (
            was.default is not NO_DEFAULT
            and was.default == now.default
            and isinstance(was.default, bool) == isinstance(now.default, bool)
        )
        if not is_equal:
            return f"give {was.name} another default"
    if new.op is not old.op or not all(
        is_same(value, new.arguments[name]) or value == new.arguments[name]
        for name, value in old.arguments.items()
    ):
        return "pass other arguments"
    if new.returns != old.returns:
        return "return something else"
    remarks = candidate.remarks
    texts = (
        ast.get_docstring(candidate.node),
        *remarks.paragraphs,
        *remarks.by_parameter.values(),
    )
    kept = _words(ast.get_docstring(node), ast.unparse(node.args), *old.arguments)
    lost = _words(*texts) - kept - _SECTION_TITLES - TYPE_WORDS
    return f"lose the word {min(lost)!r} of its docs" if lost else ""


def _words(*texts: str | None) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", (text or "").lower())}
