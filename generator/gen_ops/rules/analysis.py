"""Checks the rules of one op as a whole, and finds what gives each size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..diagnostics import GenOpsError, Problems
from ..model import Arg, Attr, Op, RuleText
from .parser import parse
from .resolved import Binding, Rules, TensorRule, terms_of
from .tensors import TensorReader, has_rule, named, near_miss, spelling
from .tree import REST, Expression, Name, Number, Size, Wildcard, is_one_of, names_in
from .types import TypeChecker, misuse, scalar_type


def rules_of(op: Op, own_dtypes: Sequence[str], problems: Problems) -> Rules | None:
    """None if it has none. After an error, they hold what could be read."""
    members: list[Arg | Attr] = []
    slots: list[Arg | Attr | None] = []
    if op.signature:
        members, slots = [*op.inputs, *op.settable_attrs()], op.members_in(op.signature)
    listed = set(map(id, slots))
    left_out = [member for member in members if id(member) not in listed]
    has_keys = op.checks or op.sizes or op.returns is not None
    if not (has_keys or left_out or any(map(has_rule, (*op.inputs, *op.outputs)))):
        return None
    words = [slot.name for slot in op.signature.slots] if op.signature else []
    extra = [word for word, member in zip(words, slots) if member is None]
    return _Analysis(op, left_out, extra, own_dtypes, problems).rules()


class _Analysis:
    def __init__(
        self,
        op: Op,
        left_out: list[Arg | Attr],
        extra: list[str],
        own_dtypes: Sequence[str],
        problems: Problems,
    ) -> None:
        self._op, self._left_out, self._problems = op, left_out, problems
        self._attrs = {spelling(attr.name): attr for attr in op.settable_attrs()}
        taken = {*self._attrs, *(m.name for m in (*op.inputs, *op.attrs))}
        self._extra = [word for word in extra if word not in taken]
        ids = set(map(id, left_out))
        self._reader = TensorReader(
            op, self._attrs, ids, self._extra, own_dtypes, problems
        )

    def rules(self) -> Rules:
        op = self._op
        inputs, outputs = self._read(op.inputs, True), self._read(op.outputs, False)
        conditions = tuple(self._parsed(op.checks))
        added = self._added(inputs)
        given = [rule for rule in inputs if self._reader.is_required(rule.arg)]
        sizes = _bindings(given, lambda name: name not in added and self._is_free(name))
        passed = [rule for rule in inputs if not op.takes_none(rule.arg)]
        kernel_sizes = _bindings(passed, lambda name: name not in self._attrs)

        known = [*sizes, *(name for name, role in added.items() if role == "size")]
        chosen = self._chosen(known, outputs)
        checker = TypeChecker(op, self._attrs, known, self._problems)
        written = [size for rule in inputs for size in rule.shape or ()]
        written += [
            size
            for rule in outputs
            for size in rule.shape or ()
            if not is_one_of(size, chosen)
        ]
        for size in (*written, *chosen.values()):
            if not isinstance(size, Wildcard):
                checker.require(size, "int")
        for condition in conditions:
            checker.require(condition, "bool")
        self._check_indexes((*conditions, *terms_of(inputs)))
        self._check_rest((*inputs, *outputs), REST in sizes)
        self._check_outputs(outputs, known, kernel_sizes)

        return Rules(
            inputs=self._ordered(inputs),
            outputs=outputs,
            conditions=conditions,
            returns=None if op.returns is None else self._returns(op.returns),
            attrs=self._attrs,
            added=added,
            settled=tuple(m for m in self._left_out if _is_settled(m, sizes)),
            sizes=sizes,
            kernel_sizes=kernel_sizes,
            chosen=chosen,
            types=checker.types,
        )

    def _read(self, args: Iterable[Arg], are_inputs: bool) -> tuple[TensorRule, ...]:
        rules = (self._reader.read(arg, are_inputs) for arg in args if has_rule(arg))
        return tuple(filter(None, rules))

    def _parsed(self, texts: Iterable[RuleText]) -> Iterable[Expression]:
        for text in texts:
            try:
                yield parse(text)
            except GenOpsError as error:
                self._problems.errors += error.problems

    def _chosen(
        self, known: Sequence[str], outputs: tuple[TensorRule, ...]
    ) -> dict[str, Expression]:
        chosen = {}
        for size in self._op.sizes:
            name = size.name.text
            if name in known or name in self._attrs:
                fault = "has its value from the call, so the kernel cannot choose it"
            elif not any(Name(name) in (rule.shape or ()) for rule in outputs):
                fault = "must be a whole item in the shape of an output"
            else:
                chosen[name] = next(iter(self._parsed([size.at_most])), Number(0))
                continue
            self._problems.error(size.name.place, f"{name!r} {fault}")
        return chosen

    def _added(self, inputs: tuple[TensorRule, ...]) -> dict[str, str]:
        dtypes = {rule.dtype.name for rule in inputs if isinstance(rule.dtype, Name)}
        used = {name.name for name in names_in(*terms_of(inputs))}
        return {
            name: "dtype" if name in dtypes else "size"
            for name in self._extra
            if name in used
        }

    def _is_free(self, name: str) -> bool:
        """Whether an input's shape may give this name its value."""
        attr = self._attrs.get(name)
        if attr is None:
            return misuse(name, self._op, self._attrs) is None
        is_left_out = any(attr is member for member in self._left_out)
        return is_left_out and scalar_type(attr.type) == "int"

    def _check_indexes(self, terms: Iterable[Size]) -> None:
        """The length of a list is known now if it always has its default."""
        for name in names_in(*terms):
            attr = self._attrs.get(name.name)
            is_fixed = any(attr is member for member in self._left_out)
            if (
                attr
                and is_fixed
                and isinstance(attr.default, tuple)
                and name.index is not None
            ):
                count = len(attr.default)
                if not -count <= name.index < count:
                    message = f"{name.name!r} is always {[*attr.default]}, which has no such item"
                    self._problems.error(name.place, message)

    def _check_rest(self, rules: Sequence[TensorRule], is_given: bool) -> None:
        users = [rule for rule in rules if Wildcard.REST in (rule.shape or ())]
        # One alone is compared with nothing, so it needs no value.
        if is_given or (len(users) == 1 and users[0].like is None):
            return
        for rule in users:
            place = next(t.place for t in rule.arg.shape or () if t.text == REST)
            message = (
                "nothing gives these sizes; no required input has ... in its shape"
            )
            self._problems.error(place, message)

    def _check_outputs(
        self,
        outputs: tuple[TensorRule, ...],
        known: Sequence[str],
        kernel_sizes: dict[str, Binding],
    ) -> None:
        for name in names_in(*terms_of(outputs)):
            is_seen = name.name in kernel_sizes or name.name in self._attrs
            if name.name in known and not is_seen:
                self._problems.error(
                    name.place,
                    f"a fake kernel would not see {name.name!r}: the op has no such "
                    "attr, and no input that it requires has it as a whole item",
                )

    def _ordered(self, rules: tuple[TensorRule, ...]) -> tuple[TensorRule, ...]:
        by_arg = {id(rule.arg): rule for rule in rules}
        ordered: dict[int, TensorRule] = {}
        # What the caller gave is checked before anything is allocated.
        for rule in sorted(rules, key=lambda rule: rule.is_allocated):
            path: dict[int, TensorRule] = {}
            step: TensorRule | None = rule
            while step and id(step.arg) not in ordered and id(step.arg) not in path:
                path[id(step.arg)] = step
                step = by_arg.get(id(step.like))
            if step and id(step.arg) in path:
                names = [each.arg.name for each in (*path.values(), step)]
                cycle = " is like ".join(names[names.index(step.arg.name) :])
                self._problems.error(step.arg.place("like"), f"a cycle: {cycle}")
            ordered.update(reversed(path.items()))
        return tuple(ordered.values())

    def _returns(self, texts: Iterable[RuleText]) -> tuple[Arg, ...]:
        args = (*self._op.inputs, *self._op.outputs)
        chosen: list[Arg] = []
        for text in texts:
            name = text.text
            found = named(name, args)
            if not found:
                fault = f"names {name!r}, which is no input or output"
                fault += near_miss(name, args)
            elif len(found) > 1:
                fault = f"names {name!r}, which is both an input and an output"
            elif any(found[0] is arg for arg in chosen):
                fault = f"repeats {name!r}"
            else:
                chosen += found
                continue
            self._problems.error(text.place, f"'returns' {fault}")
        return tuple(chosen)


def _bindings(
    rules: Iterable[TensorRule], is_free: Callable[[str], bool]
) -> dict[str, Binding]:
    """Each name takes its value from the first shape that has it as a whole item."""
    found: dict[str, Binding] = {}
    for rule in rules:
        for position, size in enumerate(rule.shape or ()):
            if size is Wildcard.REST:
                found.setdefault(REST, Binding(rule, position))
            elif isinstance(size, Name) and size.index is None and is_free(size.name):
                found.setdefault(size.name, Binding(rule, position))
    return found


def _is_settled(member: Arg | Attr, sizes: dict[str, Binding]) -> bool:
    if member.has_default or member.optional:
        return True
    if isinstance(member, Arg):
        return member.like is not None
    return spelling(member.name) in sizes
