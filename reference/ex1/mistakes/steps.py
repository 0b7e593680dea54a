"""Correct solutions in steps. A mistake replaces a step by passing its keyword argument.

They run once for each pair of mistakes, so they use `dot`, which is faster than @ on small arrays.
"""

import numpy as np

COST_PARTS = ("computeCost", "computeCostMulti")
DESCENT_PARTS = ("gradientDescent", "gradientDescentMulti")
ALL_ROWS = slice(None)


def compute_cost(
    X,
    y,
    theta,
    *,
    predict=np.ndarray.dot,
    compute_errors=np.subtract,
    rows=ALL_ROWS,
    square=np.square,
    add_terms=np.ndarray.sum,
):
    """Return the cost."""
    errors = compute_errors(predict(X, theta), y)[rows]
    return add_terms(np.asarray(square(errors))) / (2 * len(y))


def measure_cost(X, y, theta):
    """Return the correct cost."""
    errors = X.dot(theta) - y
    return errors.dot(errors) / (2 * len(y))


def subtract_step(theta, compute_step):
    """Return theta after one simultaneous update."""
    return theta - compute_step(theta)


def run_descent(
    X,
    y,
    theta,
    alpha,
    num_iters,
    *,
    predict=np.ndarray.dot,
    compute_errors=np.subtract,
    rows=ALL_ROWS,
    weigh_errors=np.ndarray.dot,
    adjust_step=np.asarray,
    update=subtract_step,
    measure=measure_cost,
    count_steps=int,
):
    """Return theta and J_history."""
    rate = alpha / len(y)

    def compute_step(theta, rows=rows):
        errors = compute_errors(predict(X, theta), y)
        if rows is ALL_ROWS:
            return adjust_step(rate * weigh_errors(errors, X))
        return adjust_step(rate * weigh_errors(errors[rows], X[rows]))

    J_history = []
    for _ in range(count_steps(num_iters)):
        theta = update(theta, compute_step)
        J_history.append(measure(X, y, theta))
    return theta, np.array(J_history)


def predict_cumulatively(X, theta):
    """Return for each example the sum of its prediction and of all earlier ones."""
    return np.cumsum(X @ theta)


def predict_with_sigmoid(X, theta):
    """Return logistic regression's predictions."""
    return 1 / (1 + np.exp(-X @ theta))


def scale_columns(X, ddof):
    """Return X with each column but the first at mean 0 and standard deviation 1."""
    features = X[:, 1:]
    return np.c_[X[:, 0], (features - features.mean(axis=0)) / features.std(axis=0, ddof=ddof)]
