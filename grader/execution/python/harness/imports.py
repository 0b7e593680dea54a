"""Decides which packages a student may import, and splits import statements."""

import ast
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec

from grader.execution.python.harness import library_stubs
from grader.execution.python.harness.script import StudentScript
from grader.execution.python.harness.statements import TopLevelStatement


class NotAllowedError(ImportError):
    """The exercise forbids the package that the message names."""


def is_package_allowed(package: str, allowed_packages: Sequence[str] | None) -> bool:
    """Return whether a student may import `package`. `allowed_packages=None` allows any."""
    if allowed_packages is None:
        return True
    # importlib would bypass this check.
    is_standard = package in sys.stdlib_module_names and package != "importlib"
    return is_standard or package in ("numpy", *library_stubs.STUB_MODULES, *allowed_packages)


def split_imports(statement: TopLevelStatement) -> Iterator[TopLevelStatement]:
    """Yield one statement per imported name, so that a missing package does not fail the others."""
    node = statement.node
    if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
        for alias in node.names:
            yield TopLevelStatement(statement.path, type(node)(**{**vars(node), "names": [alias]}))
    else:
        yield statement


@cache
def list_missing_module_attributes(script: StudentScript, package: str) -> frozenset[str]:
    """Return the attributes of `package` that `script` uses, or none if it is installed."""
    if package in sys.modules or find_spec(package):
        return frozenset()
    trees = (each.node for each in script.statements if isinstance(each.node, ast.stmt))
    nodes = [node for tree in trees for node in ast.walk(tree)]
    aliases = (node for node in nodes if isinstance(node, ast.alias) and node.name == package)
    names = {alias.asname or package for alias in aliases}
    return frozenset(
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in names
    )
