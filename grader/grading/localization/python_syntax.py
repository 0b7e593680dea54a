"""Parses a Python function, and finds what each of its statements assigns and returns."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import replace

from grader.grading.localization.model import StatementKind
from grader.submission.functions import FunctionDefinition, find_definitions
from grader.submission.model import Submission
from grader.submission.source import SourceFile

MAX_FUNCTION_COUNT = 12
MAX_FUNCTION_CHARACTERS = 20_000
_MAX_KEY_COUNT = 12
#: For each compound statement that is traced, the field of its header's expression.
HEADER_FIELDS = {ast.For: "iter", ast.While: "test", ast.If: "test"}
#: A class at module level, with its indented and empty lines.
_CLASS = re.compile(r"^class +(\w+).*(?:\n(?!\S).*)*", re.MULTILINE)
_MUTATING_METHODS = frozenset({"append", "extend", "insert", "fill", "sort"})


def _parse_statement(source: SourceFile, offset: int, length: int) -> ast.stmt | None:
    """Return the tree of the statement that `length` characters at `offset` complete, or None."""
    if offset < 0 or length > MAX_FUNCTION_CHARACTERS:
        return None
    start = source.code.rfind("\n", 0, offset) + 1
    text, line_offset = source.text[start : offset + length], source.code.count("\n", 0, start)
    is_indented = text[0].isspace()
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            node = ast.parse(f"if 1:\n{text}" if is_indented else text).body[0]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    if isinstance(node, ast.If):
        node, line_offset = node.body[0], line_offset - 1
    return ast.increment_lineno(node, line_offset)


def parse_function(definition: FunctionDefinition) -> ast.FunctionDef | None:
    """Return the tree of `definition` with the file's line numbers, or None if it has none."""
    if definition.is_alias:
        return None
    source, code = definition.source, definition.name + definition.header + definition.body
    node = _parse_statement(source, source.code.rfind(code), len(code))
    return node if isinstance(node, ast.FunctionDef) else None


def _parse_methods(source: SourceFile, match: re.Match[str]) -> list[ast.FunctionDef]:
    """Return the methods of the class that `match` spans. Each begins at its `def`."""
    node = _parse_statement(source, match.start(), len(match[0]))
    methods = (each for each in getattr(node, "body", ()) if isinstance(each, ast.FunctionDef))
    return [replace(each, decorator_list=[]) for each in methods]


def parse_functions(
    submission: Submission, part_name: str
) -> list[tuple[SourceFile, ast.FunctionDef]]:
    """Return the part's function, and then the helpers and the methods of the classes it uses.

    Returns [] if that function does not parse.
    """
    solution = submission.solutions[part_name]
    # The last definition of a name wins, and the solution's own file has priority.
    sources = sorted(submission.sources, key=lambda source: source is solution.source)
    helpers = {each.name: each for source in sources for each in find_definitions(source)}
    classes = {e[1]: (source, e) for source in sources for e in _CLASS.finditer(source.code)}
    for each in submission.solutions.values():
        helpers.pop(each.name, None)
    root = parse_function(solution)
    trees = [(solution.source, root)] if root else []
    for _, node in trees:
        for name in (each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
            if (helper := helpers.pop(name, None)) and (tree := parse_function(helper)):
                trees.append((helper.source, tree))
            elif name in classes:
                source, match = classes.pop(name)
                trees += [(source, each) for each in _parse_methods(source, match)]
            if len(trees) >= MAX_FUNCTION_COUNT:
                return trees[:MAX_FUNCTION_COUNT]
    return trees


def is_method(node: ast.FunctionDef) -> bool:
    """Return whether the first parameter of the function `node` is its object."""
    return [each.arg for each in node.args.args[:1]] == ["self"]


def get_function_name(node: ast.AST) -> str:
    """Return the name of the function or method that `node` calls, or "" if there is none."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def list_returned_names(node: ast.FunctionDef) -> tuple[str, ...]:
    """Return the variables in the last `return` of `node`, with "" for any other expression."""
    returns = [each for each in ast.walk(node) if isinstance(each, ast.Return) and each.value]
    if not returns:
        return ()
    value = max(returns, key=lambda each: each.lineno).value
    items = value.elts if isinstance(value, ast.Tuple) else [value]
    return tuple(item.id if isinstance(item, ast.Name) else "" for item in items)


def list_targets(node: ast.AST) -> Iterator[tuple[ast.Name, bool]]:
    """Yield each variable that `node` assigns, and whether it assigns only some of its entries."""
    match node:
        case ast.Name():
            yield node, False
        case ast.Assign(targets=items) | ast.Tuple(elts=items) | ast.List(elts=items):
            for item in items:
                yield from list_targets(item)
        case ast.AugAssign() | ast.For() | ast.AnnAssign(value=ast.expr()):
            yield from list_targets(node.target)
        case ast.Subscript() | ast.Attribute():
            yield from ((name, True) for name, _ in list_targets(node.value))
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name) as method)):
            if name in _MUTATING_METHODS and ast.unparse(method.value) not in ("np", "numpy"):
                yield from list_targets(method)


def list_comprehension_variables(node: ast.stmt) -> list[str]:
    """Return the variables that the comprehensions in the simple statement `node` bind."""
    clauses = () if hasattr(node, "body") else ast.walk(node)
    targets = (each.target for each in clauses if isinstance(each, ast.comprehension))
    return [name.id for target in targets for name, _ in list_targets(target)]


def list_keys(statements: Iterable[ast.stmt]) -> dict[str, list[str]]:
    """Return, by variable, the string keys and the attributes that `statements` give it."""
    keys: dict[str, dict[str, None]] = defaultdict(dict)
    for statement in (each for each in statements if isinstance(each, ast.Assign)):
        match statement.targets[0]:
            case ast.Attribute(ast.Name(id=name), key):
                keys[name][key] = None
            case ast.Subscript(ast.Name(id=name), ast.Constant(str(key))):
                keys[name][key] = None
            case ast.Name(id=name) if not isinstance(statement.value, ast.BinOp):
                # These are the labels of a table, or the keys of a dictionary.
                literals = (e for e in ast.walk(statement.value) if isinstance(e, ast.Constant))
                keys[name] |= {e.value: None for e in literals if isinstance(e.value, str)}
    return {name: list(each)[:_MAX_KEY_COUNT] for name, each in keys.items()}


def list_free_names(node: ast.FunctionDef) -> set[str]:
    """Return the names that the function `node` reads, and does not bind."""
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    bound_names = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    return {each.id for each in names} - bound_names - {each.arg for each in node.args.args}


def list_item_reads(node: ast.stmt) -> tuple[frozenset[str], ...]:
    """Return the names that each item reads if `node` returns a tuple, and otherwise ()."""
    if not (isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple)):
        return ()
    return tuple(
        frozenset(each.id for each in ast.walk(item) if isinstance(each, ast.Name))
        for item in node.value.elts
    )


def find_changed_line(original: ast.AST, edited: ast.AST) -> int | None:
    """Return the line of the smallest node that `edited` does not share with `original`."""
    old, new = list(ast.iter_child_nodes(original)), list(ast.iter_child_nodes(edited))
    line = getattr(original, "lineno", None)
    if type(original) is not type(edited) or len(old) != len(new):
        return line
    changed = [pair for pair in zip(old, new, strict=True) if pair[0] is not pair[1]]
    if len(changed) != 1:
        return line
    if isinstance(original, ast.BinOp) and changed[0][0] is original.op:
        return original.right.lineno
    return find_changed_line(*changed[0]) or line


def classify_node(node: ast.stmt, has_targets: bool) -> StatementKind:
    """Return the kind of the statement `node`, which assigns a variable if `has_targets`."""
    if isinstance(node, ast.For | ast.While):
        return "loop"
    if isinstance(node, ast.If):
        return "branch"
    if isinstance(node, ast.Return):
        return "return"
    return "assignment" if has_targets else "other"
