"""Lists the natural variants of one line of Octave code. Each is valid syntax if the line is."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations, product

from grader.grading.localization.call_edits import replace_repeated_calls
from grader.grading.localization.model import EditCause, EditKind
from grader.grading.localization.octave_code import OctaveScope, Variant
from grader.grading.localization.octave_operand_edits import OperandEditor
from grader.grading.localization.octave_pitfalls import PitfallEditor
from grader.grading.localization.octave_substitutions import (
    SIMILAR_FUNCTIONS,
    SIMILAR_OPERATORS,
)
from grader.grading.localization.text_edits import list_text_variants
from grader.octave_syntax.lexer import Token
from grader.octave_syntax.operands import (
    ASSIGNMENT_OPERATORS,
    Operand,
    find_assignment_index,
    list_expressions,
)

#: Longer code has no variants, because their total size is quadratic in its length.
MAX_TOKEN_COUNT = 150
_MAX_GROUPED_OPERAND_COUNT = 5
_OPPOSITES = {"min": "max", "max": "min"}
#: A sum over the rows is the likeliest value to lack the division by their number.
_ROW_SUM = re.compile(r"' ?\*|\bsum\(")


def _is_plain_code(tokens: Sequence[Token]) -> bool:
    """Return whether `tokens` have no dynamic field, increment, or assignment in an expression.

    An edit of those could be a syntax error, which would make all edits of the file fail.
    """
    depths = [token.depth for token in tokens if token.text in ASSIGNMENT_OPERATORS]
    return depths in ([], [0]) and not any(
        left.text + right.text in (".(", "++", "--") and left.end == right.start
        for left, right in pairwise(tokens)
    )


def _remove_handle_operands(tokens: Sequence[Token]) -> list[list[Operand]]:
    """Return the expressions of `tokens`, without the name or the parameter list after `@`."""
    offsets = {token.start for previous, token in pairwise(tokens) if previous.text == "@"}
    expressions = []
    for expression in list_expressions(tokens):
        enclosing_tokens = expression[0].enclosing_tokens
        if not enclosing_tokens or enclosing_tokens[-1].start not in offsets:
            expressions.append([each for each in expression if each.start not in offsets])
    return list(filter(None, expressions))


class _VariantGenerator(OperandEditor, PitfallEditor):
    """Generates the variants of `code`, which is the range of a `for` header if `is_range`."""

    def generate_variants(self) -> Iterator[Variant]:
        """Yield every variant, possibly more than once."""
        tokens = self._tokens
        if len(tokens) > MAX_TOKEN_COUNT or not _is_plain_code(tokens):
            return
        for code in replace_repeated_calls(self._code, SIMILAR_FUNCTIONS):
            yield Variant("call", 1.5, code)
        yield from self._change_fields()
        swapped = re.sub(r"\b(?:min|max)\b", lambda m: _OPPOSITES[m[0]], self._code)
        if "min" in swapped and "max" in swapped:
            yield Variant(
                "call", 0.9, swapped, EditCause("`min` and `max` have each other's roles")
            )
        for symbol in ("*", "/", "^"):
            code = self._code
            occurrences = [each for each in tokens if each.text == symbol]
            for token in reversed(occurrences):
                code = f"{code[: token.start]} .{code[token.start :]}"
            if len(occurrences) > 1:
                yield Variant("operator", 1.2, code)
        if self._is_range and (bounds := re.fullmatch(r"\[(\w+)[, ]+(\w+)\]", self._code)):
            yield Variant("index", 0.8, f"{bounds[1]}:{bounds[2]}")
        operator_index = find_assignment_index(tokens)
        if self._scope.is_statement:
            variants = list_text_variants(
                self._code, self._scope.variables, self._scope.counters, "2:end"
            )
            yield from (Variant(*each) for each in variants)
        target_end = self._find_target_end()
        if operator_index is not None:
            if not tokens[operator_index - 1].ends_operand:
                return
            if tokens[0].kind == "name":
                operator = tokens[operator_index]
                yield from self._change_operator(operator.start, operator.end)
                yield from self._change_target(Operand(tokens[:operator_index], ()))
            elif len(names := [t for t in tokens[:operator_index] if t.kind == "name"]) == 2:
                code = f"{names[1].text}, {names[0].text}"
                yield Variant("name", 0.6, self._splice_text(names[0].start, names[1].end, code))
        expressions = _remove_handle_operands(tokens)
        yield from self._reverse_pitfalls(expressions)
        for expression in expressions:
            first = expression[0]
            if first.start < target_end and len(first.enclosing_tokens) < 2:
                continue
            for operand in expression:
                yield from self._change_operand(operand)
            for left, right in pairwise(expression):
                yield from self._change_pair(left, right)
            yield from self._group_operands(expression)
            yield from self._change_terms(expression)
            if target_end and not first.enclosing_tokens:
                yield from self._add_factor(expression)

    def _change_operator(
        self, start: int, end: int, *, is_scalar: bool = False
    ) -> Iterator[Variant]:
        """Yield the replacements of an operator. If `is_scalar`, `.*` is equivalent to `*`."""
        groups = SIMILAR_OPERATORS.get(self._code[start:end].strip(), ("", ""))
        for cost, operators in zip((1, 1.5), groups, strict=True):
            for operator in operators.split():
                is_equivalent = operator.lstrip(".") == self._code[start:end].strip(". ")
                if not (is_scalar and is_equivalent):
                    code = self._splice_text(start, end, f" {operator} ")
                    is_update = self._code[start:end] == "="
                    yield Variant("update" if is_update else "operator", cost, code)

    def _change_target(self, target: Operand) -> Iterator[Variant]:
        name = target.tokens[0]
        for variable in (*self._scope.outputs, *self._scope.variables):
            cost = 2 if variable in self._scope.outputs else 2.5
            yield Variant("name", cost, self._replace_span(name, variable))
        if len(target.tokens) == 1:
            for output, counter in product(self._scope.outputs, self._scope.counters):
                kind: EditKind = "index" if output == name.text else "name"
                cost = 1.5 if kind == "index" else 2
                yield Variant(kind, cost, self._replace_span(name, f"{output}({counter})"))
        yield from self._change_index(target)

    def _find_target_end(self) -> int:
        """Return the offset of the assignment operator, or 0 if there is none."""
        operator_index = find_assignment_index(self._tokens)
        return 0 if operator_index is None else self._tokens[operator_index].start

    def _change_pair(self, left: Operand, right: Operand) -> Iterator[Variant]:
        """Yield the edits of the binary operator between `left` and `right`."""
        operator = self._code[left.end : right.start].strip()
        if operator not in SIMILAR_OPERATORS:
            return
        is_scalar = self._is_scalar(right) and "^" not in operator
        is_scalar |= self._is_scalar(left) and ("*" in operator or self._is_scalar(right))
        yield from self._change_operator(left.end, right.start, is_scalar=is_scalar)
        left_code, right_code = self._get_code(left.tokens), self._get_code(right.tokens)
        if right_code == "1" and self._is_index(right):
            yield Variant("index", 1, self._splice_text(left.end, right.end, ""))
        yield self._delete_code(left.end, right.end, 2)
        yield self._delete_code(left.start, right.start, 2.5)
        if operator in ("*", "-", "/", "./", "\\"):
            swapped = f"{right_code} {operator} {left_code}"
            cost = 1.2 if operator in ("*", "-") and not is_scalar else 2
            yield Variant("order", cost, self._splice_text(left.start, right.end, swapped))
        if operator == "/" and not is_scalar:
            divided = f"{right_code} \\ {left_code}"
            yield Variant("operator", 0.6, self._splice_text(left.start, right.end, divided))
        if operator == "*" and not is_scalar:
            # From a' * B to B * a, and from a * B to B' * a.
            swapped = f"{right_code} * {left_code[:-1]}"
            swapped = swapped if left_code.endswith("'") else f"{right_code}' * {left_code}"
            yield Variant("order", 1.3, self._splice_text(left.start, right.end, swapped))
            for name in self._list_arrays()[:2] if right_code.isidentifier() else ():
                code = self._splice_text(right.start, right.start, f"{name}' * ")
                yield Variant("term", 1.9, code)
        arguments = left.list_arguments()
        is_call = len(arguments) == 1 and left.tokens[0].text not in self._scope.variables
        if is_call and left.tokens[-2] is arguments[0][-1]:
            # From sum(a) .^ 2 to sum((a) .^ 2).
            code = f"({self._get_code(arguments[0])}) {operator} {right_code})"
            yield Variant(
                "operator", 1.5, self._splice_text(arguments[0][0].start, right.end, code)
            )
        enclosing_tokens = right.enclosing_tokens
        is_in_parentheses = bool(enclosing_tokens) and enclosing_tokens[-1].text == "("
        is_in_target = left.start < self._find_target_end()
        if is_in_parentheses and not (is_in_target or self._is_index(left)):
            opening = enclosing_tokens[-1]
            later_tokens = (each for each in self._tokens if each.start >= right.end)
            closing = next(
                (e for e in later_tokens if e.depth <= opening.depth or e.text == ","), None
            )
            if closing is None or closing.text != ")" or closing.depth != opening.depth:
                return
            # From exp(a + 1) to exp(a) + 1.
            code = f"){self._code[left.end : closing.start]}"
            yield Variant("operator", 2, self._splice_text(left.end, closing.end, code))
            start = enclosing_tokens[0].start
            is_field = self._code[:start].rstrip().endswith(".")
            if enclosing_tokens[0].kind == "name" and operator in ("+", "-") and not is_field:
                # From a * exp(b + 1) to a * (exp(b) + 1).
                code = f"({self._code[start : left.end]}{code})"
                yield Variant("operator", 2, self._splice_text(start, closing.end, code))

    def _delete_code(self, start: int, end: int, cost: float) -> Variant:
        code = self._splice_text(start, end, "")
        return Variant("extra_term", cost, code, deleted_code=self._code[start:end].strip())

    def _change_terms(self, expression: Sequence[Operand]) -> Iterator[Variant]:
        """Yield the sum `expression` without each of its terms, or with one added only once."""
        terms = [[expression[0]]]
        for left, right in pairwise(expression):
            operator = self._code[left.end : right.start].strip()
            if operator in ("+", "-"):
                terms.append([])
            elif not operator.startswith(("*", "/", "^", ".", "\\")):
                return
            terms[-1].append(right)
        for previous, term in pairwise(terms):
            start, end = term[0].start, term[-1].end
            if previous is terms[0] and self._code[previous[-1].end : start].strip() == "-":
                swapped = (
                    f"{self._code[start:end]} - {self._code[previous[0].start : previous[-1].end]}"
                )
                yield Variant("order", 1.2, self._splice_text(previous[0].start, end, swapped))
            yield self._delete_code(previous[-1].end, end, 2)
            if self._code[previous[-1].end : start].strip() == "+" and previous is terms[0]:
                yield self._delete_code(previous[0].start, start, 2.3)
            code = self._code[start:end]
            is_accumulated = self._get_code(terms[0][0].tokens) == self._tokens[0].text
            for counter in self._scope.counters[:1] if is_accumulated or "+=" in self._code else ():
                if len(terms) > 1 + is_accumulated and counter not in re.findall(r"\w+", code):
                    title = f"`{code}` is counted in every iteration of the loop over {counter}"
                    once = self._splice_text(end, end, f" * ({counter} == 1)")
                    yield Variant("term", 1.3, once, EditCause(title))

    def _group_operands(self, expression: Sequence[Operand]) -> Iterator[Variant]:
        for first, last in combinations(range(len(expression)), 2):
            if last - first < _MAX_GROUPED_OPERAND_COUNT:
                start, end = expression[first].start, expression[last].end
                before, after = self._code[:start].rstrip(), self._code[end:].lstrip()
                if before[-1:] in "=(+" and after[:1] in "+-)":
                    # The parentheses would not change the order of operations.
                    continue
                code = f"({self._code[start:end]})"
                yield Variant("operator", 1.5, self._splice_text(start, end, code))

    def _add_factor(self, expression: Sequence[Operand]) -> Iterator[Variant]:
        """Yield the edits that add a missing factor, power or sum to an assigned `expression`."""
        start, end = expression[0].start, expression[-1].end
        for function in (*self._scope.unary_functions, "sum"):
            code = f"{function}({self._code[start:end]})"
            is_omitted = function in self._scope.uncalled_functions
            yield Variant("call", 0.6 if is_omitted else 2, self._splice_text(start, end, code))
        if len(expression) > 1 and "'" in self._code:
            code = f"({self._code[start:end]})'"
            yield Variant("transpose", 1, self._splice_text(start, end, code))
        if len(self._tokens) == 3 and self._code[start:end] in self._scope.arrays:
            # A statement that only copies a variable is the likeliest to lack a factor.
            complement = f" .* (1 - {self._code[start:end]})"
            yield Variant("term", 1.3, self._splice_text(end, end, complement))
        yield Variant("operator", 1.8, self._splice_text(end, end, " .^ 2"))
        yield Variant("call", 2.2, self._splice_text(start, end, f"sqrt({self._code[start:end]})"))
        if len(expression) > 1:
            for divisor in (name for name in self._scope.variables if name in self._scope.counts):
                code = f"({self._code[start:end]}) / {divisor}"
                yield Variant("term", 2.3, self._splice_text(start, end, code))
        for factor in ("2", *self._scope.variables):
            operators, cost = [".*", "./"], 2.8
            if factor in self._scope.unread_variables:
                operators += ["-", "+"]
                # A statement that only copies a variable is the likeliest to lack a term.
                cost = 1 if len(self._tokens) == 3 else 1.5
            elif factor == "2" and _ROW_SUM.search(self._code):
                cost = 2
            elif factor in self._scope.counts and _ROW_SUM.search(self._code):
                operators, cost = ["./"], 1.7
            elif factor in self._scope.parameters:
                cost = 2.3
            for operator in operators:
                yield Variant("term", cost, self._splice_text(end, end, f" {operator} {factor}"))
        if len(self._scope.counters) > 1:
            for name, counters in product(
                self._list_arrays(), permutations(self._scope.counters[:2])
            ):
                code = self._splice_text(end, end, f" * {name}({', '.join(counters)})")
                yield Variant("term", 1.9, code)


def _remove_spaces(code: str) -> str:
    """Return `code` without spaces, except after a sign in a matrix, where one has a meaning."""
    return re.sub(r"(?<![-+]) " if "[" in code else " ", "", code)


def list_variants(code: str, scope: OctaveScope, *, is_range: bool = False) -> list[Variant]:
    """Return the distinct variants of `code`, in ascending order of cost.

    `code` is one line: a simple statement, a condition, or a loop's range if `is_range` is set.
    """
    variants = _VariantGenerator(code, scope, is_range).generate_variants()
    distinct_variants: dict[str, Variant] = {}
    for variant in sorted(variants, key=lambda variant: variant.cost):
        distinct_variants.setdefault(_remove_spaces(variant.code), variant)
    distinct_variants.pop(_remove_spaces(code), None)
    return list(distinct_variants.values())
