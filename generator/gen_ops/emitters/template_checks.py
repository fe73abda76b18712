"""Finds the parts of a user's templates that Jinja would ignore in silence."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import jinja2
from jinja2 import nodes

from ..diagnostics import Place, Problems, Source, hint, text_of
from .built_in import TEMPLATES

BUILT_IN_PREFIX = "gen_ops/"


def check_templates(
    environment: jinja2.Environment,
    custom: Mapping[str, Source],
    built_in: Collection[str],
) -> None:
    problems, trees = Problems(), {}
    for name, source in custom.items():
        if name.endswith((".jinja", ".j2", ".jinja2")):
            try:
                trees[name] = environment.parse(text_of(source))
            except jinja2.TemplateSyntaxError as error:
                problems.error(Place(source, error.lineno), str(error.message))
    problems.raise_errors()
    mentioned = {c.value for tree in trees.values() for c in tree.find_all(nodes.Const)}
    # The targets of a project may share one folder of templates.
    for_other_styles = {path.name for path in TEMPLATES.rglob("[!_]*.jinja")}
    for name, source in custom.items():
        if name in built_in or (name in mentioned and name in trees):
            _check_child(name, source, trees, environment, built_in, problems)
        elif name in mentioned or name in for_other_styles:
            continue
        elif name in trees or f"{name}.jinja" in built_in:
            message = f"nothing uses a template of this name{hint(name, built_in)}"
            problems.error(Place(source), message)
    if not trees:
        problems.error(
            None, f"the templates folder holds none of {', '.join(built_in)}"
        )
    problems.raise_errors()


def _check_child(
    name: str,
    source: Source,
    trees: Mapping[str, nodes.Template],
    environment: jinja2.Environment,
    built_in: Collection[str],
    problems: Problems,
) -> None:
    """Of a template that extends another, Jinja renders only the blocks that both have."""
    extends = trees[name].find(nodes.Extends)
    if extends is None:
        return
    known: set[str] = set()
    seen, tree = {name}, trees[name]
    while link := tree.find(nodes.Extends):
        parent = str(getattr(link.template, "value", ""))
        if parent in seen:
            message = (
                f"a template cannot extend itself; extend {BUILT_IN_PREFIX + name!r}"
            )
            problems.error(Place(source, extends.lineno), message)
            return
        if parent not in trees:
            if parent.removeprefix(BUILT_IN_PREFIX) not in built_in:
                return  # its name is computed, or rendering will say that it is missing
            known.update(environment.get_template(parent).blocks)
            break
        seen.add(parent)
        tree = trees[parent]
        known.update(block.name for block in tree.find_all(nodes.Block))
    public = sorted(block for block in known if not block.startswith("_"))
    for node in _outside_blocks(trees[name]):
        place = Place(source, node.lineno)
        if isinstance(node, nodes.Block):
            if node.name not in public:
                problems.error(
                    place, f"unknown block {node.name!r}{hint(node.name, public)}"
                )
        elif node.lineno >= extends.lineno and not _is_blank(node):
            cure = f"put it in one of {', '.join(public)}"
            problems.error(place, f"text outside a block is never written; {cure}")


def _outside_blocks(node: nodes.Node) -> Iterator[nodes.Node]:
    """The outermost blocks, and the text and expressions that no block holds."""
    for child in node.iter_child_nodes():
        if isinstance(child, nodes.Block):
            yield child
        elif isinstance(child, nodes.Output):
            yield from child.nodes
        elif not isinstance(child, (nodes.Macro, nodes.AssignBlock)):
            yield from _outside_blocks(child)


def _is_blank(node: nodes.Node) -> bool:
    return isinstance(node, nodes.TemplateData) and not node.data.strip()
