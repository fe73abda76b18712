"""What a name stands for, where that is certain: `ops` after `ops = torch.ops._C`."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

DottedName = tuple[str, ...]
"""Such as `("torch", "ops", "_C")`. One from a relative import starts with `"."`."""

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(frozen=True)
class _Alias:
    value: ast.expr
    scope: Scope


_Value: TypeAlias = DottedName | _Alias | None
"""What a name is given: an import, an expression, or None for anything else."""


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: Scope | None = None
    bindings: dict[str, list[_Value]] = field(default_factory=dict)
    outer_names: dict[str, Scope] = field(default_factory=dict)
    """Where each name that is declared `global` lives."""
    _meanings: dict[str, DottedName | None] = field(default_factory=dict)

    def values_of(self, name: str) -> list[_Value]:
        return self.outer_names.get(name, self).bindings.setdefault(name, [])

    def bind(self, name: str, value: _Value) -> None:
        self.values_of(name).append(value)

    def resolve(self, node: ast.expr) -> DottedName | None:
        attributes: list[str] = []
        while not isinstance(node, ast.Name):
            match node:
                case ast.Attribute(value=owner, attr=name):
                    node = owner
                case ast.Call(
                    func=ast.Name(id="getattr"),
                    args=[owner, ast.Constant(value=str(name))],
                ):
                    node = owner
                case _:
                    return None
            attributes.insert(0, name)
        root = self._lookup(node.id)
        return root and (*root, *attributes)

    def _lookup(self, name: str) -> DottedName | None:
        """A name counts only if every assignment gives it the same, wherever those stand."""
        scope: Scope | None = self.outer_names.get(name, self)
        while scope and not (name in scope.bindings and scope._is_seen_from(self)):
            scope = scope.parent
        if scope is None:
            return ("torch",) if name == "torch" else None  # as after `import *`
        if name not in scope._meanings:
            scope._meanings[name] = None  # which ends a circle of aliases
            with contextlib.suppress(RecursionError):  # as from hundreds of aliases
                scope._meanings[name] = scope._meaning_of(name)
        return scope._meanings[name]

    def _meaning_of(self, name: str) -> DottedName | None:
        meaning = None
        for value in self.bindings[name]:
            if isinstance(value, _Alias):
                value = value.scope.resolve(value.value)
            if value is None or meaning not in (None, value):
                return None
            meaning = value
        return meaning

    def _is_seen_from(self, inner: Scope) -> bool:
        return inner is self or not isinstance(self.node, ast.ClassDef)


def scoped_calls(tree: ast.Module) -> tuple[Scope, list[tuple[ast.Call, Scope]]]:
    """The module's scope, and each call with the scope that it is in, in the file's order."""
    module, calls = Scope(tree), []
    aliases: set[int] = set()
    pending: list[tuple[ast.AST, Scope]] = [(tree, module)]
    while pending:
        node, scope = pending.pop()
        if isinstance(node, ast.Call):
            calls.append((node, scope))
        _bind(node, scope, module, aliases)
        pending += reversed(list(_children(node, scope)))
    return module, calls


def _children(node: ast.AST, scope: Scope) -> Iterator[tuple[ast.AST, Scope]]:
    is_scope = isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef))
    inner = Scope(node, scope) if is_scope else scope
    return ((child, inner) for child in ast.iter_child_nodes(node))


def _bind(node: ast.AST, scope: Scope, module: Scope, aliases: set[int]) -> None:
    """`aliases` gains the ids of the targets whose values are known."""
    match node:
        case ast.Import(names=names):
            for each in names:
                words = tuple(each.name.split("."))
                scope.bind(each.asname or words[0], words if each.asname else words[:1])
        case ast.ImportFrom(module=source, names=names, level=level):
            start = (".",) if level else ()
            words = (*start, *(source.split(".") if source else ()))
            for each in names:
                scope.bind(each.asname or each.name, (*words, each.name))
        case ast.Assign(targets=targets, value=value):
            _bind_aliases(targets, value, scope, aliases)
        case ast.AnnAssign(target=target, value=value):
            _bind_aliases([target], value, scope, aliases)
        case ast.Global(names=declared):
            scope.outer_names.update(dict.fromkeys(declared, module))
        case ast.Nonlocal(names=declared):
            # Its home may be any function around this one, so none of them is certain.
            outer: Scope | None = scope
            while outer and outer is not module:
                for name in declared:
                    outer.bind(name, None)
                outer = outer.parent
        case ast.Name(id=name, ctx=ast.Store()) if id(node) not in aliases:
            scope.bind(name, None)
        case ast.arg(arg=name):
            scope.bind(name, None)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            scope.bind(node.name, None)
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            scope.bind(name, None)


def _bind_aliases(
    targets: list[ast.expr], value: ast.expr | None, scope: Scope, aliases: set[int]
) -> None:
    # `ops = None`, as after a failed import, leaves nothing that could be called.
    is_none = isinstance(value, ast.Constant) and value.value is None
    values = [] if value is None or is_none else [_Alias(value, scope)]
    for target in targets:
        if isinstance(target, ast.Name):
            aliases.add(id(target))
            scope.values_of(target.id).extend(values)
