"""The corrections of Python's run-time errors, which let the rest of a solution be judged.

Each rule corrects every occurrence of its defect, and applies only if the error's text shows it.
"""

import ast
import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches

import numpy as np

from grader.calls import CallError
from grader.grading.localization.corrections import (
    TEMPORARY_PREFIX,
    Correction,
    Splice,
    create_splice,
    drop_overlapping_splices,
)
from grader.grading.localization.model import EditKind
from grader.grading.localization.python_condition_corrections import (
    splice_array_branch,
    splice_array_condition,
    splice_scalar_operation,
)
from grader.grading.localization.python_function_tree import (
    FunctionTree,
    assign_before,
    insert_after,
    insert_before,
    is_list_value,
    list_names,
    replace_node,
)
from grader.grading.localization.python_syntax import get_function_name

#: Receives a node, its function and the error's text.
type _SpliceRule = Callable[[ast.AST, FunctionTree, str], Iterator[Splice]]

#: The names of other languages and of mathematics, with their names in numpy.
_NUMPY_NAMES = {
    "ln": "log",
    "avg": "mean",
    "stdev": "std",
    "inverse": "linalg.inv",
    "mul": "multiply",
    "pow": "power",
    "t": "transpose",
    "I": "linalg.inv",
}
#: The methods of other languages and libraries that give a length, and that append an item.
_LENGTH_NAMES = frozenset({"length", "len", "size", "count", "rows", "nrow", "nrows", "numel"})
_APPEND_NAMES = frozenset({"push", "push_back", "add"})
#: These convert a data frame to an array, or index it as one.
_FRAME_NAMES = frozenset({"values", "to_numpy", "iloc"})
_REDUCTION_NAMES = frozenset({"sum", "mean", "std", "var", "min", "max"})
_METHOD_NAMES = _REDUCTION_NAMES | {"copy", "transpose", "flatten", "ravel", "tolist"}
_BUILT_IN_NAMES = frozenset({"sum", "len", "max", "min", "list", "range"})
_CALLED_DIVISOR = re.compile(r"/ *[\d.]+ *\(")
_SEQUENCE_FUNCTIONS = frozenset(
    {"zeros", "ones", "empty", "hstack", "vstack", "column_stack", "concatenate", "array"}
)


def _find_numpy_name(name: str) -> str | None:
    """Return the path below `numpy` of the function that `name` stands for, or None."""
    if name in np.__all__:
        return name
    return f"linalg.{name}" if name in np.linalg.__all__ else _NUMPY_NAMES.get(name)


def _splice_missing_function(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield numpy's function for one that does not exist, or that takes only scalars."""
    is_scalar_error = bool(re.search("scalar|real number", text))
    match node:
        case ast.Attribute(ast.Name(id="np" | "numpy" | "math" as module), name):
            is_faulty = f"attribute '{name}'" in text or (module == "math" and is_scalar_error)
        case ast.Attribute(ast.Attribute(attr="linalg"), name):
            is_faulty = f"attribute '{name}'" in text
        case ast.Name(id="e" | "pi" as name) if name not in tree.variables:
            is_faulty = f"name '{name}' is not defined" in text
        case ast.Call(ast.Name(id=name) as function):
            is_imported = re.search(rf"from math import .*(?:\b{name}\b|\*)", tree.source.code)
            is_scalar = bool(is_imported) and is_scalar_error and name in ("exp", "log", "sqrt")
            is_faulty, node = is_scalar or f"name '{name}' is not defined" in text, function
        case _:
            return
    if is_faulty and name in ("length", "rows", "nrow"):
        yield replace_node(node, "len")
    elif is_faulty and (path := _find_numpy_name(name)):
        yield replace_node(node, f"{tree.numpy}.{path}")


def _splice_missing_attribute(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield the function or method that stands for an attribute which a value does not have."""
    if not isinstance(node, ast.Attribute) or f"object has no attribute '{node.attr}'" not in text:
        return
    name, receiver, parent = node.attr, node.value, tree.parents[node]
    if ast.unparse(receiver).partition(".")[0] in ("np", "numpy", "math"):
        return
    call = parent if isinstance(parent, ast.Call) and parent.func is node else None
    if name in _APPEND_NAMES and "'list'" in text:
        yield replace_node(node, f"{ast.unparse(receiver)}.append")
    elif name in _FRAME_NAMES:
        yield replace_node(call or node, ast.unparse(receiver))
    elif name in _LENGTH_NAMES:
        yield replace_node(call or node, f"len({ast.unparse(receiver)})")
    elif name not in ("append", "insert") and (path := _find_numpy_name(name)):
        arguments, keywords = (call.args, call.keywords) if call else ([], [])
        function_call = ast.Call(ast.Name(f"{tree.numpy}.{path}"), [receiver, *arguments], keywords)
        yield replace_node(call or node, ast.unparse(function_call))


def _splice_misspelt_name(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    if isinstance(node, ast.Name) and f"name '{node.id}' is not defined" in text:
        names = [each for each in tree.variables if each.lower() == node.id.lower()]
        names = names or get_close_matches(node.id, sorted(tree.variables), cutoff=0.75)
        if node.id in ("np", "math"):
            names = ["__import__('numpy')"]
        if len(names) == 1:
            yield replace_node(node, names[0])


def _splice_shadowing_name(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield another name for a variable that has the name of a function that is called."""
    if not (isinstance(node, ast.Name) and node.id in tree.variables):
        return
    is_function = node.id in _BUILT_IN_NAMES or tree.find_callee(ast.Call(node))
    is_called = getattr(tree.parents[node], "func", None) is node
    if is_function and not is_called and re.search("not callable|local var", text):
        yield insert_before(node, TEMPORARY_PREFIX)


def _splice_missing_initialization(
    node: ast.AST, tree: FunctionTree, text: str
) -> Iterator[Splice]:
    """Yield an initial value before the only loop around an update of an unbound variable."""
    loop, body = tree.parents.get(node), tree.root.body
    if not isinstance(loop, ast.For) or loop not in body:
        return
    match node:
        case ast.AugAssign(ast.Name(id=name)):
            value = "0"
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=name), "append"))):
            value = "[]"
        case ast.Assign([ast.Subscript(ast.Name(id=name), ast.Name())]):
            value = f"{tree.numpy}.zeros(len({ast.unparse(loop.iter)}))"
        case _:
            return
    is_unbound = f"local variable '{name}'" in text or f"name '{name}' is not defined" in text
    if is_unbound and not tree.list_assignments(name):
        previous = body[body.index(loop) - 1]
        if loop is body[0] or hasattr(previous, "body"):
            yield from assign_before(loop, name, value)
        else:
            yield insert_after(previous, f"; {name} = {value}")


def _splice_called_value(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield an index or a product in place of a call of a value."""
    if not isinstance(node, ast.Call) or "not callable" not in text:
        return
    function = node.func
    end = insert_after(function, "").end
    closing = insert_after(node, "").end
    name = get_function_name(node)
    is_attribute = isinstance(function, ast.Attribute) and name in ("shape", "size", "T")
    is_attribute &= ast.unparse(function) != f"np.{name}"
    is_variable = isinstance(function, ast.Name) and name in tree.variables
    is_index = all(isinstance(each, ast.Name | ast.Constant) for each in node.args)
    is_index &= "ndarray" in text or "list" in text or "tuple" in text
    if is_attribute and not node.args:
        yield Splice(end, closing, "")
    elif (is_attribute or is_variable) and is_index:
        yield Splice(end, closing, f"[{', '.join(map(ast.unparse, node.args))}]")
    elif is_variable or not isinstance(function, ast.Name | ast.Attribute | ast.Lambda):
        for factor in node.args[:1]:
            yield replace_node(node, f"({ast.unparse(ast.BinOp(function, ast.Mult(), factor))})")


def _splice_called_divisor(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield the reading of `a / 2(b)` in which `b` does not divide."""
    match node:
        case ast.BinOp(_, ast.Div(), ast.Call(ast.Constant() as divisor)) if "callable" in text:
            yield insert_after(divisor, " * ")


def _splice_uncalled_method(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    if isinstance(node, ast.Attribute) and node.attr in _METHOD_NAMES:
        is_called = getattr(tree.parents[node], "func", None) is node
        if not is_called and ast.unparse(node.value) not in ("np", "numpy"):
            yield insert_after(node, "()")


def _splice_uncalled_reduction(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield a call with an axis, since the missing parentheses do not show that it lacks one."""
    if getattr(node, "attr", "") in _REDUCTION_NAMES:
        yield from (e._replace(text="(0)") for e in _splice_uncalled_method(node, tree, text))


def _splice_indexed_function(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    if isinstance(node, ast.Subscript) and "not subscriptable" in text:
        function = ast.unparse(node.value)
        is_method = getattr(node.value, "attr", "") in {*_METHOD_NAMES, "append", "dot", "reshape"}
        is_own = tree.find_callee(ast.Call(node.value)) is not None
        if is_method or is_own or re.fullmatch(r"np\.[a-z]+|len|range|sum", function):
            yield replace_node(node, f"{function}({ast.unparse(node.slice)})")


def _splice_caret(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    if node is tree.root and re.search(r"xor|for \^", text):
        lines = tree.source.code.split("\n")
        for line in range(tree.root.lineno, (tree.root.end_lineno or 0) + 1):
            for caret in re.finditer(r"\^", lines[line - 1]):
                yield create_splice(tree.source, line, caret.span(), "**")


def _splice_growth(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield the way to extend an empty array or list that its type supports."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(id=name), "append"), [_])):
            if "no attribute 'append'" in text:
                for assignment in tree.list_assignments(name)[:1]:
                    # The empty splice makes the call's line the location.
                    yield from (replace_node(assignment.value, "[]"), insert_after(node, ""))
        case ast.Assign([ast.Subscript(ast.Name(id=name), ast.Name())], item):
            is_empty = any(ast.unparse(e.value) == "[]" for e in tree.list_assignments(name))
            if is_empty and "list assignment index" in text:
                yield replace_node(node, f"{name}.append({ast.unparse(item)})")


def _splice_missing_range(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    if isinstance(node, ast.For | ast.comprehension) and "'int' object is not iterable" in text:
        name = get_function_name(node.iter)
        if name not in ("range", "zip", "enumerate"):
            yield replace_node(node.iter, f"range({ast.unparse(node.iter)})")


def _splice_one_based_indices(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield the previous index for each literal index of an argument, if these count from 1."""
    if not (isinstance(node, ast.arg) and "IndexError" in text):
        return
    parents = (tree.parents[each] for each in list_names(tree.root, node.arg))
    indices = [each.slice for each in parents if isinstance(each, ast.Subscript)]
    literals = {e: e.value for e in indices if isinstance(e, ast.Constant) and type(e.value) is int}
    if {1, 2} <= {*literals.values()} and 0 not in literals.values():
        yield from (replace_node(each, f"{value} - 1") for each, value in literals.items())


def _splice_separate_items(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield one tuple in place of two arguments, for a numpy function that takes a sequence."""
    if get_function_name(node) in _SEQUENCE_FUNCTIONS and "TypeError" in text:
        match node:
            case ast.Call(args=[first, second]) if not isinstance(first, ast.Tuple):
                if not re.search(r"\b(?:int|float)", ast.unparse(second)):
                    yield from (insert_before(first, "("), insert_after(second, ")"))


def _splice_list_operand(node: ast.AST, tree: FunctionTree, text: str) -> Iterator[Splice]:
    """Yield an array in place of a list that is used as only an array can be."""
    if not re.search(r"\blist\b|multiply sequence", text):
        return
    if not (tree.is_list(node.id) if isinstance(node, ast.Name) else is_list_value(node)):
        return
    match tree.parents[node]:
        case ast.Attribute(attr=name) if hasattr(list, name) or not hasattr(np.ndarray, name):
            return
        case ast.Subscript(value, index, context):
            is_array_index = isinstance(index, ast.Tuple | ast.Compare)
            if not (value is node and is_array_index and isinstance(context, ast.Load)):
                return
        case ast.Attribute() | ast.BinOp() | ast.UnaryOp() | ast.Compare():
            pass
        case _:
            return
    yield replace_node(node, f"{tree.numpy}.array({ast.unparse(node)})")


#: The kind of each rule's corrections, and their title if the error's diagnosis states no cause.
_RULES: dict[_SpliceRule, tuple[EditKind, str]] = {
    _splice_missing_function: ("call", "A function does not exist, or takes only single numbers"),
    _splice_misspelt_name: ("name", "A name is misspelt"),
    _splice_shadowing_name: ("name", "A variable hides a function"),
    _splice_missing_initialization: ("insertion", "A variable has no initial value"),
    _splice_called_value: ("operator", "A value is called like a function"),
    _splice_called_divisor: ("operator", "A product lacks its *"),
    _splice_uncalled_method: ("call", "A method is not called"),
    _splice_uncalled_reduction: ("call", "A method is not called"),
    splice_array_condition: ("call", "A whole array is used as one condition"),
    splice_array_branch: ("condition", "A whole array is used as one condition"),
    splice_scalar_operation: ("call", "An operation for single numbers is given an array"),
    _splice_indexed_function: ("call", "A function is indexed with [ ]"),
    _splice_caret: ("operator", "^ is not a power in Python"),
    _splice_growth: ("call", "An array and a list are extended in different ways"),
    _splice_missing_range: ("call", "A loop runs over a number, not a range"),
    _splice_one_based_indices: ("index", "Indices count from 1, and not from 0"),
    _splice_separate_items: ("call", "The items of a sequence are passed separately"),
    _splice_list_operand: ("call", "A list is used as an array"),
    _splice_missing_attribute: ("call", "A value does not have this attribute"),
}


def list_error_corrections(tree: FunctionTree, error: CallError) -> Iterator[Correction]:
    """Yield the corrections of `tree` that may remove `error`."""
    for rule, (kind, title) in _RULES.items():
        found = (each for node in tree.nodes for each in rule(node, tree, error.message))
        if splices := drop_overlapping_splices(found):
            lines = [each.start[0] for each in splices]
            line = error.line if error.line in lines or kind == "insertion" else lines[0]
            correction = Correction(tree.source, line or lines[0], splices, kind, "effect", title)
            has_divisor = _CALLED_DIVISOR.search(tree.source.get_line(correction.line) or "")
            names = {each.text for each in splices}
            is_local = rule is _splice_misspelt_name and names <= tree.variables - {
                *tree.parameters
            }
            yield correction._replace(
                is_ambiguous=bool(has_divisor),
                has_alternative_line=is_local or rule in (_splice_growth, _splice_list_operand),
            )


def list_error_removals(tree: FunctionTree, error: CallError) -> Iterator[Correction]:
    """Yield the removal of the statement that raised `error`, if that computes no value."""
    if error.file != str(tree.source.path):
        return
    for node in (each for each in tree.nodes if getattr(each, "lineno", 0) == error.line):
        match node:
            case ast.Assign([ast.Name(id=name)], ast.Call() as call):
                if not ast.unparse(call).startswith((f"{name}.reshape(", f"np.reshape({name},")):
                    continue
                title = f"The shape in `{ast.unparse(call)}` does not fit the size of {name}"
            case ast.Expr(ast.Call(ast.Name(id="print"))) | ast.Assert():
                title = ""
            case _:
                continue
        yield tree.create_correction(node, [replace_node(node, "pass")], "removal", "effect", title)
