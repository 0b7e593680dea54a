"""Two known mistakes in different steps are both named, and the index omits no match."""

import numpy as np
import pytest
from support.bundled_exercises import create_seeded_key

from grader.answer_key.memoization import memoize_solution
from grader.answer_key.stored_mistakes import (
    decode_combinations,
    decode_mistakes,
    encode_combinations,
    encode_mistakes,
)
from grader.calls import CallResult
from grader.diagnosis import Diagnosis
from grader.grading.judging import get_part_judge
from grader.judge.heuristics import diagnose_ignored_input
from grader.judge.known_mistakes import matches_output
from grader.judge.mistake_index import select_candidates
from grader.values import are_close, convert_result


@pytest.fixture(scope="module")
def logistic_key():
    return create_seeded_key("logistic")


def evaluate_solution(key, part_name, solve):
    judge = get_part_judge(key, key.definition.get_part(part_name))
    call_results = {}
    for case in judge.key.short_cases:
        outputs = solve(*(case.arguments[name] for name in judge.part.arguments))
        call_results[case] = CallResult(tuple(map(convert_result, outputs)))
    return judge, judge.evaluate_calls(call_results)


def diagnose_solution(key, part_name, solve):
    judge, evaluation = evaluate_solution(key, part_name, solve)
    return judge.diagnose_evaluation(evaluation)


def compute_logistic_cost(theta, X, y, activate=lambda z: 1 / (1 + np.exp(-z)), log=np.log):
    h = activate(X @ theta)
    with np.errstate(all="ignore"):
        return -np.mean(y * log(h) + (1 - y) * log(1 - h)), X.T @ (h - y) / len(y)


@pytest.mark.parametrize(
    ("compute_cost", "expected_ids"),
    [
        (lambda X, y, t: np.var(X @ t + y) / 2, {"errors-centred", "y-added"}),
        (
            lambda X, y, t: np.abs(X @ t - y)[1:].sum() / (2 * len(y)),
            {"wrong-power", "example-skipped"},
        ),
    ],
)
def test_mistakes_in_two_steps_combine(key, compute_cost, expected_ids):
    diagnoses = diagnose_solution(key, "computeCost", lambda *data: [compute_cost(*data)])
    assert {each.id for each in diagnoses} == expected_ids


def test_mistakes_in_one_step_conflict(key):
    combinations = key.get_wrong_outputs(key.definition.get_part("computeCost")).list_combinations()
    id_sets = [{each.id for each in diagnoses} for diagnoses, _ in combinations]
    assert {"sum-squared", "not-squared"} not in id_sets
    assert id_sets.count({"sum-squared", "y-added"}) == 1


def test_compound_factor_names_both_mistakes(logistic_key):
    def compute_cost(*data):
        return compute_logistic_cost(*data, log=lambda h: -np.log10(h))

    diagnoses = diagnose_solution(logistic_key, "costFunction", compute_cost)
    assert {each.id for each in diagnoses} == {"cost-negated", "log-base"}


@pytest.mark.parametrize("log", [np.log, np.emath.log], ids=["nan", "complex"])
def test_later_output_explains_undefined_one(logistic_key, log):
    def compute_cost(theta, X, y):
        return compute_logistic_cost(theta, X, y, np.asarray, log)

    diagnoses = diagnose_solution(logistic_key, "costFunction", compute_cost)
    assert [each.id for each in diagnoses] == ["sigmoid-missing"]


@pytest.mark.parametrize("factor", [1, 1 + 9e-7, np.nan])
def test_index_keeps_every_match(key, factor):
    part = key.definition.get_part("normalEqn")
    judge, wrong = get_part_judge(key, part), key.get_wrong_outputs(part)
    for _, outputs in wrong.mistakes[::4]:
        results = {case: CallResult((factor * each[0],)) for case, each in outputs.items()}
        evaluation = judge.evaluate_calls(results)
        candidates = select_candidates(evaluation, wrong, 0, is_combined=False)
        selected_count = sum(matches_output(evaluation, each, 0) for _, each in candidates)
        assert selected_count == (0 if np.isnan(factor) else 1)
        assert len(candidates) < len(wrong.mistakes) / 4


@pytest.mark.parametrize(
    ("rearrange", "title"),
    [
        (lambda theta: theta[:-1], "theta lacks its last entry"),
        (lambda theta: np.r_[0, 0, theta], "theta has extra entries before the right ones"),
        (lambda theta: theta[:-1] + 1, "theta has the wrong shape"),
    ],
)
def test_rearranged_entries_are_described(key, rearrange, title):
    diagnoses = diagnose_solution(key, "normalEqn", lambda X, y: [rearrange(np.linalg.pinv(X) @ y)])
    assert [each.title for each in diagnoses] == [title]


@pytest.mark.parametrize(
    ("rearrange", "title"),
    [
        (np.transpose, "X_norm is transposed"),
        (np.ravel, "X_norm is flattened, and its shape is not restored"),
    ],
)
def test_wrong_shape_keeps_second_cause(key, rearrange, title):
    def normalize_features(X):
        mu, sigma = X.mean(axis=0), X.std(axis=0)
        return rearrange(X - mu / sigma), mu, sigma

    shape_diagnosis, mistake = diagnose_solution(key, "featureNormalize", normalize_features)
    assert (shape_diagnosis.title, mistake.id) == (title, "brackets-missing")
    assert "numbers are right" not in shape_diagnosis.message


def test_later_output_keeps_own_cause(key):
    def normalize_features(X):
        mu, sigma = np.quantile(X, 0.3, axis=0), np.ptp(X, axis=0)
        return (X - mu) / sigma, mu, sigma

    diagnoses = diagnose_solution(key, "featureNormalize", normalize_features)
    assert [each.id for each in diagnoses] == ["earlier-step-wrong", "range-for-sigma"]


def probe_cost(key, compute_cost):
    judge, evaluation = evaluate_solution(key, "computeCost", lambda *data: [compute_cost(*data)])

    def run_cases(cases):
        names = judge.part.arguments
        return {
            case: convert_result(compute_cost(*(case.arguments[name] for name in names)))
            for case in cases
        }

    perturbed = key.get_perturbed_cases(judge.part)
    cases = [perturbed.base_case, *(each.case for each in perturbed.perturbations)]
    return diagnose_ignored_input(perturbed, run_cases(cases), evaluation, run_cases)


@pytest.mark.parametrize(
    ("compute_cost", "title"),
    [
        (
            lambda X, y, t: np.mean((np.maximum(X @ t, 0) - y) ** 2),
            "Some values of X have no effect on J",
        ),
        (lambda X, y, t: np.mean((X.sum(axis=1) - y) ** 2), "It ignores theta"),
        (lambda X, y, t: np.mean((X @ t - y)[:-1] ** 2), "It ignores part of X"),
        (lambda X, y, t: np.mean((X @ t - y)[1:] ** 2), "It ignores part of X"),
    ],
)
def test_ignored_input_holds_across_cases(key, compute_cost, title):
    assert probe_cost(key, compute_cost).title == title


def test_packed_tables_keep_every_result(key):
    part_key = key.get_part("normalEqn")
    rng, diagnosis = np.random.default_rng(0), Diagnosis("id", "title", "message")
    results = [None, ("text",), (np.array([1e300, 1e-300, np.nan, -np.inf]),), (np.array(0.1),)]
    results += [(rng.normal(size=rng.integers(0, 4, 2)), np.array(2.0)) for _ in range(20)]
    mistakes = tuple((diagnosis, dict.fromkeys(part_key.short_cases, each)) for each in results)
    pairs = [((diagnosis, diagnosis), outputs) for _, outputs in mistakes]
    decoded_mistakes = decode_mistakes(part_key, encode_mistakes(part_key, mistakes))
    decoded_pairs = decode_combinations(part_key, encode_combinations(part_key, pairs))
    for rows, tolerance in ((decoded_mistakes, 0), (decoded_pairs, 1e-7)):
        for expected, (_, outputs) in zip(results, rows, strict=True):
            for pair in zip(outputs[part_key.short_cases[-1]] or (), expected or (), strict=True):
                assert are_close(*pair, tolerance, 0, elementwise=True)


def test_memoized_result_survives_mutation():
    calls = []
    solution = memoize_solution(lambda x: (calls.append(x) or x + 1, 2.0))
    for _ in range(3):
        result, _ = solution(np.zeros(2))
        assert result.tolist() == [1, 1]
        result[0] = 9
    assert solution(np.zeros((1, 2)))[0].shape == (1, 2)
    assert len(calls) == 2
