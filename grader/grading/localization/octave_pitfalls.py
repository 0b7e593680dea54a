"""The edits that reverse a misunderstanding of Octave's semantics. Each states its own cause."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.grading.localization.edit_titles import describe_needless_condition
from grader.grading.localization.model import EditCause, EditKind
from grader.grading.localization.octave_code import EditableCode, Variant
from grader.octave_syntax.operands import Operand, find_assignment_index

_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "~=", "!="})
_INTEGER_CAST = re.compile(r"u?int(?:8|16|32|64)")
_MATRIX_FUNCTIONS = frozenset({"expm", "logm", "sqrtm"})
_SLICE_BOUND = re.compile(r"\w\(\d:(\w+)\)")
_SIZE_VECTOR = re.compile(r"size ?\([^,]*\)|\[.*\]")


def _create_variant(kind: EditKind, cost: float, code: str, title: str) -> Variant:
    return Variant(kind, cost, code, EditCause(title))


def _create_overruling_variant(kind: EditKind, code: str, title: str) -> Variant:
    return Variant(kind, 0.7, code, EditCause(title, overrules_mistake=True))


def _create_conclusive_variant(kind: EditKind, code: str, title: str) -> Variant:
    return Variant(kind, 0.6, code, EditCause(title, overrules_mistake=True, is_conclusive=True))


class PitfallEditor(EditableCode):
    """A base of the variant generator, with the edits that state their cause."""

    def _reverse_pitfalls(self, expressions: Sequence[Sequence[Operand]]) -> Iterator[Variant]:
        operands = [operand for expression in expressions for operand in expression]
        if self._is_range:
            yield from self._reverse_range_pitfalls()
        elif self._scope.is_statement:
            yield from self._reverse_statement_pitfalls()
            yield from self._reverse_mask_pitfalls(operands)
        else:
            yield from self._reverse_condition_pitfalls(operands)
        yield from self._reverse_bracket_pitfalls()
        for expression in expressions:
            yield from self._split_chained_comparison(expression)
        for operand in operands:
            yield from self._reverse_operand_pitfalls(operand)
            if operand.list_arguments() and operand.tokens[0].text in ("sum", "mean"):
                yield from self._change_dimension(operand)
            if operand.list_arguments() and operand.tokens[-1].text == ")":
                if operand.tokens[0].text in self._scope.variables:
                    yield from self._reverse_index_pitfalls(operand)
                else:
                    yield from self._reverse_call_pitfalls(operand)

    def _reverse_range_pitfalls(self) -> Iterator[Variant]:
        code = self._code
        if bounds := re.fullmatch(r"([^\W\d][^:]*?) ?: ?(\d)", code):
            title = f"The loop never runs: `{code}` is empty, since a range counts upwards"
            yield _create_overruling_variant("index", f"{bounds[2]}:{bounds[1]}", title)
        elif not any(each.text == ":" and not each.depth for each in self._tokens):
            title = f"The loop runs only once, since `for` takes a whole column of `{code}` at once"
            yield _create_overruling_variant("transpose", f"({code})'", title)

    def _reverse_condition_pitfalls(self, operands: Sequence[Operand]) -> Iterator[Variant]:
        code = self._code
        if self._scope.is_sole_branch:
            yield Variant("extra_term", 1.55, "true", describe_needless_condition(code), code)
        if self._scope.is_branch:
            title = f"The condition `{code}` is an array, so one branch serves all of its entries"
            yield _create_conclusive_variant("condition", f"any(({code})(:))", title)._replace(
                cost=1.3
            )
        for operand in operands:
            name = operand.tokens[0]
            for counter in self._scope.counters if name.text in self._list_arrays() else ():
                if len(operand.tokens) == 1:
                    indexed = re.sub(rf"\b{name.text}\b(?! ?\()", f"{name.text}({counter})", code)
                    title = f"The condition `{code}` tests all of {name.text}, and not one entry"
                    yield _create_overruling_variant("index", indexed, title)
                elif (entry := self._get_code(operand.tokens)) == f"{name.text}({counter})":
                    title = f"The condition tests the value of {entry}, and not its index"
                    yield _create_variant("index", 0.7, self._replace_span(operand, counter), title)

    def _reverse_statement_pitfalls(self) -> Iterator[Variant]:
        code, scope = self._code, self._scope
        operator_index = find_assignment_index(self._tokens)
        if operator_index is None:
            callee = self._tokens[0].text
            arguments = (each.text for each in self._tokens if each.text in scope.variables)
            names = dict.fromkeys([*scope.outputs, *arguments])
            for name in names if scope.callee_outputs.get(callee) else ():
                title = f"The result of `{callee}` is not stored, and a call changes no argument"
                yield _create_overruling_variant("name", f"{name} = {code}", title)
            return
        operator = self._tokens[operator_index]
        target, value = code[: operator.start].strip(), code[operator.end :].strip()
        if rest := scope.continuation:
            title = f"The line that starts with `{rest[0]}` is a separate statement, so it is "
            title += f"no part of {target}"
            yield _create_conclusive_variant("term", f"{code} {rest}", title)
        if (typo := re.match(r"=[-+](?= )|=\+", code[operator.start :])) and scope.counters:
            title = f"`{typo[0]}` only assigns, so {target} loses its previous value"
            yield _create_variant("update", 0.7, f"{target} {value[0]}= {value[1:]}", title)
        for bound in dict.fromkeys(_SLICE_BOUND.findall(code)):
            if bound in scope.counts and bound not in scope.counters:
                title = f"The index range that ends at {bound} has the wrong length"
                to_end = re.sub(rf"(?<=\w\(\d:){bound}(?=\))", "end", code)
                yield _create_variant("index", 0.9, to_end, title)
        if operator.text == "=":
            yield from self._request_outputs(target, value)
            yield from self._reverse_store_pitfalls(target, value)

    def _request_outputs(self, target: str, value: str) -> Iterator[Variant]:
        """Yield the edits that store one more output of a call of the student's own function."""
        callee = value.partition("(")[0].strip()
        outputs = self._scope.callee_outputs.get(callee, ())
        names = dict.fromkeys([*self._scope.outputs, *sorted(self._scope.allocated_variables)])
        for name in names if len(outputs) > 1 else ():
            if target.isidentifier() and name != target:
                title = f"Only the first output of {callee} is requested, and none for {name}"
                yield _create_overruling_variant("name", f"[{target}, {name}] = {value}", title)
            elif "~" in target:
                title = f"`~` discards an output of {callee} that {name} needs"
                code = f"{target.replace('~', name, 1)} = {value}"
                yield _create_overruling_variant("name", code, title)

    def _reverse_store_pitfalls(self, target: str, value: str) -> Iterator[Variant]:
        name = self._tokens[0].text
        if target == name:
            arrays = [each for each in self._list_arrays() if each in self._scope.parameters]
            for parameter in arrays if re.match(r"zeros ?\(", value) else ():
                title = f"{name} is allocated with the wrong size"
                yield _create_variant("call", 1.4, f"{name} = zeros(size({parameter}))", title)
            if name in self._scope.extended_variables and re.match(r"zeros ?\(", value):
                title = f"{name} is allocated at full length, and then extended"
                yield _create_overruling_variant("call", f"{name} = []", title)
            if value == "[]":
                yield from self._replace_empty_matrix(name, arrays)
            if re.fullmatch(r"eye ?\([^()]*,[^()]*\)", value):
                title = f"`{value}` has its ones where {name} needs zeros"
                yield _create_variant("operator", 1.2, f"{name} = ~{value}", title)
        elif name in self._scope.variables and value == "[]":
            title = f"`{self._code}` deletes an entry, so {name} becomes shorter"
            yield _create_variant("constant", 0.7, f"{target} = 0", title)
        elif name in self._scope.variables and not self._scope.counters:
            title = f"The store into {target} overwrites existing entries, and inserts none"
            entries = f"0 * {target} + ({value})"
            for separator in ",;" if not re.search(rf"\b{name}\b", value) else ():
                yield _create_variant(
                    "index", 1.5, f"{name} = [({entries}){separator} {name}]", title
                )

    def _replace_empty_matrix(self, name: str, arrays: Sequence[str]) -> Iterator[Variant]:
        """Yield the allocations of `name` as a scalar, or with the size of one of `arrays`."""
        if name in self._scope.indexed_variables:
            title = f"{name} starts as [], and is never allocated with its full size"
            for array in arrays:
                for size in (f"size({array})", f"rows({array}), 1"):
                    yield _create_overruling_variant("call", f"{name} = zeros({size})", title)
        elif name in self._scope.accumulators:
            title = f"{name} starts as [], and a sum with an empty matrix is empty"
            yield _create_overruling_variant("constant", f"{name} = 0", title)

    def _reverse_mask_pitfalls(self, operands: Sequence[Operand]) -> Iterator[Variant]:
        indices = (each.tokens[0].text for each in operands if self._is_index(each))
        for name in dict.fromkeys(each for each in indices if each in self._list_arrays()):
            if name in self._scope.index_variables:
                continue
            # An index such as `(y)` or `(1 - y)`.
            pattern = rf"(?<=\w)\(((?:1 ?- ?)?{name})(?=[,)])"
            title = f"{name} holds numbers, so as an index it gives positions, and is no mask"
            yield _create_variant("call", 0.9, re.sub(pattern, r"(logical(\1)", self._code), title)
            title = f"The mask {name} selects the wrong entries"
            yield _create_variant("index", 1.2, re.sub(pattern, r"(~(\1)", self._code), title)

    def _reverse_bracket_pitfalls(self) -> Iterator[Variant]:
        brackets: list[str] = []
        # An edit of a list of targets would be a syntax error.
        value_tokens = self._tokens[find_assignment_index(self._tokens) or 0 :]
        for previous, token in pairwise(value_tokens):
            if previous.text in ("(", "[", "{"):
                brackets[previous.depth :] = [previous.text]
            if not (token.depth and brackets[token.depth - 1 : token.depth] == ["["]):
                continue
            is_unary = previous.end < token.start and self._code[token.end : token.end + 1] != " "
            if token.text in ("+", "-") and previous.ends_operand and is_unary:
                title = f"Inside [ ], the space before `{token.text}` starts another element"
                code = self._splice_text(token.end, token.end, " ")
                yield _create_overruling_variant("operator", code, title)
            elif token.text in (",", ";"):
                direction = "side by side" if token.text == "," else "one below the other"
                title = f"`{token.text}` inside [ ] joins the values {direction}"
                code = self._replace_span(token, ";" if token.text == "," else ",")
                yield _create_variant("operator", 0.9, code, title)

    def _split_chained_comparison(self, expression: Sequence[Operand]) -> Iterator[Variant]:
        for left, middle, right in zip(expression, expression[1:], expression[2:], strict=False):
            first = self._code[left.end : middle.start].strip()
            second = self._code[middle.end : right.start].strip()
            if first in _COMPARISONS and second in _COMPARISONS:
                chain = self._code[left.start : right.end]
                title = f"`{chain}` is a chained comparison: its second part tests only a 0 or a 1"
                repeated = f" & {self._get_code(middle.tokens)}"
                code = self._splice_text(middle.end, middle.end, repeated)
                yield _create_conclusive_variant("operator", code, title)

    def _reverse_operand_pitfalls(self, operand: Operand) -> Iterator[Variant]:
        code = self._get_code(operand.tokens)
        if re.fullmatch(r"""'\d'|"\d\"""", code):
            title = f"{code} is a character, and not a number"
            yield _create_variant("constant", 0.7, self._replace_span(operand, code[1]), title)
        negation = self._code[operand.start - 1 : operand.start] if operand.start else ""
        if negation in ("~", "!") and not self._is_index(operand):
            title = f"`{negation}{code}` is a logical negation, which is 0 for every nonzero entry"
            complement = self._splice_text(operand.start - 1, operand.end, f"(1 - {code})")
            yield _create_overruling_variant("operator", complement, title)

    def _change_dimension(self, operand: Operand) -> Iterator[Variant]:
        """Yield the reduction `operand` along the other dimension."""
        function, (argument, *others) = operand.tokens[0].text, operand.list_arguments()
        code = self._get_code(argument)
        if [self._get_code(each) for each in others] == ["2"]:
            title = f"`{function}` along dimension 2 reduces each row, and not each column"
            yield _create_variant("axis", 0.9, self._replace_span(others[0][0], "1"), title)
        elif not others and code not in self._scope.vectors:
            title = f"`{function}` without a dimension reduces each column, and not each row"
            by_row = self._replace_span(operand, f"{function}({code}, 2)")
            yield _create_variant("axis", 0.9, by_row, title)

    def _reverse_index_pitfalls(self, operand: Operand) -> Iterator[Variant]:
        name, code = operand.tokens[0], self._get_code(operand.tokens)
        indices = [self._get_code(each) for each in operand.list_arguments()]
        vectors = [e for e in indices if e in self._list_arrays() or (":" in e and e != ":")]
        if len(indices) == len(vectors) == 2 and "end" not in code:
            title = f"{code} selects every combination of its two index vectors, a whole block"
            paired = f"{name.text}(sub2ind(size({name.text}), {', '.join(indices)}))"
            yield _create_overruling_variant("index", self._replace_span(operand, paired), title)
        if (negative := re.sub(r"(?<=[:(,]) ?-1(?=[,)])", "end", code)) != code:
            title = f"The index -1 in {code} does not mean the last entry"
            yield _create_overruling_variant("index", self._replace_span(operand, negative), title)
        is_read = operand.start > self._tokens[0].start
        is_plain_index = re.fullmatch(r"[\d:]+|.*\bend\b.*", indices[0]) or self._is_scalar(operand)
        is_factor = name.text in self._scope.scalars or not is_plain_index
        if is_read and len(indices) == 1 and is_factor and ":" not in code:
            title = f"`{name.text}(` indexes {name.text}, and does not multiply by it"
            product = self._splice_text(name.end, name.end, " * ")
            yield _create_variant("operator", 1.3, product, title)

    def _reverse_call_pitfalls(self, operand: Operand) -> Iterator[Variant]:
        name, code = operand.tokens[0], self._get_code(operand.tokens)
        arguments = [self._get_code(each) for each in operand.list_arguments()]
        function, first = name.text, arguments[0]
        lacks_size = (function, len(arguments)) in (("zeros", 1), ("ones", 1), ("repmat", 2))
        if lacks_size and not _SIZE_VECTOR.fullmatch(arguments[-1]):
            title = f"`{code}` has only one size, which applies to both rows and columns"
            last = operand.list_arguments()[-1][0]
            sizes = [(operand.end - 1, ", 1"), (last.start, "1, ")]
            for offset, size in sizes[: len(arguments)]:
                yield _create_variant("call", 0.9, self._splice_text(offset, offset, size), title)
        if function == "size" and arguments[1:] in (["1"], ["2"]):
            other = self._replace_span(operand, f"size({first}, {3 - int(arguments[1])})")
            yield _create_variant("constant", 0.9, other, f"`{code}` counts the wrong dimension")
        if _INTEGER_CAST.fullmatch(function):
            title = f"`{function}` makes all arithmetic with its result round to integers"
            yield _create_overruling_variant("call", self._replace_span(name, "double"), title)
        if function in _MATRIX_FUNCTIONS:
            title = f"`{function}` is a function of a whole matrix, and not of each entry"
            yield _create_variant("call", 0.7, self._replace_span(name, function[:-1]), title)
        if function == "polyval":
            title = f"`polyval` takes the first entry of {first} for the highest power"
            flipped = code.replace(first, f"flip({first})", 1)
            yield _create_variant("order", 0.8, self._replace_span(operand, flipped), title)
        if function == "dot" and len(arguments) == 2:
            title = "`dot` is not a matrix product in Octave"
            product = self._replace_span(operand, f"(({first}) * ({arguments[1]}))")
            yield _create_variant("call", 1, product, title)
        if function == "var":
            title = f"`var` subtracts the mean of {first} before it squares"
            mean_square = self._replace_span(operand, f"meansq({first})")
            yield _create_variant("call", 1, mean_square, title)
        if function == "reshape":
            title = "`reshape` keeps the order of the entries, so it does not transpose"
            yield _create_variant("call", 1, self._replace_span(operand, f"({first})'"), title)
