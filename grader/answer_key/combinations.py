"""The outputs of solutions that have two known mistakes at once."""

from grader.answer_key.composition import compose_variants
from grader.answer_key.lazy_outputs import LazyOutputs, SolutionRunner
from grader.answer_key.model import CombinedMistakes, PartKey
from grader.answer_key.solutions import AuthorSolutions


def combine_mistakes(solutions: AuthorSolutions, key: PartKey) -> CombinedMistakes:
    """Return each wrapping mistake of the part, applied to each of its other Python mistakes."""
    variants = [
        (mistake.diagnosis, variant)
        for mistake in solutions.mistakes
        if key.part.name in mistake.parts
        for variant in mistake.variants
        if callable(variant)
    ]
    runner = SolutionRunner(solutions, key.part, key.short_cases)
    return [
        (diagnoses, LazyOutputs(runner, solution))
        for diagnoses, solution in compose_variants(solutions, key, variants)
    ]
