"""Finds the faults in templates that show before they are filled."""

from collections.abc import Iterable

import jinja2
from jinja2 import meta, nodes

#: With one of these a template may well use a name that nothing sets.
GUARDS = {"defined", "undefined", "default", "d"}


def check_templates(environment: jinja2.Environment, root: str, given: Iterable[str]) -> None:
    """Raises Jinja's error for bad syntax, or for a filter, template or name that is unknown."""
    trees: dict[str, nodes.Template] = {}
    _parse(environment, root, trees)
    # An included template sees the names of the one that includes it.
    known = {*given, *(name for tree in trees.values() for name in _names_set(tree))}
    for name, tree in trees.items():
        unknown = meta.find_undeclared_variables(tree) - known
        used = {node.name for node in tree.find_all((nodes.Test, nodes.Filter))}
        if unknown and not used & GUARDS:
            raise jinja2.UndefinedError(f"{min(unknown)!r} is undefined in {name}")


def _parse(environment: jinja2.Environment, name: str, trees: dict[str, nodes.Template]) -> None:
    """Compiles a template and those that it refers to."""
    assert environment.loader
    environment.get_template(name)
    tree = trees[name] = environment.parse(environment.loader.get_source(environment, name)[0])
    for node in tree.find_all((nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)):
        other = getattr(node, "template", None)
        if isinstance(other, nodes.Const) and other.value not in trees:
            try:
                _parse(environment, other.value, trees)
            except jinja2.TemplateNotFound:
                if not getattr(node, "ignore_missing", False):
                    raise


def _names_set(tree: nodes.Template) -> Iterable[str]:
    yield from (node.name for node in tree.find_all(nodes.Name) if node.ctx != "load")
    yield from (node.name for node in tree.find_all(nodes.Macro))
    yield from (node.target for node in tree.find_all(nodes.Import))
    for node in tree.find_all(nodes.FromImport):
        yield from (name if isinstance(name, str) else name[1] for name in node.names)
