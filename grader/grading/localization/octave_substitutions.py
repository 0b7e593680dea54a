"""The Octave operators and functions that an edit substitutes or inserts."""

#: For each operator, the replacements that cost 1, and those that cost 1.5.
SIMILAR_OPERATORS = {
    "+": ("-", "* .* ./"),
    "-": ("+", "* .*"),
    "*": (".* /", "+ - ^ .^ \\"),
    ".*": ("* ./", "+ - .^"),
    "/": ("./ *", "\\"),
    "./": ("/ .*", "-"),
    "\\": ("/ *", ""),
    "^": (".^", "*"),
    ".^": ("^", ".*"),
    "<": ("<= >", ">= =="),
    "<=": ("< >= ==", ">"),
    ">": (">= <", "<= =="),
    ">=": ("> <= ==", "<"),
    "==": ("~=", ">= <="),
    "~=": ("==", "< >"),
    "!=": ("==", "< >"),
    "&&": ("|| &", ""),
    "||": ("&& |", ""),
    "&": ("|", ""),
    "|": ("&", ""),
    "=": ("+=", "-="),
    "+=": ("-= =", ""),
    "-=": ("+= =", ""),
    "*=": ("/= .*=", "="),
    "/=": ("*= ./=", "="),
}
#: Groups of functions that are mistaken for each other.
SIMILAR_FUNCTIONS = (
    ("sum", "mean", "median", "min", "max"),
    ("sum", "cumsum", "prod"),
    ("std", "var", "range"),
    ("zeros", "ones", "eye"),
    ("length", "numel", "rows", "columns"),
    ("log", "log10", "log2", "exp"),
    ("inv", "pinv", "det"),
    ("floor", "ceil", "round"),
    ("any", "all"),
    ("sin", "cos"),
)
#: For a function that is seldom correct, those that it is mistaken for.
MISUSED_FUNCTIONS = {
    "ndims": ("columns", "rows", "numel"),
    "nnz": ("numel",),
    "sizeof": ("numel",),
    "norm": ("sumsq",),
    "log1p": ("log",),
    "expm1": ("exp",),
    "pow2": ("exp",),
    "fix": ("round",),
    "sign": ("round",),
    "mode": ("mean",),
    "mad": ("std",),
    "cov": ("std",),
    "trace": ("sum",),
}
#: The functions that are mistaken for a square.
SQUARE_SUBSTITUTES = ("abs", "exp", "pow2", "sqrt", "double")
SIZE_FUNCTIONS = ("length", "numel", "rows", "columns", "size")
#: The functions whose call is often missing.
OMITTED_FUNCTIONS = ("sum", "mean", "sqrt", "abs", "pinv", "diag")
#: The functions whose result is often hard-coded.
SIZE_QUERIES = ("rows", "columns")
