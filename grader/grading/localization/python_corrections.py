"""Lists the corrections that may apply to a failed Python solution."""

import ast
from collections.abc import Callable, Iterator, Sequence

from grader.calls import CallError
from grader.grading.localization.corrections import Correction
from grader.grading.localization.python_call_corrections import CALL_RULES, correct_default_option
from grader.grading.localization.python_control_corrections import (
    CONTROL_RULES,
    correct_block_indentation,
    correct_branch_indentation,
    correct_iteration_axis,
)
from grader.grading.localization.python_count_corrections import list_count_corrections
from grader.grading.localization.python_error_corrections import (
    list_error_corrections,
    list_error_removals,
)
from grader.grading.localization.python_function_tree import FunctionTree
from grader.grading.localization.python_index_corrections import INDEX_RULES
from grader.grading.localization.python_initial_corrections import INITIAL_VALUE_RULES
from grader.grading.localization.python_state_corrections import (
    STATE_RULES,
    correct_overwritten_input,
)
from grader.grading.localization.python_syntax import MAX_FUNCTION_CHARACTERS, parse_functions
from grader.grading.localization.python_syntax_corrections import list_syntax_corrections
from grader.grading.localization.python_value_corrections import VALUE_RULES
from grader.grading.localization.rewrite_rules import list_rewrites
from grader.submission.model import Submission

type _Rule = Callable[[ast.AST, FunctionTree], Iterator[Correction]]

#: Some rules take quadratic time, so they skip a function with more nodes.
_MAX_NODE_COUNT = 1500
_MAX_UNPARSED_LINE_CHARACTERS = 400
_SPECIFIC_RULES: Sequence[_Rule] = (
    *INITIAL_VALUE_RULES,
    *STATE_RULES,
    *VALUE_RULES,
    *INDEX_RULES,
    *CALL_RULES,
    *CONTROL_RULES,
)
#: These match much correct code, so they run only if no cause has been found.
_SPECULATIVE_RULES: Sequence[_Rule] = (
    correct_default_option,
    correct_iteration_axis,
    correct_overwritten_input,
    correct_block_indentation,
    correct_branch_indentation,
)


def list_corrections(
    submission: Submission, part_name: str, error: CallError | None, *, is_speculative: bool
) -> Iterator[Correction]:
    """Yield the corrections of the part's function and its helpers. `error` is what it raised."""
    functions, solution = parse_functions(submission, part_name), submission.solutions[part_name]
    if not functions and error and error.line and not is_speculative:
        is_short = len(solution.body) <= MAX_FUNCTION_CHARACTERS and all(
            len(line) <= _MAX_UNPARSED_LINE_CHARACTERS for line in solution.body.split("\n")
        )
        if is_short and error.file == str(solution.source.path):
            yield from list_syntax_corrections(solution, error.line)
    message = error.message if error else ""
    trees = [
        FunctionTree(*each, message, is_helper=index > 0) for index, each in enumerate(functions)
    ]
    trees = [each for each in trees if len(each.nodes) <= _MAX_NODE_COUNT]
    if error:
        # A statement can raise because of an earlier fault, so its removal is speculative.
        list_for_error = list_error_removals if is_speculative else list_error_corrections
        for tree in trees:
            yield from list_for_error(tree, error)
            if not is_speculative:
                yield from list_count_corrections(tree, error)
    for source in dict.fromkeys(source for source, _ in functions):
        nodes = [node for each, node in functions if each is source]
        lines = {n for each in nodes for n in range(each.lineno, (each.end_lineno or 0) + 1)}
        yield from list_rewrites(source, sorted(lines), message, is_speculative=is_speculative)
    for rule in _SPECULATIVE_RULES if is_speculative else _SPECIFIC_RULES:
        for tree in trees:
            for node in tree.nodes:
                yield from rule(node, tree)
