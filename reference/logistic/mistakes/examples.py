"""Known mistakes in both J and grad. Each function's docstring is shown to the student."""

import numpy as np
from logistic import sigmoid
from steps import (
    COST_PARTS,
    compute_costs,
    scale_terms,
)

from grader.exercise import mistake


def weigh_examples(weights, outputs):
    """Return the steps that give each example its weight, in J or grad as `outputs` selects."""
    steps = {"add_losses": lambda losses: weights @ losses} if outputs[0] else {}
    if outputs[1]:
        steps["weigh_errors"] = lambda errors, X: weights * errors @ X
    return steps


@mistake(COST_PARTS, "The probabilities are those of the negated score")
def score_negated(theta, X, y, lambda_=0, solve=compute_costs):
    """They are 1 minus what they should be. Check that the exponent has exactly one minus, the
    sigmoid's own."""
    return solve(theta, X, y, lambda_, predict=lambda X, theta: sigmoid(-X @ theta))


@mistake(COST_PARTS, "The sigmoid is never applied to the scores")
def sigmoid_missing(theta, X, y, lambda_=0, solve=compute_costs):
    """X times theta can be any number, so its log may not exist. The loss needs probabilities."""
    return solve(theta, X, y, lambda_, predict=np.matmul)


@mistake(COST_PARTS, "The sigmoid is applied twice")
def sigmoid_twice(theta, X, y, lambda_=0, solve=compute_costs):
    """Its result is a probability already."""
    return solve(theta, X, y, lambda_, predict=lambda X, theta: sigmoid(sigmoid(X @ theta)))


@mistake("costFunction", "The intercept is left out of the score")
def intercept_omitted(theta, X, y, lambda_=0, solve=compute_costs):
    """X has its column of ones already, and the score uses every parameter."""
    return solve(theta, X, y, lambda_, predict=lambda X, theta: sigmoid(X[:, 1:] @ theta[1:]))


@mistake(COST_PARTS, "The intercept is counted twice in the score")
def intercept_doubled(theta, X, y, lambda_=0):
    """The intercept belongs in each prediction once. Remember that X has its column of ones
    already."""
    return compute_costs(
        theta, X, y, lambda_, predict=lambda X, theta: sigmoid(X @ theta + theta[0])
    )


@mistake(COST_PARTS, "The last feature is left out of the score")
def last_feature_omitted(theta, X, y, lambda_=0):
    """The score has one term for each column of X. Check where the range ends."""
    return compute_costs(
        theta, X, y, lambda_, predict=lambda X, theta: sigmoid(X[:, :-1] @ theta[:-1])
    )


@mistake(COST_PARTS, "Each score has only its last term")
def last_term_scored(theta, X, y, lambda_=0):
    """Check that the loop over the columns adds to the score, and does not overwrite it."""
    return compute_costs(
        theta, X, y, lambda_, predict=lambda X, theta: sigmoid(X[:, -1] * theta[-1])
    )


@mistake(COST_PARTS, "Each score also contains those of the earlier examples")
def scores_accumulated(theta, X, y, lambda_=0):
    """Start each example's score from 0, inside the loop over the examples."""
    return compute_costs(
        theta, X, y, lambda_, predict=lambda X, theta: sigmoid(np.cumsum(X @ theta))
    )


@mistake(COST_PARTS, "The scores are summed over the examples")
def scores_summed(theta, X, y, lambda_=0):
    """Each example has its own score, so sum over the columns of X, and not over its rows."""
    return compute_costs(theta, X, y, lambda_, predict=lambda X, theta: sigmoid(np.sum(X @ theta)))


@mistake(
    COST_PARTS,
    "The sigmoid is applied before the score is complete",
    predict=[
        lambda X, theta: sigmoid(X * theta).sum(axis=1),
        lambda X, theta: sigmoid(X * theta).mean(axis=1),
        lambda X, theta: sigmoid(X) @ theta,
        lambda X, theta: X @ sigmoid(theta),
    ],
)
def sigmoid_too_early(theta, X, y, lambda_=0, solve=compute_costs, *, predict):
    """Multiply X by theta and add up the terms first, and then apply the sigmoid once."""
    return solve(theta, X, y, lambda_, predict=predict)


@mistake(COST_PARTS, "A sum over the examples is not averaged", powers=[(1, 0), (0, 1), (1, 1)])
def not_averaged(theta, X, y, lambda_=0, solve=compute_costs, *, powers):
    """The cost and its gradient are both means, so that more data does not make them larger."""
    return scale_terms(solve, theta, X, y, lambda_, loss=len(y) ** np.array(powers))


@mistake(COST_PARTS, "The divisor is not the number of examples", outputs=[(1, 0), (0, 1), (1, 1)])
def m_miscounted(theta, X, y, lambda_=0, solve=compute_costs, *, outputs):
    """It counts the columns of X, or the parameters. Each example is one row."""
    factors = (len(y) / len(theta)) ** np.array(outputs)
    return scale_terms(solve, theta, X, y, lambda_, factors, factors)


@mistake(
    COST_PARTS, "A sum over the examples is divided by m twice", powers=[(1, 0), (0, 1), (1, 1)]
)
def averaged_twice(theta, X, y, lambda_=0, *, powers):
    """A mean is divided by m already."""
    return scale_terms(compute_costs, theta, X, y, lambda_, loss=1 / len(y) ** np.array(powers))


@mistake(COST_PARTS, "The sums are divided by m − 1", outputs=[(1, 0), (0, 1), (1, 1)])
def divisor_decremented(theta, X, y, lambda_=0, *, outputs):
    """The cost and its gradient are means over all m examples."""
    factors = (len(y) / (len(y) - 1)) ** np.array(outputs)
    return scale_terms(compute_costs, theta, X, y, lambda_, factors, factors)


@mistake(COST_PARTS, "The total is divided inside the loop", outputs=[(1, 0), (0, 1), (1, 1)])
def divided_in_loop(theta, X, y, lambda_=0, *, outputs):
    """Early examples are divided repeatedly. Divide once, after the loop."""
    weights = (1 / len(y)) ** np.arange(len(y))[::-1]
    return compute_costs(theta, X, y, lambda_, **weigh_examples(weights, outputs))


@mistake(
    COST_PARTS,
    "One example is left out",
    index=[0, -1],
    outputs=[(1, 0), (0, 1), (1, 1)],
)
def example_skipped(theta, X, y, lambda_=0, solve=compute_costs, *, index, outputs):
    """The first or the last is missing from the sum. Check where the loop starts and ends."""
    weights = 1 - np.eye(len(y))[index]
    return solve(theta, X, y, lambda_, **weigh_examples(weights, outputs))


@mistake(COST_PARTS, "m is a fixed number", outputs=[(1, 0), (0, 1), (1, 1)])
def m_fixed(theta, X, y, lambda_=0, *, outputs):
    """It fits the course's data only. Count the examples in y, inside the function."""
    factors = (len(y) / 100) ** np.array(outputs)
    return scale_terms(compute_costs, theta, X, y, lambda_, factors, factors)


@mistake(COST_PARTS, "The probabilities are those of theta = 0")
def theta_ignored(theta, X, y, lambda_=0):
    """Either theta is overwritten inside the function, or the scores are never stored."""
    return compute_costs(theta, X, y, lambda_, predict=lambda X, _: np.full(len(X), 0.5))
