"""The checks that a definition adds to PyTorch's own: dtypes, `allowed` and `minimum`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ...api import Function
from ...languages import prose
from ...languages.python.file_scope import FileScope
from ...languages.python.layout import INDENT
from ...languages.python.literals import Field, f_string, literal, string
from ...model import KINDS, NONE, Arg, Attr, DType, ListOf, ObjectOf
from ...runtime.specs.attr_types import leaves_of, members_of
from .._torch.steps import CheckView, Helpers
from .._torch.types import in_pytorch

_INTS = {KINDS["int"], ObjectOf("torch.SymInt")}


class Checks:
    """Those of one function. They raise the same errors as the default style."""

    def __init__(
        self, function: Function, scope: FileScope, width: int, helpers: Helpers
    ) -> None:
        self._function, self._op, self._scope = function, function.op, scope
        self._width, self._helpers = width, helpers
        self._variables = function.variables

    def of_attrs(self) -> Iterator[CheckView | str]:
        plan = self._function.plan
        for attr in self._op.settable_attrs():
            if plan.attrs[attr.name] not in plan.constants:
                yield from self._limits(attr, plan.attrs[attr.name])

    def of_inputs(self) -> Iterator[CheckView]:
        op, plan = self._op, self._function.plan
        inputs = [
            arg for arg in op.inputs if plan.inputs[arg.name] not in plan.constants
        ]
        for arg in inputs:
            if isinstance(arg.item_type, DType):
                yield from self._dtypes([arg], [arg.item_type.name])
        for attr in (attr for attr in op.attrs if attr.name not in plan.attrs):
            if typed := [arg for arg in inputs if op.type_attr(arg) is attr]:
                yield from self._dtypes(typed, attr.allowed)
            yield from self._lengths(attr, [a for a in inputs if a.count == attr.name])

    def _say(self, builtin: str) -> str:
        return self._scope.builtin(builtin, self._variables)

    def _check(
        self, conditions: Sequence[str], error: str, complaint: str, found: str
    ) -> CheckView:
        parts: list[str | Field] = [
            f"{self._function.name}(): {complaint}, not ",
            Field(found),
        ]
        message = f_string(parts, self._width - 3 * len(INDENT))
        return CheckView(" and ".join(conditions), self._say(error), message)

    def _choices(self, values: Sequence[Any], are_dtypes: bool) -> tuple[str, str]:
        """The end of a test that a value is none of them, and how a message lists them."""
        values = in_pytorch(values) if are_dtypes else values
        code = [str(literal(value, self._scope.spell)) for value in values]
        shown = [repr(v) if isinstance(v, str) else str(literal(v)) for v in values]
        if len(values) == 1:
            return f"!= {code[0]}", shown[0]
        return f"not in ({', '.join(code)})", f"one of {', '.join(shown)}"

    def _limits(self, attr: Attr, name: str) -> Iterator[CheckView | str]:
        members = {member for member in members_of(attr.type) if member is not NONE}
        lists = {member for member in members if isinstance(member, ListOf)}
        is_given = [f"{name} is not None"] if self._op.takes_none(attr) else []
        is_list = is_given
        if lists and lists != members:
            classes = f"({self._say('list')}, {self._say('tuple')})"
            is_list = [f"{self._say('isinstance')}({name}, {classes})"]
        if attr.allowed:
            are_dtypes = KINDS["type"] in leaves_of(attr.type)
            differs, wanted = self._choices(attr.allowed, are_dtypes)
            if lists != members:
                is_one = [*is_given, f"not {is_list[0]}"] if lists else is_given
                tests, complaint = [
                    *is_one,
                    f"{name} {differs}",
                ], f"{name} must be {wanted}"
                yield self._check(tests, "ValueError", complaint, f"{name}!r")
            if lists:
                item = self._scope.unused("item")
                has_gaps = any(NONE in members_of(each.item) for each in lists)
                test = f"{item} is not None and " if has_gaps else ""
                test = (
                    f"{self._say('any')}({test}{item} {differs} for {item} in {name})"
                )
                complaint = f"each item of {name} must be {wanted}"
                yield self._check(
                    [*is_list, test], "ValueError", complaint, f"{name}!r"
                )
        if attr.minimum is not None and members == _INTS:
            # A SymInt may depend on data, so a plain `if` will not do.
            holds = f"{name} >= {attr.minimum}"
            holds = f"{name} is None or {holds}" if is_given else holds
            demand = string(
                f"{self._function.name}(): {name} must be at least {attr.minimum}"
            )
            yield f"{self._helpers('_check')}({holds}, {demand}, {name}={name})"
        elif attr.minimum is not None and KINDS["int"] in members:
            is_int = is_given
            if members != {KINDS["int"]}:
                is_int = [f"{self._say('isinstance')}({name}, {self._say('int')})"]
            tests = [*is_int, f"{name} < {attr.minimum}"]
            complaint = f"{name} must be at least {attr.minimum}"
            yield self._check(tests, "ValueError", complaint, name)
        if lists and attr.minimum:
            yield self._least_length(name, attr.minimum, is_list)

    def _least_length(self, name: str, least: int, is_list: list[str]) -> CheckView:
        length = f"{self._say('len')}({name})"
        complaint = f"the length of {name} must be at least {least}"
        return self._check(
            [*is_list, f"{length} < {least}"], "ValueError", complaint, length
        )

    def _lengths(self, count: Attr, lists: Sequence[Arg]) -> Iterator[CheckView]:
        """Of the lists whose length one attr gives."""
        names = self._function.plan.inputs
        earlier: list[tuple[str, str, list[str]]] = []
        for arg in lists:
            name = names[arg.name]
            length = f"{self._say('len')}({name})"
            is_given = [f"{name} is not None"] if arg.optional else []
            for other, other_length, other_is_given in earlier:
                tests = [*other_is_given, *is_given, f"{length} != {other_length}"]
                complaint = f"{name} must be as long as {other}"
                yield self._check(tests, "ValueError", complaint, length)
            if any(not is_optional for _, _, is_optional in earlier):
                continue  # it equals a list that is always there, and is checked
            earlier.append((name, length, is_given))
            if count.minimum:
                yield self._least_length(name, count.minimum, is_given)
            if count.allowed:
                differs, wanted = self._choices(count.allowed, False)
                tests = [*is_given, f"{length} {differs}"]
                complaint = f"the length of {name} must be {wanted}"
                yield self._check(tests, "ValueError", complaint, length)

    def _dtypes(
        self, args: Sequence[Arg], allowed: Sequence[str] | None
    ) -> Iterator[CheckView]:
        """Of inputs that share one dtype. None, numbers and fx's proxies have no dtype."""
        scope, op = self._scope, self._op
        names = [self._function.plan.inputs[arg.name] for arg in args]
        is_single = len(args) == 1 and not op.is_list(args[0])
        if is_single and not allowed:
            return

        def is_tensor(name: str) -> str:
            return f"{self._say('isinstance')}({name}, {scope.spell('torch')}.Tensor)"

        subject, dtypes = prose.joined(names), scope.unused("dtypes")
        has_dtype, dtype = is_tensor(names[0]), f"{names[0]}.dtype"
        if not is_single:
            items = [
                _items(name, arg) if op.is_list(arg) else name
                for name, arg in zip(names, args)
            ]
            tensor, dtype, has_dtype = scope.unused("t"), f"{dtypes}[0]", dtypes
            source = f"({', '.join(items)})" if len(items) > 1 else items[0].lstrip("*")
            setup = f"[{tensor}.dtype for {tensor} in {source} if {is_tensor(tensor)}]"
            test = f"{self._say('len')}({self._say('set')}({dtypes})) > 1"
            complaint = f"the tensors of {subject}" if len(args) == 1 else subject
            check = self._check(
                [test], "TypeError", f"{complaint} must have one dtype", dtypes
            )
            yield check._replace(setup=f"{dtypes} = {setup}")
        if allowed:
            differs, wanted = self._choices(allowed, True)
            complaint = f"the dtype of {subject} must be {wanted}"
            yield self._check(
                [has_dtype, f"{dtype} {differs}"], "TypeError", complaint, dtype
            )


def _items(name: str, arg: Arg) -> str:
    return f"*({name} or ())" if arg.optional else f"*{name}"
