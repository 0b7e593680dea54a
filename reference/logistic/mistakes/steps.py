"""The correct costs in steps. A mistake replaces a step by passing its keyword argument.

A mistake in the loss can be made in either cost function, so there `lambda_` defaults to 0.
"""

import numpy as np
from logistic import sigmoid

REGULARISED_PART = "costFunctionReg"
COST_PARTS = ("costFunction", REGULARISED_PART)


def compute_log_losses(h, y):
    """Return each example's loss, for the probabilities `h`."""
    return -y * np.log(h) - (1 - y) * np.log(1 - h)


def create_mask(skipped_count, theta):
    """Return 0 for the first `skipped_count` parameters, and 1 for the others."""
    return 1.0 * (np.arange(len(theta)) >= skipped_count)


def zero_intercept(theta):
    """Return a copy of theta whose first entry is 0."""
    weights = theta.copy()
    weights[0] = 0
    return weights


def compute_costs(
    theta,
    X,
    y,
    lambda_=0,
    *,
    predict=lambda X, theta: sigmoid(X.dot(theta)),
    compute_losses=compute_log_losses,
    add_losses=np.ndarray.sum,
    compute_errors=np.subtract,
    weigh_errors=np.ndarray.dot,
    select_cost_weights=zero_intercept,
    penalize=lambda weights: weights.dot(weights),
    select_gradient_weights=zero_intercept,
    differentiate=np.asarray,
):
    """Return J and grad."""
    h = predict(X, theta)
    J, grad = add_losses(compute_losses(h, y)), weigh_errors(compute_errors(h, y), X)
    if lambda_:
        J = J + lambda_ / 2 * penalize(select_cost_weights(theta))
        grad = grad + lambda_ * differentiate(select_gradient_weights(theta))
    return J / len(y), grad / len(y)


def scale_terms(solve, theta, X, y, lambda_, loss=(1, 1), penalty=(1, 1)):
    """Return the J and grad of `solve`, with a factor for the loss and the penalty of each."""
    losses = solve(theta, X, y, 0)
    totals = solve(theta, X, y, lambda_) if lambda_ else losses
    return tuple(loss[i] * losses[i] + penalty[i] * (totals[i] - losses[i]) for i in (0, 1))
