"""Rules for a function that raises. Each needs evidence from the error, arguments and source."""

import re

from grader.calls import CallError
from grader.diagnosis import Diagnosis, create_diagnosis, has_trait
from grader.judge.causes.context import FailureContext

#: The inner sizes of a failed matrix product: from Octave, numpy's matmul and numpy's dot.
_INNER_SIZES = (
    r"operator \*: .*op1 is \d+x(?P<left>\d{1,9}), op2 is (?P<right>\d{1,9})x",
    r"size (?P<right>\d{1,9}) is different from (?P<left>\d{1,9})",
    r"not aligned: (?P<left>\d{1,9}) \(dim \d\) != (?P<right>\d{1,9})",
)
_CONCATENATION = r"(?:stack|concatenate|c_|append|insert|horzcat)\b|\A\["


def _get_error(context: FailureContext) -> CallError:
    return context.evaluation.errors[context.evaluation.select_case_to_report()]


def _get_error_code(context: FailureContext) -> str:
    """Return the code of the line that raised, or "" if that is outside the function."""
    error = _get_error(context)
    if error.file != str(context.solution.source.path):
        return ""
    return "; ".join(each.code for each in context.statements if each.line == error.line)


def _list_sizes(context: FailureContext) -> set[int]:
    """Return the numbers in the message of a shape error, and none for any other error."""
    error = _get_error(context)
    if not has_trait(error.diagnosis, "shape_error"):
        return set()
    return set(map(int, re.findall(r"(?<!op)\d{1,9}", error.message)))


def _normalize_products(code: str, is_octave: bool) -> str:
    """Return `code` without spaces, with @ for each matrix product and ' for each transpose."""
    code = code.removeprefix("return ").replace(" ", "")
    if is_octave:
        return re.sub(r"(?<!\.)\*", "@", code.replace(".'", "'"))
    code = re.sub(r"\.T\b|\.transpose\(\)", "'", code)
    code = re.sub(r"(?:np|numpy)\.(?:dot|matmul)\((\w++'?),", r"(\1@", code)
    return code.replace(".dot(", "@(")


def diagnose_extra_ones_column(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if ones are joined to a matrix that has them already, else None."""
    for name, matrix in context.find_array_arguments(rank=2).items():
        if not (matrix[:, :1] == 1).all() or matrix.shape[1] + 1 not in _list_sizes(context):
            continue
        for each in context.assignments:
            has_ones = re.search(r"\bones\b|\binsert\(", each.value)
            has_whole_matrix = re.search(
                rf"\b{name} *+[,)\]]", re.sub(r"(?:len|size)\(\w+", "", each.value)
            )
            if has_ones and has_whole_matrix and re.search(_CONCATENATION, each.value):
                line = each.statement.line
                return create_diagnosis("shapes-do-not-fit.ones-column", name=name, line=line)
    return None


def diagnose_row_vector(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if an Octave column argument is rebuilt as a row, else None."""
    if not context.is_octave:
        return None
    for name, vector in context.find_array_arguments(rank=1).items():
        if not re.search(rf"\b1x{vector.size}\b", _get_error(context).message):
            continue
        for each in context.assignments:
            is_row = re.fullmatch(r"\[[^;\n\]]*[, ][^;\n\]]*\]", each.value)
            if each.name == name and each.is_whole and is_row:
                line = each.statement.line
                return create_diagnosis("shapes-do-not-fit.row-vector", name=name, line=line)
    return None


def diagnose_size_vector(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if Octave's result of `size` is a number's divisor, else None."""
    if not context.is_octave or "op1 is 1x1, op2 is 1x2" not in _get_error(context).message:
        return None
    for each in context.assignments:
        is_divisor = re.search(rf"/[\s(\d.*]*+{each.name}\b(?!\s*\()", _get_error_code(context))
        if each.is_whole and is_divisor and re.fullmatch(r"size *\( *\w+ *\)", each.value):
            line = each.statement.line
            return create_diagnosis("shapes-do-not-fit.size-vector", name=each.name, line=line)
    return None


def diagnose_matrix_product(context: FailureContext) -> Diagnosis | None:
    """Return how a matrix argument is misused in the product that raised, or None."""
    message = _get_error(context).message
    match = next(filter(None, (re.search(pattern, message) for pattern in _INNER_SIZES)), None)
    if match is None:
        return None
    inner_sizes = int(match["left"]), int(match["right"])
    code = _normalize_products(_get_error_code(context), context.is_octave)
    reassigned = {each.name for each in context.assignments if each.is_whole}
    for name, matrix in context.find_array_arguments(rank=2).items():
        row_count, column_count = matrix.shape
        if name in reassigned:
            continue
        vectors = context.find_array_arguments(rank=1)
        vector = next((key for key, value in vectors.items() if value.size == column_count), None)
        if vector is None:
            continue
        fields = {"name": name, "vector": vector}
        has_wrong_order = re.search(rf"\b{vector}'?@\(?{name}\b(?!['(\[])", code)
        if has_wrong_order and inner_sizes in ((column_count, row_count), (1, row_count)):
            details = _get_error(context).diagnosis
            fields["details"] = details.message.partition(". ")[0] if details else ""
            return create_diagnosis("shapes-do-not-fit.operand-order", **fields)
        has_extra_transpose = re.search(rf"\b{name}'@\(?{vector}\b(?!['(\[])", code)
        if has_extra_transpose and inner_sizes == (row_count, column_count):
            return create_diagnosis("shapes-do-not-fit.extra-transpose", **fields)
        is_right_operand = re.search(rf"(?<!')@{name}\b(?!['(\[])", code)
        octave_shapes = f"op1 is {row_count}x1, op2 is {row_count}x{column_count})"
        if is_right_operand and octave_shapes in message:
            return create_diagnosis("shapes-do-not-fit.column-times-matrix", name=name)
        has_other_operand = re.search(rf"\b{name}@(?!\(?{vector}\b|\({name},)", code)
        if has_other_operand and inner_sizes == (column_count, row_count):
            sizes = {"row_count": row_count, "column_count": column_count}
            return create_diagnosis("shapes-do-not-fit.missing-transpose", name=name, **sizes)
    return None


def diagnose_single_product(context: FailureContext) -> Diagnosis | None:
    """Return how a matrix is misused if only the product that raised uses it, or else None.

    One product is no evidence that the whole function expects the transposed matrix.
    """
    if context.evaluation.select_case_to_report() not in context.evaluation.errors:
        return None
    code = " ".join(each.code for each in context.statements)
    for name in context.find_array_arguments(rank=2):
        if len(re.findall(rf"\b{name}\b", code)) != 1:
            return None
    return diagnose_matrix_product(context)


def diagnose_matrix_division(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if Octave's / fails to divide a number by an array, else None."""
    if re.search(r"operator /: .*op1 is 1x1,", _get_error(context).message):
        return create_diagnosis("shapes-do-not-fit.matrix-division")
    return None


def diagnose_element_wise_product(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if Python's * fails to broadcast a matrix argument, else None."""
    message = _get_error(context).message.replace(" ", "")
    code = _normalize_products(_get_error_code(context), context.is_octave)
    if "broadcasttogether" not in message:
        return None
    for name, matrix in context.find_array_arguments(rank=2).items():
        row_count, column_count = matrix.shape
        shapes = (f"({row_count},{column_count})", f"({column_count},{row_count})")
        is_factor = re.search(rf"\b{name}'?\*(?!\*)|(?<!\*)\*{name}\b(?!'?[@\[.])", code)
        if is_factor and any(shape in message for shape in shapes):
            return create_diagnosis("shapes-do-not-fit.element-wise", name=name)
    return None


def diagnose_sliced_vector(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if a vector's tail is combined with a whole vector, else None."""
    if not re.search("broadcast|operator [-+]", _get_error(context).message):
        return None
    code = _get_error_code(context)
    names = set(re.findall(r"\w+", code))
    # The slice may be in an operand that an earlier statement assigns.
    values = [each.value for each in context.assignments if each.name in names and each.is_whole]
    code = ";".join([code, *values]).replace(" ", "")
    for name, vector in context.find_array_arguments(rank=1).items():
        has_slice = re.search(rf"\b{name}(?:\[1:\]|\(2:\w+\))", code)
        if has_slice and {vector.size, vector.size - 1} <= _list_sizes(context):
            entry = "shapes-do-not-fit.sliced-vector"
            return create_diagnosis(entry, name=name, length=vector.size)
    return None


def diagnose_indexed_argument(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if Octave indexes a scalar argument, or with 0s and 1s, or else None."""
    match = re.match(r"(\w+)\((-?[\d.]+)", _get_error(context).message)
    if not (context.is_octave and match):
        return None
    name, code = match[1], _get_error_code(context)
    arguments = context.evaluation.select_case_to_report().arguments
    assigned = {each.name for each in context.assignments}
    if isinstance(arguments.get(name), int | float) and name not in assigned:
        return create_diagnosis("not-a-function.scalar-product", name=name)
    for index_name, vector in context.find_array_arguments(rank=1).items():
        is_mask = set(vector.tolist()) == {0, 1} and index_name not in assigned
        if is_mask and match[2] == "0" and re.search(rf"\b{name}\({index_name}[,)]", code):
            return create_diagnosis("index-zero.mask", name=index_name)
    return None


def diagnose_one_based_index(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if every case fails on a constant index one past a vector, or None."""
    message = _get_error(context).message
    match = re.search(r"index (\d{1,9}) is out of bounds for axis 0 with size \1$", message)
    if not match or context.evaluation.actual_outputs:
        return None
    size = int(match[1])
    for name, vector in context.find_array_arguments(rank=1).items():
        indices = set(re.findall(rf"\b{name}\[(\d+)", context.solution.body))
        is_counted_from_one = indices == {str(index + 1) for index in range(size)}
        is_indexed = f"{name}[{size}" in _get_error_code(context)
        if vector.size == size > 1 and is_counted_from_one and is_indexed:
            entry = "index-out-of-range.one-based"
            return create_diagnosis(entry, name=name, size=size, last_index=size - 1)
    return None


def diagnose_fixed_length(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if a variable index exceeds an array of a literal length, or else None."""
    message = _get_error(context).message
    bound = re.search(r"(?:out of bounds for axis 0 with size|out of bound) (\d{1,9})\b", message)
    # If an argument has that length too, the index is at fault, and not the allocation.
    sizes = {each.size for each in context.find_array_arguments(rank=1).values()}
    if not bound or int(bound[1]) in sizes or not sizes:
        return None
    allocation = rf"(?:\w+\.)?(?:zeros|ones|empty)\(+(?:1, *)?{bound[1]}(?:, *1?)?\)+[ ;]*"
    for each in context.assignments:
        is_indexed = re.search(rf"\b{each.name}[(\[][A-Za-z]\w*[,)\]]", _get_error_code(context))
        if each.is_whole and is_indexed and re.fullmatch(allocation, each.value):
            fields = {"name": each.name, "length": bound[1], "line": each.statement.line}
            return create_diagnosis("index-out-of-range.fixed-length", **fields)
    return None


def diagnose_row_for_column(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if a shape error follows arithmetic with a matrix's fixed row, or None."""
    error_line = _get_error(context).line or 0
    for name, matrix in context.find_array_arguments(rank=2).items():
        row = rf"\b{name}[(\[]\d,:[)\]]"
        for line, code, _ in context.statements:
            is_operand = re.search(rf"[-+*/@]{row}|{row}\.?[-+*/@]", code.replace(" ", ""))
            if is_operand and line <= error_line and matrix.shape[1] in _list_sizes(context):
                return create_diagnosis("shapes-do-not-fit.row-for-column", name=name, line=line)
    return None


def diagnose_singular_product(context: FailureContext) -> Diagnosis | None:
    """Return a diagnosis if a tall matrix times its transpose precedes a singular matrix error."""
    if "Singular matrix" not in _get_error(context).message:
        return None
    values = [(each, _normalize_products(each.value, False)) for each in context.assignments]
    for name, matrix in context.find_array_arguments(rank=2).items():
        transposes = [f"{name}'", f"np.transpose({name})"]
        transposes += [each.name for each, value in values if value in transposes]
        product = rf"(?<![\w.@]){name}@\(?(?:{'|'.join(map(re.escape, transposes))})(?![\w\[])"
        for line, code, _ in context.statements:
            is_tall = matrix.shape[0] > matrix.shape[1]
            if is_tall and re.search(product, _normalize_products(code, False)):
                return create_diagnosis("singular-matrix.operand-order", name=name, line=line)
    return None


def diagnose_misshapen_operand(context: FailureContext) -> Diagnosis | None:
    """Return the statement that gave an operand the shape in the error's message, or None."""
    error, error_code = _get_error(context), _get_error_code(context)
    if not has_trait(error.diagnosis, "shape_error"):
        return None
    shapes = set(re.findall(r"\d+x\d+|\([\d,]+\)", error.message))
    for name, matrix in context.find_array_arguments(rank=2).items():
        rows, columns = matrix.shape
        # For each cause: the code of the assignment, and the shapes that it leads to.
        causes = {
            "deleted-entry": (r"^\w+\(1\) *= *\[\]", {f"{columns}x1", f"{columns - 1}x1"}),
            "earlier-division": (r"= *1(?:\.0)? */ *\(1 *\+", {f"1x{rows}"}),
            "square-tiling": (
                r"\brepmat\(\w+, *\w+(?:\([^()]*\))?\)",
                {f"{rows}x{rows * columns}"},
            ),
            "row-statistic": (r"axis *= *1\)", {f"({rows},)", f"({rows},{columns})"}),
        }
        for each in context.assignments:
            line = each.statement.line
            if line > (error.line or 0) or "operator /" in error.message:
                continue
            if not re.search(rf"\b{each.name}\b", error_code):
                continue
            for variant, (pattern, required_shapes) in causes.items():
                if required_shapes <= shapes and re.search(pattern, each.statement.code):
                    fields = {"name": each.name, "matrix": name, "line": line}
                    return create_diagnosis(f"shapes-do-not-fit.{variant}", **fields)
    return None
