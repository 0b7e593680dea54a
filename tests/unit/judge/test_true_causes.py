"""A diagnosis states only what is true of the outputs, and credit follows the diagnoses."""

from dataclasses import replace

import numpy as np
import pytest
from support.bundled_exercises import create_seeded_key

from grader.answer_key.model import WrongOutputs
from grader.answer_key.stored_mistakes import decode_combinations, encode_combinations
from grader.calls import CallResult
from grader.exercise.case import Case
from grader.grading.judging import get_part_judge
from grader.judge.diagnose import diagnose_failure
from grader.judge.heuristics import diagnose_wrong_entries
from grader.judge.kinds import get_part_kind
from grader.judge.pairs import OutputPair
from grader.report.model import PartReport
from grader.report.weights import Weights, apply_weights


@pytest.fixture(scope="module")
def logistic_key():
    return create_seeded_key("logistic")


def call_solution(part_key, solve):
    call_results = {}
    for case in part_key.short_cases:
        outputs = solve(*(case.arguments[name] for name in part_key.part.arguments))
        call_results[case] = CallResult(tuple(np.asarray(each, dtype=float) for each in outputs))
    return call_results


def diagnose_solution(key, part_name, solve):
    judge = get_part_judge(key, key.definition.get_part(part_name))
    return judge.diagnose_evaluation(judge.evaluate_calls(call_solution(judge.key, solve)))


def list_ids(diagnoses):
    return [diagnosis.id for diagnosis in diagnoses]


def create_descent(is_averaged=True, record=lambda costs: costs[1:], is_sequential=True):
    """Return a descent whose history is `record` of the cost at the start and after each step."""

    def run_descent(X, y, theta, alpha, step_count):
        theta, rate = theta.copy(), alpha / len(y) if is_averaged else alpha
        costs = [np.mean((X @ theta - y) ** 2) / 2]
        for _ in range(step_count):
            for columns in [0, 1] if is_sequential else [slice(None)]:
                theta[columns] -= rate * (X @ theta - y) @ X[:, columns]
            costs.append(np.mean((X @ theta - y) ** 2) / 2)
        return theta, record(np.array(costs))

    return run_descent


@pytest.mark.parametrize(
    ("run_descent", "credit"),
    [
        (create_descent(), 0.9),
        (create_descent(record=lambda costs: costs[:-1]), 0.9),
        (create_descent(record=lambda costs: costs), 0.9),
        (create_descent(record=lambda costs: costs[1:] * 0), 0.6),
        (create_descent(record=lambda costs: np.sqrt(costs[1:])), 0),
        (create_descent(is_averaged=False), 0.3),
    ],
    ids=["alone", "before-step", "with-start", "empty-history", "unknown-history", "two-in-theta"],
)
def test_credit_requires_every_output(key, run_descent, credit):
    diagnoses = tuple(diagnose_solution(key, "gradientDescent", run_descent))
    assert diagnoses[0].id == "sequential-update"
    part = PartReport(name="descent", status="failed", max_score=50, diagnoses=diagnoses)
    credits = {"sequential-update": 0.9, "history-not-stored": 0.6, "step-not-averaged": 0.3}
    (weighted,), _ = apply_weights([part], Weights(credit=credits))
    assert weighted.credit == credit


def test_two_cost_mistakes_are_named(key):
    diagnoses = diagnose_solution(key, "computeCost", lambda X, y, t: [np.mean((X @ t + y) ** 2)])
    assert set(list_ids(diagnoses)) == {"y-added", "half-missing"}


def test_stored_combinations_name_both_mistakes(key):
    judge = get_part_judge(key, key.definition.get_part("computeCost"))
    text = encode_combinations(judge.key, key.get_wrong_outputs(judge.part).list_combinations())
    wrong = WrongOutputs(list_combinations=lambda: decode_combinations(judge.key, text))
    call_results = call_solution(judge.key, lambda X, y, t: [np.sum((X @ t + y) ** 2) / 2])
    diagnoses = diagnose_failure(judge.evaluate_calls(call_results), wrong, lambda: None)
    assert set(list_ids(diagnoses)) == {"y-added", "mean-missing"}


def test_one_factor_is_not_two_mistakes(key):
    diagnoses = diagnose_solution(
        key, "computeCost", lambda X, y, t: [np.mean((X @ t - y) ** 2) / len(y)]
    )
    assert list_ids(diagnoses) == ["constant-factor"]


@pytest.mark.parametrize(
    ("record", "diagnosis_id"),
    [
        (lambda costs: np.arange(len(costs) - 1), "history-of-indices"),
        (lambda costs: 5 * np.arange(len(costs) - 1) + 2, "whole-numbers"),
        (lambda costs: np.trunc(costs[1:]), "integer-truncation"),
    ],
)
def test_truncation_requires_truncated_values(key, record, diagnosis_id):
    run_descent = create_descent(record=record, is_sequential=False)
    assert list_ids(diagnose_solution(key, "gradientDescent", run_descent)) == [diagnosis_id]


def test_title_concerns_first_wrong_output(logistic_key):
    diagnoses = diagnose_solution(
        logistic_key, "costFunction", lambda theta, X, y: [np.sin(X @ theta) @ y, 0 * theta]
    )
    assert [each.title for each in diagnoses] == ["J and grad are both wrong", "grad is always 0"]


def test_failed_lesson_is_a_diagnosis(logistic_key):
    def predict(theta, X):
        return [np.where(X @ theta == 0, 2, X @ theta > 0)]

    assert list_ids(diagnose_solution(logistic_key, "predict", predict)) == ["failed-lesson"]


@pytest.mark.parametrize(
    ("label_scores", "expected"),
    [
        (lambda scores: scores > 0, "strict-threshold"),
        (lambda scores: np.flatnonzero(scores >= 0), "indices-for-labels"),
        (lambda scores: np.where(scores >= 0, 1, 1 / (1 + np.exp(-scores))), "one-label-assigned"),
    ],
)
def test_label_mistake_is_named(label_scores, expected, logistic_key):
    diagnoses = diagnose_solution(logistic_key, "predict", lambda t, X: [label_scores(X @ t)])
    assert list_ids(diagnoses) == [expected]


def test_second_mistake_breaks_a_tie(logistic_key):
    def compute_cost(theta, X, y):
        h = 1 / (1 + np.exp(-X @ theta))
        J = -np.mean((1 - y) * np.log(h) + y * np.log(1 - h))
        return J, np.full(len(theta), np.mean(h - y))

    diagnoses = diagnose_solution(logistic_key, "costFunction", compute_cost)
    assert list_ids(diagnoses) == ["logs-swapped", "gradient-not-weighted"]


def test_unhandled_shape_is_named(logistic_key):
    def compute_sigmoid(z):
        return [(np.ndim(z) < 2) / (1 + np.exp(-z))]

    (diagnosis,) = diagnose_solution(logistic_key, "sigmoid", compute_sigmoid)
    assert diagnosis.title == "g is wrong for a matrix or a row"


def test_custom_comparator_keeps_general_diagnoses(key):
    part_key = key.get_part("computeCost")
    part = replace(part_key.part, compare=lambda actual, expected, **_: actual <= expected)
    call_results = call_solution(part_key, lambda X, y, t: [1.5 * np.mean((X @ t - y) ** 2)])
    evaluation = get_part_kind(part).evaluate_calls(
        replace(part_key, part=part), call_results, False
    )
    (diagnosis,) = diagnose_failure(evaluation, WrongOutputs(), lambda: None)
    assert diagnosis.title == "J is off by a factor of 3"


@pytest.mark.parametrize(
    ("wrong_indices", "title"),
    [
        ([[0, 1, 2], [0, 1, 2]], "v is wrong only in entries 1, 2 and 3"),
        ([[0, 1, 2, 3, 4], [0, 1, 2, 3, 4]], "Only the last entry of v is right"),
        ([[0], [0]], "Only the first entry of v is wrong"),
        ([[0, 1], [2, 3]], None),
    ],
)
def test_wrong_entries_are_stated_exactly(wrong_indices, title):
    expected = np.arange(1.0, 7)
    pairs = [
        OutputPair(Case(), expected + np.isin(range(6), indices), expected, 6)
        for indices in wrong_indices
    ]
    diagnosis = diagnose_wrong_entries(pairs, "v")
    assert (diagnosis and diagnosis.title) == title
