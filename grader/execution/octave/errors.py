"""Diagnoses Octave's errors. The patterns cover the wording of versions 7 and 10."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from grader.diagnosis import Diagnosis, create_diagnosis, has_trait
from grader.execution import name_errors
from grader.execution.adapter import RawError
from grader.execution.error_patterns import DiagnosisFields, ErrorPattern, get_scope, match_error
from grader.execution.error_scope import ErrorScope, get_error_scope
from grader.execution.octave import syntax_errors, value_errors
from grader.exercise.part import Part
from grader.submission.functions import list_function_names
from grader.submission.source import SourceFile

_REMOVED_FUNCTIONS = {"isstr", "setstr", "finite", "isequalwithequalnans", "flops"}
_SIZE = r"\d+(?:x\d+)+"
_OPERAND_SIZES = rf": nonconformant arguments \(op1 is (?P<left>{_SIZE}), op2 is (?P<right>{_SIZE})"
_UNSET_OUTPUT = "undefined in return list|right hand side.* undefined|value on the right"
_TOO_MANY_ARGUMENTS = "called with too many (?:in|out)puts"


def _diagnose_with_sizes(entry: str, fields: DiagnosisFields) -> Diagnosis:
    """Return `entry` with sizes such as 3x2 written as 3×2."""
    names = fields.keys() & {"left", "right", "size"}
    return create_diagnosis(entry, **{name: str(fields[name]).replace("x", "×") for name in names})


def _create_shape_pattern(variant: str, message: str) -> ErrorPattern:
    return ErrorPattern(partial(_diagnose_with_sizes, f"shapes-do-not-fit.{variant}"), message)


def _diagnose_power_of_e(fields: DiagnosisFields) -> Diagnosis | None:
    """A variable named e hides the constant, unless it is assigned that constant."""
    binding = get_scope(fields).find_last_binding("e")
    is_constant = re.match(r"exp\(1\)|2\.7", binding.value) if binding else None
    is_variable = "e" in get_scope(fields).variables and not is_constant
    return None if is_variable else create_diagnosis("matrix-power.exponential", **fields)


def _diagnose_division(fields: DiagnosisFields) -> Diagnosis:
    """Return the advice for a failed `/`. It names only operators that fit the operands' sizes."""
    left, right = (tuple(map(int, str(fields[side]).split("x"))) for side in ("left", "right"))
    is_square = [size[0] == size[1] > 1 for size in (left, right)]
    if left == (1, 1):
        variant = "octave-reciprocal" if is_square[1] else "octave-division"
    elif left[0] == right[0] > 1:
        variant = "octave-left-division" if any(is_square) else "octave-either-division"
    else:
        variant = "octave-operator"
    return _diagnose_with_sizes(f"shapes-do-not-fit.{variant}", fields)


def _diagnose_product(fields: DiagnosisFields) -> Diagnosis:
    """Return the advice for a failed `*`. It suggests `.*` only if the sizes broadcast."""
    sizes = zip(str(fields["left"]).split("x"), str(fields["right"]).split("x"), strict=False)
    can_broadcast = all(left == right or "1" in (left, right) for left, right in sizes)
    variant = "octave-product" if can_broadcast else "octave-matrix-product"
    if fields["left"] == fields["right"]:
        variant = "octave-equal-sizes"
    return _diagnose_with_sizes(f"shapes-do-not-fit.{variant}", fields)


@dataclass(frozen=True)
class _ErrorContext:
    """An error with the student's files, for the diagnoses that have to read those."""

    error: RawError
    scope: ErrorScope
    all_sources: Iterable[SourceFile]

    def diagnose_syntax_error(self, _: DiagnosisFields) -> Diagnosis:
        """Return the diagnosis of a parse error."""
        return syntax_errors.diagnose_syntax_error(self.error, self.scope)

    def diagnose_invalid_index(self, fields: DiagnosisFields) -> Diagnosis:
        """Return the diagnosis of the index in `fields`, which is not a positive integer."""
        index = str(fields["index"])
        if "must be real" in self.error.message:
            return value_errors.diagnose_imaginary_index(self.scope)
        if cause := value_errors.diagnose_false_index(self.error.message, self.scope):
            return cause
        if index == "0" and (cause := value_errors.diagnose_zero_index(self.scope)):
            return cause
        if cause := value_errors.diagnose_literal_index(self.error.message, index, self.scope):
            return cause
        return create_diagnosis(
            "index-zero" if re.fullmatch(r"0|-\d+", index) else "index-not-whole"
        )

    def diagnose_invalid_call(self, fields: DiagnosisFields) -> Diagnosis | None:
        """Return a diagnosis if the function in `fields` is used without arguments, else None."""
        return value_errors.diagnose_missing_argument(str(fields["name"]), self.scope)

    def diagnose_undefined_target(self, _: DiagnosisFields) -> Diagnosis | None:
        """Return a diagnosis if the line has one update such as `x += 1`, else None."""
        names = re.findall(r"(\w+)(?:\([^=]*\))? *[-+*/^]=", self.scope.line)
        if len(names) != 1:
            return None
        if callee := value_errors.find_dropped_output(names[0], self.scope, self.all_sources):
            return create_diagnosis("undefined-name.dropped-output", name=names[0], function=callee)
        return create_diagnosis("undefined-name.accumulator", name=names[0])

    def diagnose_invalid_end(self, _: DiagnosisFields) -> Diagnosis | None:
        """Return "undefined-name" if the line indexes exactly one name with `end`, else None."""
        names = set(re.findall(r"\b(\w+)\([^()]*\bend\b", self.scope.line))
        return create_diagnosis("undefined-name", name=names.pop()) if len(names) == 1 else None

    def diagnose_undefined_name(self, fields: DiagnosisFields) -> Diagnosis:
        """Return why the name in `fields` is undefined."""
        name, source = str(fields["name"]), self.scope.source
        # Octave 7 reports an unset output from the function's end, with the line of its header.
        near = re.search(r"near line (\d{1,7})", self.error.message)
        near_line = int(near[1]) if near else self.error.line
        if near_line != self.error.line and "function" in (source.get_line(near_line) or ""):
            return create_diagnosis("output-never-set", name=name)
        if name in _REMOVED_FUNCTIONS:
            return create_diagnosis("dropped-feature.octave", name=name)
        if name == "len" and "len(" in self.scope.line:
            return create_diagnosis("python-syntax.len")
        if name in ("np", "numpy", "plt"):
            return create_diagnosis("python-syntax")
        for other in self.all_sources:
            if other is not source and name in list_function_names(other)[1:]:
                return create_diagnosis("private-helper", name=name, file=other.path.name)
        if callee := value_errors.find_dropped_output(name, self.scope, self.all_sources):
            return create_diagnosis("undefined-name.dropped-output", name=name, function=callee)
        cause = name_errors.diagnose_undefined_name(name, self.scope)
        return cause or create_diagnosis("undefined-name", name=name)


def _list_patterns(context: _ErrorContext) -> tuple[ErrorPattern, ...]:
    """Return the table, in which the first pattern that applies wins."""
    return (
        ErrorPattern("ends-the-program", kind="grader:.*(?:exit|quit)"),
        ErrorPattern("asks-for-input", kind="grader:.*"),
        ErrorPattern("asks-for-input", "unable to read from stdin"),
        ErrorPattern(context.diagnose_syntax_error, r"\A(?:parse|syntax) error"),
        ErrorPattern(context.diagnose_syntax_error, kind="Octave:parse-error"),
        ErrorPattern("script-not-function", r"(?s)\A(?=.*script).*(?:nargout|invalid call)"),
        ErrorPattern(context.diagnose_undefined_name, r"\A'(?P<name>\w+)' undefined"),
        ErrorPattern(context.diagnose_invalid_end, r"\Ainvalid use of 'end'"),
        ErrorPattern(
            context.diagnose_undefined_target, "must be defined first|invalid use of undef"
        ),
        ErrorPattern("undefined-name.field", "invalid use of undef", line=r"[\w)]\.[A-Za-z]"),
        ErrorPattern("python-syntax.product", "superclass calls", line=r"\w@\w"),
        ErrorPattern("unpacking-mismatch.octave", "output arguments for constant expression"),
        ErrorPattern(
            "unpacking-mismatch.octave", _UNSET_OUTPUT, line=r"\] *= *(?:length|numel|rows) *\("
        ),
        ErrorPattern("unpacking-mismatch.matrix", _UNSET_OUTPUT, line=r"^\s*\[[\w, ]+\] *= *\["),
        ErrorPattern("unpacking-mismatch.vector", _UNSET_OUTPUT, line=r"\] *= *\w+'? *;?\s*$"),
        ErrorPattern("output-never-set", _UNSET_OUTPUT, line=r"\bfunction\b"),
        ErrorPattern("output-never-set.unnamed", _UNSET_OUTPUT),
        ErrorPattern("matrix-power.dot-order", r"Use \.\^ for", line=r"\^\.2\b"),
        ErrorPattern(_diagnose_power_of_e, r"Use \.\^ for", line=r"^[^^]*\be *\^[^^]*$"),
        ErrorPattern("matrix-power.inverse", r"Use \.\^ for", line=r"^[^^]*[^.^]\^ *\(?-1\b[^^]*$"),
        ErrorPattern("matrix-power", r"Use \.\^ for elementwise power"),
        ErrorPattern(
            context.diagnose_invalid_index,
            r"\((?:_,)*(?P<index>-?[\d.]+)[^)]*\): (?:out of bound; value|subscripts)",
        ),
        *value_errors.CALL_PATTERNS,
        ErrorPattern("no-such-dimension", r"^\w+: .*\bDIM\b"),
        ErrorPattern("not-a-whole-number", "conversion of .* to .* failed"),
        ErrorPattern(
            partial(_diagnose_with_sizes, "index-out-of-range.size"),
            rf"(?:dimensions are|is) (?P<size>{_SIZE})",
            kind="Octave:index-out-of-bounds",
        ),
        ErrorPattern("index-out-of-range", kind="Octave:index-out-of-bounds"),
        ErrorPattern("index-out-of-range", "resizing operation"),
        ErrorPattern("wrong-arguments.octave-signature", _TOO_MANY_ARGUMENTS, line="function"),
        ErrorPattern("wrong-arguments.octave-call", _TOO_MANY_ARGUMENTS),
        ErrorPattern(context.diagnose_invalid_call, r"\AInvalid call to (?P<name>\w+)"),
        ErrorPattern("wrong-arguments.octave-builtin", r"\AInvalid call to (?P<name>\w+)"),
        ErrorPattern(
            "refused",
            r"not permitted|ermission denied|^(?:system|popen2?|fork|exec|url\w+|web\w+):",
        ),
        ErrorPattern(
            "loads-data",
            r"\A(?:load|dlmread|importdata|textread|fileread|readtable)\b.*(?:unable|cannot)",
        ),
        ErrorPattern("refused", r"\A(?:save|f\w+): (?:unable to open|invalid stream number = -1)"),
        ErrorPattern("toolbox-function.package", r"(?s)\A(?=.*package).*not installed"),
        ErrorPattern("memory-limit", kind="Octave:bad-alloc"),
        ErrorPattern("endless-recursion", "max_recursion_depth"),
        ErrorPattern(
            "not-a-function.dot",
            r"indexed with \.|field names",
            line=r"[A-Za-z)](?: \.[ a-z]|\.\(|\.log\()",
        ),
        ErrorPattern("python-syntax.transpose", r"cannot be indexed with \.", line=r"[\w)]\.T\b"),
        ErrorPattern(
            "python-syntax.attribute", r"cannot be indexed with \.", line=r"[A-Za-z)]\.[a-z]"
        ),
        ErrorPattern("cell-as-array.index", r"cannot be indexed with \{|'\{' undefined for"),
        ErrorPattern("cell-as-array", "(?:not implemented for .*|argument )'cell|defined for cell"),
        ErrorPattern("function-as-value", "(?:not implemented for .*|argument )'function handle'"),
        ErrorPattern("integer-array.octave", r"operator .* not implemented for .*'u?int\d+ "),
        ErrorPattern("not-a-number.condition", "invalid conversion from NaN to logical"),
        ErrorPattern("not-a-whole-number.octave-size", r"dimensions must be|\(A\): use .*size"),
        ErrorPattern(
            "shapes-do-not-fit.octave-reshape",
            rf"can't reshape (?P<left>{_SIZE}) array to (?P<right>{_SIZE})",
        ),
        *value_errors.SHAPE_PATTERNS,
        _create_shape_pattern("octave-assignment", rf"(?<!\S)={_OPERAND_SIZES}"),
        ErrorPattern(_diagnose_product, rf"(?<!\S)\*{_OPERAND_SIZES}"),
        ErrorPattern(_diagnose_division, rf"(?<!\S)/{_OPERAND_SIZES}"),
        _create_shape_pattern("octave-operator", rf"\S{_OPERAND_SIZES}"),
        _create_shape_pattern(
            "octave-concatenation",
            rf"dimensions mismatch \((?P<left>{_SIZE}) vs (?P<right>{_SIZE})",
        ),
        ErrorPattern("shapes-do-not-fit.octave-inverse", "must be a square matrix"),
        ErrorPattern(
            "shapes-do-not-fit.octave",
            "must have the same size|dimension mismatch|sizes .* must|A.I. = X: unable",
        ),
    )


def diagnose_error(
    error: RawError, source: SourceFile, part: Part, all_sources: Iterable[SourceFile]
) -> Diagnosis | None:
    """Return the diagnosis of an error that was raised in `source`, or None."""
    line = source.get_line(error.line) or ""
    is_header = bool(part.outputs) and "function" in line
    fields = {
        "name": part.outputs[0] if is_header else "A result",
        "signature": f"{part.name}({', '.join(part.arguments)})",
    }
    scope = get_error_scope(source, error.line)
    patterns = _list_patterns(_ErrorContext(error, scope, all_sources))
    diagnosis = match_error(patterns, error, scope, fields)
    if diagnosis is None or not has_trait(diagnosis, "shape_error"):
        return diagnosis
    if diagnosis.id == "index-out-of-range":
        cause = value_errors.diagnose_false_index(error.message, scope)
    else:
        cause = value_errors.diagnose_split_element(error.message, scope)
    # The id stays, since its traits decide which array layouts are tried.
    return replace(cause, id=diagnosis.id) if cause else diagnosis
