"""The exceptions of Python, numpy and pandas for a value of the wrong type or rank."""

from grader.execution.error_patterns import ErrorPattern

_SCALAR_TYPE = r"(?:numpy\.)?(?:float|int|bool)\d*"
_FUNCTION_TYPE = "(?:function|method|ufunc|FunctionDispatcher)"
SCALAR_CONVERSION = "converted to Python scalars|cannot convert the series|must be real number"

_NOT_AN_INTEGER = "cannot be interpreted as an integer|only integer scalar arrays"
_REDUCTION = "(?P<function>max|min|sum|mean|std|var)"

#: These name the cause of a failed call of a library function.
CALL_PATTERNS = (
    ErrorPattern(
        "wrong-arguments.out",
        "output array is not acceptable|output operand requires a reduction|output array has wrong",
        line=r"\bnp\.(?P<function>dot|matmul)\(",
    ),
    ErrorPattern(
        "wrong-arguments.out",
        "return arrays must be of ArrayType",
        line=r"\bnp\.(?P<function>log|exp|square|sqrt|add|subtract|multiply)\((?:[^()]|\([^()]*\))*,",
    ),
    ErrorPattern(
        "wrong-arguments.dtype",
        "Cannot interpret '(?P<value>[\\d.]{1,9})' as a data type",
        line=r"^(?!.*\b(?:zeros|ones|empty|full|eye|array)\()",
    ),
    ErrorPattern(
        "wrong-arguments.axis",
        _NOT_AN_INTEGER,
        line=rf"^[^\[]*\bnp\.{_REDUCTION}\((?:[^(),]|\([^()]*\))*, *[\w.]+\)[^\[]*$",
    ),
    ErrorPattern("wrong-arguments.axis", "'str' object cannot be int", line=rf"\.{_REDUCTION}\("),
    ErrorPattern(
        "wrong-arguments.array-as-shape",
        "only integer scalar arrays|expected a sequence of integers",
        line=r"^[^(]*\bnp\.(?P<function>zeros|ones|empty)\(\w+\) *$",
    ),
    ErrorPattern(
        "wrong-arguments.transpose", _NOT_AN_INTEGER, line=r"(?<!np)\.transpose\([A-Za-z]"
    ),
    ErrorPattern("estimator-not-fitted", kind="NotFittedError"),
    ErrorPattern(
        "estimator-not-fitted",
        r"'StandardScaler' object has no attribute '(?:mean|scale|var)_'"
        r"|'(?:\w+Regression|Ridge)' object has no attribute '(?:coef|intercept)_'",
    ),
    ErrorPattern("wrong-arguments.scatter-format", "the third argument of scatter"),
    ErrorPattern(
        "wrong-arguments.plot-format",
        r"\A(?P<value>'.{1,30}') is not a valid (?P<subject>format string|value for \w+)",
    ),
    ErrorPattern("wrong-arguments.plot-option", r"\.set\(\) got an unexpected keyword argument"),
    ErrorPattern("wrong-arguments.where", "either both or neither of x and y"),
    ErrorPattern(
        "wrong-arguments.diag",
        "Input must be 1- or 2-d|diag requires an array",
        line=r"\b(?P<function>diag|diagonal)\(",
    ),
    ErrorPattern("wrong-arguments.exactly-one", r"(?P<function>\w+)\(\) takes exactly one arg"),
    ErrorPattern("wrong-arguments.invert", "ufunc 'invert' not", line=r"\binvert\("),
    ErrorPattern("wrong-arguments.statistics", "'ndarray' to numerator/denominator"),
    ErrorPattern("shapes-do-not-fit.polyfit", "expected 1D vector for x"),
    ErrorPattern("shapes-do-not-fit.solve-mismatch", r"\Asolve1?: Input operand 1 has a mismatch"),
    ErrorPattern("shapes-do-not-fit.matrix-reciprocal", kind="LinAlgError", line=r"\binv\(1 *\+"),
)
#: The first pattern that applies wins.
VALUE_PATTERNS = (
    ErrorPattern("array-as-condition.logical", "truth value of", line=r"\b(?:and|or|not)\b"),
    ErrorPattern(
        "array-as-condition.builtin",
        "truth value of",
        line=r"^(?!.*\b(?:if|elif|while|assert)\b).*?(?<![\w.])(?P<function>max|min)\(",
    ),
    ErrorPattern(
        "array-as-condition.builtin-or-if", "truth value of", line=r"(?<![\w.])(?:max|min)\("
    ),
    ErrorPattern("array-as-condition", "truth value of"),
    ErrorPattern("scalar-function", SCALAR_CONVERSION, line=r"\bmath\.\w+\("),
    ErrorPattern("scalar-function.conversion", SCALAR_CONVERSION, line=r"\bint\("),
    ErrorPattern("scalar-function.round", "define __round__"),
    ErrorPattern(
        "scalar-as-array.attribute",
        rf"'{_SCALAR_TYPE}' object has no attribute '(?P<attribute>shape|size|ndim|T|reshape|dot)'",
    ),
    ErrorPattern("scalar-as-array.loop", "'int' object is not iterable", line=r"\bfor\b"),
    ErrorPattern("scalar-as-array.unpacking", f"cannot unpack non-iterable {_SCALAR_TYPE}"),
    ErrorPattern(
        "scalar-as-array",
        rf"{_SCALAR_TYPE}' (?:has no len|object (?:is not (?:subscript|iter)|does not supp))"
        r"|invalid index to scalar|len\(\) of unsized|iteration over a 0-d|array is 0-dimensional",
    ),
    ErrorPattern(
        "missing-axis.index",
        r"array is (?P<rank>\d+)-dimensional, but (?P<index_count>\d+) were indexed",
    ),
    ErrorPattern("missing-axis.shape", "tuple index out of range", line=r"shape(?:\(\w+\))?\["),
    ErrorPattern("missing-axis.shape", "values to unpack", line=r"\bshape\b"),
    ErrorPattern(
        "missing-axis.concatenation",
        "axis 1 is out of bounds for array of dimension 1",
        line=r"^[^(]*\bnp\.(?:concatenate|append|insert)\(",
    ),
    ErrorPattern(
        "missing-axis.axis",
        r"axis (?P<axis>-?\d+) is out of bounds for array of dimension (?P<rank>\d+)",
    ),
    ErrorPattern(
        "unpacking-mismatch.zip",
        "values to unpack",
        line=r"\bfor \(?\w+, *\w+\)? in \(?\w+, *\w+\)?:",
    ),
    ErrorPattern("unpacking-mismatch", r"values to unpack \(expected (?P<target_count>\d+)"),
    ErrorPattern("index-out-of-range.list-assignment", "list assignment index out of range"),
    ErrorPattern("index-out-of-range.empty-array", "is out of bounds for axis 0 with size 0$"),
    ErrorPattern("not-a-whole-number.float-mask", "arrays used as indices must be of integer"),
    ErrorPattern("list-as-array.iterator", r"'(?:generator|map|zip|filter)'|sum\(generator\)"),
    ErrorPattern("list-as-array.set", "operand.*'set'", line=r"[-+*/] *\{|\} *[-+*/]"),
    ErrorPattern("not-a-whole-number.range", "only integer scalar arrays", line=r"\brange\(\w+\):"),
    ErrorPattern("not-a-whole-number.tuple", "'(?:tuple|list)' object cannot be interpreted as an"),
    ErrorPattern("not-a-whole-number.float", r"float\d*' object cannot be interpreted as an"),
    ErrorPattern("not-a-whole-number.float", r"single integer, got '(?:np\.float\d+\()?[\d.]+\)?'"),
    ErrorPattern(
        "list-as-array",
        "can't multiply sequence|can only concatenate list|list indices must be .* not tuple"
        "|(?:unsupported operand|bad operand|not supported between).*'list'"
        "|'list' object has no attribute '(?:shape|size|T|dot|reshape|sum|mean|transpose)'",
    ),
    ErrorPattern("tuple-as-value.assignment", "'tuple' object does not support item assignment"),
    ErrorPattern(
        "tuple-as-value.shape",
        "operand.*'tuple'",
        line=r"\.shape *[-+*/]|[-+*/] *\w+\.shape\b(?!\[)",
    ),
    ErrorPattern("function-as-value.exp", "operand.*ufunc'", line=r"\bexp *\*\*"),
    ErrorPattern("tuple-as-value", "(?:unsupported|bad) operand.*'tuple'|only concatenate tuple"),
    ErrorPattern("function-as-value", f"(?:operand|supported between).*{_FUNCTION_TYPE}'"),
    ErrorPattern("function-as-value.index", f"{_FUNCTION_TYPE}' object is not subscript"),
    ErrorPattern("function-as-value.index", "type '(?:range|int|float)' is not subscript"),
    ErrorPattern("text-as-number", "did not contain a loop with signature .*(?:StrDType|<U)"),
    ErrorPattern("text-as-number", r"only concatenate str|operand type.*'str'|not all arguments c"),
    ErrorPattern("text-as-number.format", "unsupported format string passed to"),
    ErrorPattern("integer-array", r"Cannot cast ufunc .* output from dtype\('float"),
    ErrorPattern("integer-array.power", "Integers to negative integer powers"),
    ErrorPattern("boolean-arithmetic", "numpy boolean (?:subtract|negative)"),
    ErrorPattern("boolean-arithmetic.complement", "ufunc 'invert' not", line=r"~\w"),
    ErrorPattern("boolean-arithmetic.bitwise", r"ufunc '(?:bitwise_and|bitwise_or|invert)' not"),
    ErrorPattern("singular-matrix", "Singular matrix"),
    ErrorPattern("overflow", kind="OverflowError"),
    ErrorPattern("assertion-failed", kind="AssertionError"),
    ErrorPattern("no-such-attribute.append", r"ndarray' object has no attribute 'append'"),
    ErrorPattern(
        "no-such-attribute.pandas",
        r"ndarray' object has no attribute '(?P<attribute>i?loc|values|columns|apply|to_numpy)'",
    ),
    ErrorPattern("no-such-key.named", r"(?P<key>'[^']{1,40}')$", kind="KeyError"),
    ErrorPattern("no-such-key", kind="KeyError|InvalidIndexError"),
    ErrorPattern("shapes-do-not-fit.python-labels", "matrices are not aligned|identically-labeled"),
    ErrorPattern(
        "shapes-do-not-fit.scalar-concatenation",
        "zero-dimensional arrays cannot|except for the concatenation axis",
        line=r"(?:stack|concatenate)\([(\[] *[\d.]+ *,|\bc_\[ *[\d.]+ *,",
    ),
    ErrorPattern(
        "shapes-do-not-fit.number-concatenated",
        "zero-dimensional arrays cannot be concatenated|same number of dimensions.* has 0 dim",
    ),
    ErrorPattern(
        "shapes-do-not-fit.ragged-array",
        "inhomogeneous",
        line=r"^\s*return np\.array\(\[\w+, *\w+\]|np\.array\(\[[\d.]+, *\w+\]",
    ),
    ErrorPattern("shapes-do-not-fit.python-rank", "must have same number of dimensions"),
    ErrorPattern(
        "shapes-do-not-fit.ones-row",
        "along dimension 0, the array at index 0 has size 1 ",
        line=r"\bones\(\(1,",
    ),
    ErrorPattern(
        "shapes-do-not-fit.python-concatenation",
        r"except for the concatenation axis.* along dimension (?P<axis>\d+)",
    ),
    ErrorPattern("shapes-do-not-fit.inverse-of-rectangle", "must be square"),
    ErrorPattern("shapes-do-not-fit.python-scalar-matmul", "does not have enough dimensions"),
    ErrorPattern(
        "shapes-do-not-fit.python-reshape",
        r"cannot reshape array of size (?P<size>\d+) into shape (?P<shape>\([^)]*\))",
    ),
    ErrorPattern(
        "shapes-do-not-fit.python-in-place",
        r"non-broadcastable output operand with shape (?P<left>\S+) .* shape (?P<right>\S+)",
    ),
)
