"""Generates the variants of Octave code that change one number, variable, index or call."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import product

from grader.grading.localization.call_edits import list_reorderings
from grader.grading.localization.model import EditCause, EditKind
from grader.grading.localization.octave_code import FIELD, EditableCode, Variant
from grader.grading.localization.octave_substitutions import (
    MISUSED_FUNCTIONS,
    OMITTED_FUNCTIONS,
    SIMILAR_FUNCTIONS,
    SIZE_FUNCTIONS,
    SIZE_QUERIES,
    SQUARE_SUBSTITUTES,
)
from grader.octave_syntax.lexer import Token
from grader.octave_syntax.operands import TRANSPOSE_OPERATORS, Operand

#: What it costs more to replace a scalar with an array, or the reverse.
_RANK_CHANGE_COST = 0.7


class OperandEditor(EditableCode):
    """The base of the variant generator, with the edits that are confined to one operand."""

    def _change_operand(self, operand: Operand) -> Iterator[Variant]:
        first = operand.tokens[0]
        is_index = self._is_index(operand)
        if first.kind == "number":
            yield from self._change_number(first, is_index and bool(first.depth or self._is_range))
        if self._is_range and ":" not in self._code and not operand.enclosing_tokens:
            yield Variant("index", 1, f"1:{self._code}")
        if first.kind in ("number", "string"):
            return
        if is_index:
            for offset in ("+ 1", "- 1"):
                code = f"({self._get_code(operand.tokens)} {offset})"
                yield Variant("index", 1.5, self._replace_span(operand, code))
        if is_index and first.text in self._scope.counters[:1] and not self._is_range:
            for variable in self._scope.iterated_variables:
                yield Variant("index", 1.2, self._replace_span(first, f"{variable}({first.text})"))
        if first.text == "end":
            return
        yield from self._change_transpose(operand, is_index)
        yield from self._change_sign(operand)
        if first.text in self._scope.variables:
            yield from self._change_index(operand)
        elif operand.list_arguments():
            yield from self._change_call(operand)
            return
        if first.kind == "name":
            for variable in self._scope.variables:
                if variable in self._scope.allocated_variables:
                    # Its zeros would only neutralize the operand.
                    continue
                if is_index and variable in self._scope.counters:
                    yield Variant("index", 1, self._replace_span(first, variable))
                is_likely = variable in self._scope.unread_variables
                is_likely |= variable.lower() == first.text.lower()
                cost = 1.2 if is_likely else 1.8
                if (
                    variable in self._scope.arrays
                    and self._is_range
                    and not operand.enclosing_tokens
                ):
                    continue
                if variable in self._scope.scalars and operand.list_arguments():
                    continue
                if self._differs_in_rank(first.text, variable):
                    cost += _RANK_CHANGE_COST
                yield Variant("name", cost, self._replace_span(first, variable))
            if self._code[: first.start].rstrip("= ").endswith(("<", ">")):
                yield Variant("name", 1.9, self._replace_span(operand, "0.5"))
            is_counter = first.text in self._scope.counters and not is_index
            if is_counter or (self._is_range and first.text in self._scope.counters):
                yield Variant(
                    "name", 1.4 if self._is_range else 2.1, self._replace_span(first, "1")
                )
            elif not is_index and first.text in self._scope.arrays and len(operand.tokens) == 1:
                yield Variant("name", 2.6, self._replace_span(first, "1"))
                yield Variant("operator", 2.1, self._replace_span(first, f"({first.text} .^ 2)"))
            if is_counter or self._code[: first.start].rstrip().endswith("/"):
                for variable in (e for e in self._list_arrays() if e in self._scope.parameters):
                    yield Variant("name", 2, self._replace_span(first, f"rows({variable})"))
        elif first.text == "(":
            yield from self._change_parentheses(operand)

    def _change_fields(self) -> Iterator[Variant]:
        for match in FIELD.finditer(self._code):
            cause = EditCause(f"`.{match[0]}` is the wrong field")
            for field in self._scope.fields:
                cost = 0.7 if get_close_matches(field.lower(), [match[0].lower()]) else 1.5
                yield Variant("name", cost, self._splice_text(*match.span(), field), cause)

    def _differs_in_rank(self, first: str, second: str) -> bool:
        """Return whether one of two variables is known to be a scalar, and the other an array."""
        scalars, arrays = self._scope.scalars, self._scope.arrays
        return (first in scalars and second in arrays) or (first in arrays and second in scalars)

    def _list_size_queries(self, variables: Iterable[str]) -> list[str]:
        """Return the code for each size of `variables` that is not known to be 1."""
        return [
            f"{query}({name})"
            for name in variables
            for query in (("numel",) if name in self._scope.vectors else SIZE_QUERIES)
            if name not in self._scope.scalars
        ]

    def _change_number(self, number: Token, is_index: bool) -> Iterator[Variant]:
        try:
            value = float(number.text)
        except ValueError:
            return
        kind: EditKind = "index" if is_index else "constant"
        is_upper_bound = self._code[: number.start].rstrip().endswith(":")
        if re.search(r"\bsize ?\(\w+, ?$", self._code[: number.start]):
            # Any dimension but 1 and 2, which a pitfall's edit exchanges, has the size 1.
            return
        if re.match(r" ?\.?\^ ?(?!\d)", self._code[number.end :]):
            cause = EditCause(f"The base {number.text} of a power is wrong")
            yield Variant(kind, 1, self._replace_span(number, "exp(1)"), cause)
        for cost, new_value in ((1, value + 1), (1, value - 1), (1.5, value * 2), (1.5, value / 2)):
            if new_value >= 0 and new_value != value and (new_value % 1 == 0 or not is_index):
                yield Variant(kind, cost, self._replace_span(number, f"{new_value:.15g}"))
        if any(token.text[0] in "<>" for token in self._tokens):
            yield Variant("constant", 1, self._replace_span(number, "0.5"))
        if not is_index and value != 0:
            yield Variant(kind, 1.5, self._replace_span(number, "0"))
        for variable in self._scope.variables:
            if variable in self._scope.arrays and (self._is_range or len(self._tokens) > 3):
                continue
            # Any other range with a variable in it would only skip the loop.
            if (self._is_range and is_upper_bound) or (
                is_index and variable in self._scope.counters
            ):
                yield Variant(kind, 1.2, self._replace_span(number, variable))
            elif not is_index:
                yield Variant(kind, 2.2, self._replace_span(number, variable))
        is_count = is_upper_bound and (self._is_range or not is_index)
        if is_count or (len(self._tokens) == 3 and not self._is_range):
            # A size is hard-coded, as in `m = 97`.
            for query in self._list_size_queries(self._scope.variables):
                yield Variant(kind, 1.5, self._replace_span(number, query))
        if is_index and not self._is_range:
            yield Variant(kind, 1.5, self._replace_span(number, "end"))

    def _change_transpose(self, operand: Operand, is_index: bool) -> Iterator[Variant]:
        last = operand.tokens[-1]
        if last.text in TRANSPOSE_OPERATORS:
            yield Variant("transpose", 1, self._replace_span(last, ""))
        elif not (is_index or self._is_scalar(operand)):
            yield Variant("transpose", 1, self._splice_text(last.end, last.end, "'"))

    def _change_sign(self, operand: Operand) -> Iterator[Variant]:
        index = self._tokens.index(operand.tokens[0])
        previous = self._tokens[index - 1]
        if index > 0 and previous.text == "-":
            if index == 1 or not self._tokens[index - 2].ends_operand:
                yield Variant("operator", 1, self._replace_span(previous, ""))
        elif index > 0 and previous.text in ("=", "("):
            # The negation of an argument, as in exp(-z), is more natural than that of a result.
            cost = 2 if previous.text == "(" else 3
            yield Variant("operator", cost, self._splice_text(operand.start, operand.start, "-"))

    def _change_index(self, operand: Operand) -> Iterator[Variant]:
        name, arguments = operand.tokens[0], operand.list_arguments()
        counters = self._scope.counters
        if not arguments:
            is_target = name is self._tokens[0] and self._scope.is_statement
            scalars = self._scope.counts if is_target else self._scope.scalars
            if name.text not in scalars and not self._is_index(operand):
                for index in (*counters, "2:end"):
                    yield Variant("index", 2, self._splice_text(name.end, name.end, f"({index})"))
                if name.start > self._tokens[0].start and name.text in self._scope.sliced_variables:
                    yield Variant("index", 1.3, self._replace_span(name, f"[0; {name.text}]"))
                if name.start > self._tokens[0].start:
                    yield Variant("term", 2.3, self._replace_span(name, f"(1 - {name.text})"))
            return
        start, end = arguments[0][0].start, arguments[-1][-1].end
        codes = [self._get_code(argument) for argument in arguments]
        closing = self._tokens[self._tokens.index(arguments[-1][-1]) + 1]
        yield Variant("index", 1.5, self._splice_text(name.end, closing.end, ""))
        if len(codes) == 1 and name.start > self._tokens[0].start:
            code = f"sum({name.text})"
            yield Variant("index", 1.9, self._splice_text(name.start, closing.end, code))
        if codes == ["2:end"] and name.start > self._tokens[0].start:
            code = f"[0; {self._code[name.start : closing.end]}]"
            yield Variant("index", 1.3, self._splice_text(name.start, closing.end, code))
        if len(codes) == 1 and codes[0] in counters and name.start > self._tokens[0].start:
            for variable in self._list_arrays():
                code = f"{variable}(:, {codes[0]})"
                yield Variant("name", 2.2, self._splice_text(name.start, closing.end, code))
        new_indices = [codes[::-1]]
        for index in (":", *counters, "1", "2", "2:end"):
            if len(codes) == 1:
                new_indices += [[codes[0], index], [index, codes[0]]]
            for position in range(len(codes)):
                new_indices.append([*codes[:position], index, *codes[position + 1 :]])
        for position, indices in enumerate(new_indices):
            # A constant index, as in theta(1), is seldom the remainder of another form.
            is_unnatural = position > 0 and all(code.isdigit() for code in codes)
            is_unnatural &= indices != [":", *codes]
            code = self._splice_text(start, end, ", ".join(indices))
            if indices != codes:
                yield Variant("index", 2.2 if is_unnatural else 1.5, code)

    def _change_call(self, operand: Operand) -> Iterator[Variant]:
        name, arguments = operand.tokens[0], operand.list_arguments()
        for group in SIMILAR_FUNCTIONS:
            if name.text in group:
                # A size of 1 would only neutralize a factor.
                is_vector = self._get_code(arguments[0]) in self._scope.vectors
                for function in (e for e in group if not (is_vector and e == "columns")):
                    yield Variant("call", 1.5, self._replace_span(name, function))
        for function in MISUSED_FUNCTIONS.get(name.text, ()):
            cause = EditCause(f"`{name.text}` is the wrong function")
            yield Variant("call", 1.2, self._replace_span(name, function), cause)
        start, end = arguments[0][0].start, arguments[-1][-1].end
        codes = [self._get_code(argument) for argument in arguments]
        if name.text in SIZE_FUNCTIONS and (name.text != "size" or len(codes) > 1):
            cause = EditCause(f"`{self._get_code(operand.tokens)}` is the wrong count")
            for query in self._list_size_queries(self._scope.parameters):
                yield Variant("call", 1.4, self._replace_span(operand, query), cause)
        is_statement = len(operand.tokens) == len(self._tokens)
        if len(codes) == 1 and not is_statement:
            yield Variant("call", 1.6, self._replace_span(name, ""))
            for dimension in (1, 2):
                yield Variant("call", 1.7, self._splice_text(end, end, f", {dimension}"))
        for function in sorted(self._scope.uncalled_functions) if len(codes) == 1 else ():
            yield Variant("call", 1.3, self._splice_text(start, end, f"{function}({codes[0]})"))
        if name.text in ("sum", "mean") and len(codes) == 1:
            yield Variant("operator", 1.9, self._splice_text(start, end, f"({codes[0]}) .^ 2"))
        if name.text in SQUARE_SUBSTITUTES:
            yield Variant("call", 1.5, self._replace_span(operand, f"(({codes[0]}) .^ 2)"))
        # The callee's own code can compensate for the order, at a lower cost otherwise.
        cost = 0.8 if name.text in self._scope.callee_outputs else 1.4
        for reordered in list_reorderings(codes):
            yield Variant("arguments", cost, self._splice_text(start, end, ", ".join(reordered)))
        if len(codes) < self._scope.parameter_counts.get(name.text, 0):
            cause = EditCause(f"The call of {name.text} lacks an argument")
            for variable, index in product(self._scope.variables, range(len(codes) + 1)):
                code = ", ".join([*codes[:index], variable, *codes[index:]])
                if variable not in codes:
                    yield Variant("call", 1.2, self._splice_text(start, end, code), cause)
        if len(codes) > 1:
            yield Variant("call", 2, self._splice_text(start, end, ", ".join(codes[:-1])))
        if len(codes) == 2 and name.text in ("min", "max"):
            yield Variant("call", 1.6, self._replace_span(operand, f"({codes[0]})"))

    def _change_parentheses(self, operand: Operand) -> Iterator[Variant]:
        for function in OMITTED_FUNCTIONS:
            yield Variant(
                "call", 2, self._splice_text(operand.start, operand.start, f" {function}")
            )
        if operand.tokens[-1].text == ")":
            inner_tokens = operand.tokens[1:-1]
            if inner_tokens and all(each.depth > operand.tokens[0].depth for each in inner_tokens):
                code = f" {self._get_code(inner_tokens)}"
                yield Variant("operator", 1.5, self._replace_span(operand, code))
