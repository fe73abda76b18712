"""Which function lives in which module, under what name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..diagnostics import Problems
from ..languages.python import names
from ..languages.python.names import OPERATORS
from ..model import Endpoint, Library, Op
from ..model.names import overloaded_name
from ..model.overriding import endpoints_override
from ..rules import rules_of
from .clashes import check_module_files, moving_hint, renaming_hint, settle_clashes
from .functions import Function
from .methods import Method, collect_methods
from .options import ApiOptions
from .rule_plans import refuse_changes_to_the_call
from .signatures import signature

METHODS_MODULE, METHODS_CLASS = "_methods", "TensorMethods"


@dataclass(frozen=True, slots=True)
class Api:
    """The functions of a library, and the modules that they are in."""

    ops: Mapping[str, tuple[Function, ...]]
    """By op key: the op's function, then its aliases. Skipped ops are absent."""
    modules: Mapping[str, tuple[Function, ...]]
    """Sorted by name; with every parent package, and the root as ``""``."""
    descriptions: Mapping[str, str]
    children: Mapping[str, list[str]]
    extras: Mapping[str, Mapping[str, Any]]
    """The `x-` keys of files, by module."""
    methods: Mapping[str, Method]
    flat: Mapping[str, Function]
    """The functions that the package itself exports, by name."""
    split: frozenset[str]
    options: ApiOptions

    @property
    def functions(self) -> list[Function]:
        """Every function and alias, in the order of the definitions."""
        return [function for own in self.ops.values() for function in own]

    def definition_of(self, function: Function) -> Function:
        """The function that an alias is another name for: the op's first that warns alike."""
        first = self.ops[function.op.key][0]
        return first if first.deprecated == function.deprecated else function

    def submodules(self, module: str) -> list[str]:
        return self.children.get(module, [])


def build_api(library: Library, options: ApiOptions, problems: Problems) -> Api:
    """Names each op's functions and parameters. What cannot be named goes to `problems`."""
    wanted = [
        function
        for op in library.ops
        if op.visibility != "skip"
        for function in _functions(op, library.dtypes, options, problems)
    ]
    ops: dict[str, list[Function]] = {}
    modules: dict[str, list[Function]] = {"": []}
    first_use: dict[str, Function] = {}
    for function in settle_clashes(wanted, problems):
        ops.setdefault(function.op.key, []).append(function)
        modules.setdefault(function.module, []).append(function)
        module = function.module
        while module and module not in first_use:
            first_use[module] = function
            modules.setdefault(module, [])
            module = module.rpartition(".")[0]
    methods = collect_methods(ops.values(), problems)
    flat = _flat(ops.values(), problems) if options.flat else {}
    reserved = options.reserved_modules
    if methods:
        reserved += (METHODS_MODULE, METHODS_CLASS)
    _check_modules(first_use, modules, flat, reserved, problems)
    descriptions = {
        names.module_name(k): text for k, text in library.descriptions.items()
    }
    extras = {names.module_name(name): keys for name, keys in library.extras.items()}
    if options.one_module:
        used = {names.module_name(own[0].op.module) for own in ops.values()}
        texts = (text for name, text in descriptions.items() if name in used)
        descriptions = {"": "\n\n".join(texts)}
        extras = {"": {k: v for keys in extras.values() for k, v in keys.items()}}
    children: dict[str, list[str]] = {}
    for parent, _, child in (name.rpartition(".") for name in sorted(first_use)):
        children.setdefault(parent, []).append(child)
    return Api(
        {key: tuple(functions) for key, functions in ops.items()},
        {name: tuple(modules[name]) for name in sorted(modules)},
        descriptions,
        children,
        extras,
        methods,
        flat,
        frozenset(map(names.module_name, library.split)),
        options,
    )


def _functions(
    op: Op, dtypes: Sequence[str], options: ApiOptions, problems: Problems
) -> list[Function]:
    rules = rules_of(op, dtypes, Problems())  # reading has reported their errors
    if rules and not options.runs_rules:
        refuse_changes_to_the_call(op, rules, problems)
    functions, (parameters, plan) = [], signature(op, rules, options, problems)
    for endpoint in op.endpoints or (Endpoint(name=op.name, places=op.places),):
        module, _, written = (
            endpoint.name.rpartition(".") if op.endpoints else ("", "", op.name)
        )
        if module and options.one_module:
            problems.error(
                endpoint.place(),
                f"the endpoint {endpoint.name} lies in the module {module}, but this "
                f"style writes one file; give it a name without a dot{_undotted(op)}",
            )
        elif module == "Tensor" or (module and written in OPERATORS):
            problems.warn(
                endpoint.place(),
                f"the endpoint {endpoint.name} is a function in the module {module}; "
                f"for a method of tensors, write 'methods: [{written}]'",
            )
        if op.overload and not op.endpoints:
            written = overloaded_name(op.name, op.overload)
        functions.append(
            Function(
                op,
                "" if options.one_module else names.module_name(module or op.module),
                names.function_name(written, op.visibility == "hidden", endpoint.exact),
                endpoint.deprecated or bool(op.deprecated),
                endpoint.place(),
                parameters,
                plan,
                written,
                {**op.extra, **endpoint.extra},
            )
        )
    return functions


def _undotted(op: Op) -> str:
    own = [replace(each, name=each.name.replace(".", "_")) for each in op.endpoints]
    return f", as in: {endpoints_override(op, own)}" if op.is_imported else ""


def _flat(ops: Iterable[list[Function]], problems: Problems) -> dict[str, Function]:
    flat: dict[str, Function] = {}
    for functions in ops:
        # Of an op's own aliases that share a name, a current one stands for them all.
        for function in sorted(functions, key=lambda function: function.deprecated):
            # `fft.fft` is reached through its module, which keeps that name.
            if function.hidden or function.name == function.module.partition(".")[0]:
                continue
            first = flat.setdefault(function.name, function)
            if first.op is not function.op:
                problems.error(
                    function.place,
                    f"with --flat, {first.path} and {function.path} would both be "
                    f"{function.name}; {renaming_hint(function, first)}",
                    first.place,
                )
    return flat


def _check_modules(
    first_use: Mapping[str, Function],
    modules: Mapping[str, list[Function]],
    flat: Mapping[str, Function],
    reserved: Sequence[str],
    problems: Problems,
) -> None:
    check_module_files(first_use, names.module_name, problems)
    by_path = {e.path: e for functions in modules.values() for e in functions}
    for module, function in first_use.items():
        place = function.module_place(names.module_name)
        if module.casefold() in reserved or module in reserved:
            message = f"the module name {module} is needed by gen-ops itself"
            problems.error(place, message + moving_hint(function))
        if rival := by_path.get(module):
            message = f"{module} would be both a module and a function"
            problems.error(place, f"{message}; {renaming_hint(rival)}", rival.place)
        if rival := flat.get(module):
            cure = "give the file another 'module'"
            message = (
                f"with --flat, {module} would be both a module and the function "
                f"{rival.path}; {renaming_hint(rival) if function.op.is_imported else cure}"
            )
            problems.error(place, message, rival.place)
