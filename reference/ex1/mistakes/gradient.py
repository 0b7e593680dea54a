"""Known mistakes in the gradient of a descent. Each docstring is shown to the student."""

import numpy as np
from steps import (
    DESCENT_PARTS,
    predict_cumulatively,
    predict_with_sigmoid,
    run_descent,
    scale_columns,
)

from grader.exercise import mistake


@mistake(DESCENT_PARTS, "The gradient is summed to one number")
def gradient_summed(X, y, theta, alpha, num_iters, solve=run_descent):
    """Every parameter moves by the same amount. Sum over the examples only, and keep one
    number for each parameter."""
    return solve(X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: (e @ X).sum())


@mistake(DESCENT_PARTS, "The gradient is averaged to one number", m_power=[0, 1])
def gradient_averaged(X, y, theta, alpha, num_iters, m_power):
    """Every parameter moves by the same amount. Take the mean over the examples only, and keep one
    number for each parameter."""
    rate = alpha * len(y) ** m_power
    return run_descent(X, y, theta, rate, num_iters, weigh_errors=lambda e, X: (e @ X).mean())


@mistake(
    DESCENT_PARTS,
    "The errors are summed before they are weighted",
    reduce=[np.sum, np.mean],
    first_column=[0, 1],
)
def summed_before_weighting(X, y, theta, alpha, num_iters, reduce, first_column):
    """Multiply each error by its own example's feature, inside the sum."""
    weights = np.append(np.ones(first_column), reduce(X, axis=0)[first_column:])
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, _: e.sum() * weights)


@mistake(DESCENT_PARTS, "The errors are not weighted by the feature")
def not_weighted(X, y, theta, alpha, num_iters, solve=run_descent):
    """Every parameter moves by the mean error. Either the factor for its own column of X is
    missing, or it is the column of ones."""
    return solve(X, y, theta, alpha, num_iters, weigh_errors=lambda errors, _: errors.sum())


@mistake("gradientDescent", "The errors are weighted by the wrong column", columns=[[1, 1], [1, 0]])
def wrong_column(X, y, theta, alpha, num_iters, solve=run_descent, *, columns):
    """Each parameter goes with its own column of X, and the first with the ones."""
    return solve(X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: (e @ X)[columns])


@mistake("gradientDescentMulti", "Every parameter gets the same column's derivative", index=[1, -1])
def one_column_weighted(X, y, theta, alpha, num_iters, index):
    """Each parameter goes with its own column of X. Check the index into X, and that each
    derivative is stored in its own entry."""
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: e @ X[:, index])


@mistake(DESCENT_PARTS, "Every error is weighted by the same row of X", index=[0, 1, -1])
def one_row_weighted(X, y, theta, alpha, num_iters, index):
    """Each error is multiplied by its own example's features. Check the index into X."""
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: e.sum() * X[index])


@mistake(DESCENT_PARTS, "The errors are weighted by theta, and not by the feature")
def weighted_by_theta(X, y, theta, alpha, num_iters):
    """The derivative of a prediction with respect to a parameter is that parameter's feature."""

    def update_theta(theta, _):
        return theta - alpha * np.mean(X @ theta - y) * theta

    return run_descent(X, y, theta, alpha, num_iters, update=update_theta)


@mistake("gradientDescent", "The slope's errors are weighted by y, and not by the feature")
def weighted_by_y(X, y, theta, alpha, num_iters):
    """The derivative of a prediction with respect to the slope is the feature."""
    weights = np.c_[X[:, 0], y]
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, _: e @ weights)


@mistake(DESCENT_PARTS, "The errors are weighted by the feature's square")
def weighted_by_squares(X, y, theta, alpha, num_iters):
    """Each error is multiplied by its feature once."""
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: e @ X**2)


@mistake(DESCENT_PARTS, "The feature multiplies only y, or only the prediction", weighs_y=[0, 1])
def errors_unbracketed(X, y, theta, alpha, num_iters, weighs_y):
    """It multiplies their difference. Put the error in parentheses."""

    def update_theta(theta, _):
        h = X @ theta
        gradient = h.sum() - y @ X if weighs_y else h @ X - y.sum()
        return theta - alpha * gradient / len(y)

    return run_descent(X, y, theta, alpha, num_iters, update=update_theta)


@mistake(
    "gradientDescent", "The prediction uses the ones as the feature", is_weighted=[True, False]
)
def predicts_from_ones(X, y, theta, alpha, num_iters, solve=run_descent, *, is_weighted):
    """The feature is X's whole second column. In Octave, remember that X(2) and X(i) are in the
    column of ones. In Python, remember that the ones are column 0."""
    columns = X if is_weighted else np.ones_like(X)
    steps = {"predict": lambda _, t: t.sum(), "weigh_errors": lambda errors, _: errors @ columns}
    return solve(X, y, theta, alpha, num_iters, **steps)


@mistake(DESCENT_PARTS, "The predictions do not use theta")
def predictions_at_zero(X, y, theta, alpha, num_iters):
    """Every step is the one for parameters of 0. Check that the predictions are stored, and that
    they read the argument theta, not a variable that holds the initial zeros."""
    return run_descent(X, y, theta, alpha, num_iters, predict=lambda *_: 0)


@mistake(DESCENT_PARTS, "The intercept is left out of the prediction")
def step_without_intercept(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each prediction has one term for each parameter, the first included."""
    return solve(X, y, theta, alpha, num_iters, predict=lambda X, t: X @ t - t[0])


@mistake(DESCENT_PARTS, "The intercept is counted twice in the prediction")
def step_with_intercept_doubled(X, y, theta, alpha, num_iters):
    """The intercept belongs in each prediction once. Remember that X has its column of ones
    already."""
    return run_descent(X, y, theta, alpha, num_iters, predict=lambda X, t: X @ t + t[0])


@mistake(DESCENT_PARTS, "The prediction uses the parameters in reverse order")
def step_with_parameters_swapped(X, y, theta, alpha, num_iters):
    """The first goes with the column of ones, and the second with the first feature."""
    return run_descent(X, y, theta, alpha, num_iters, predict=lambda X, t: X @ t[::-1])


@mistake(DESCENT_PARTS, "Each parameter's prediction has only its own term")
def separate_predictions(X, y, theta, alpha, num_iters):
    """Every derivative uses the same errors, from the prediction with all the parameters."""

    def update_theta(theta, _):
        return theta - alpha * np.mean((X * theta - y[:, None]) * X, axis=0)

    return run_descent(X, y, theta, alpha, num_iters, update=update_theta)


@mistake(DESCENT_PARTS, "Each prediction also contains those of the earlier examples")
def step_predictions_accumulated(X, y, theta, alpha, num_iters):
    """Start each example's prediction from 0, inside the loop over the examples."""
    return run_descent(X, y, theta, alpha, num_iters, predict=predict_cumulatively)


@mistake(DESCENT_PARTS, "The sigmoid is applied to the predictions")
def step_with_sigmoid(X, y, theta, alpha, num_iters, solve=run_descent):
    """That is logistic regression's hypothesis. A linear prediction is used as it is."""
    return solve(X, y, theta, alpha, num_iters, predict=predict_with_sigmoid)


@mistake(DESCENT_PARTS, "The features are normalised inside the descent", ddof=[0, 1])
def step_features_normalized(X, y, theta, alpha, num_iters, ddof):
    """theta belongs to X as it is given, so use X unchanged."""
    return run_descent(scale_columns(X, ddof), y, theta, alpha, num_iters)


@mistake(DESCENT_PARTS, "The errors are squared in the gradient")
def errors_squared(X, y, theta, alpha, num_iters, solve=run_descent):
    """The square belongs to the cost. Taking the derivative removes it."""
    return solve(X, y, theta, alpha, num_iters, compute_errors=lambda h, y: (h - y) ** 2)


@mistake(DESCENT_PARTS, "The gradient uses the absolute errors")
def errors_absolute(X, y, theta, alpha, num_iters, solve=run_descent):
    """An error's sign says which way theta must move, so it has to be kept."""
    return solve(X, y, theta, alpha, num_iters, compute_errors=lambda h, y: np.abs(h - y))


@mistake(DESCENT_PARTS, "The gradient uses only the signs of the errors")
def error_signs_used(X, y, theta, alpha, num_iters):
    """That is the derivative of an absolute error. This cost squares each error."""
    return run_descent(X, y, theta, alpha, num_iters, compute_errors=lambda h, y: np.sign(h - y))


@mistake(DESCENT_PARTS, "y has the wrong sign in the errors, or is left out", sign=[-1, 0])
def errors_without_minus_y(X, y, theta, alpha, num_iters, solve=run_descent, *, sign):
    """An error is the difference between a prediction and y."""
    return solve(X, y, theta, alpha, num_iters, compute_errors=lambda h, y: h - sign * y)


@mistake(DESCENT_PARTS, "Every prediction is compared with the same entry of y", index=[0, 1, -1])
def step_with_one_target(X, y, theta, alpha, num_iters, index):
    """Each example has its own y. Check the index into y."""
    return run_descent(X, y, theta, alpha, num_iters, compute_errors=lambda h, y: h - y[index])


@mistake(DESCENT_PARTS, "Each prediction is compared with every y")
def errors_broadcast(X, y, theta, alpha, num_iters):
    """A row minus a column is broadcast to a matrix. Give the predictions and y one shape."""
    rate = alpha * len(y)
    return run_descent(X, y, theta, rate, num_iters, compute_errors=lambda h, y: h - y.mean())


@mistake(DESCENT_PARTS, "It steps by the cost", m_power=[0, 1], is_weighted=[False, True])
def steps_by_cost(X, y, theta, alpha, num_iters, m_power, is_weighted):
    """The cost says how high you are. Its slope, for each parameter, says which way to go."""
    rate = alpha / len(y) ** m_power * (X.sum(axis=0) if is_weighted else 1)
    return run_descent(X, y, theta, rate, num_iters, weigh_errors=lambda e, _: e @ e / 2)


@mistake(
    DESCENT_PARTS,
    "Not every example is in the sum",
    rows=[slice(1, None), slice(-1), slice(1), slice(-1, None)],
)
def examples_left_out(X, y, theta, alpha, num_iters, solve=run_descent, *, rows):
    """Check where the loop over the examples starts and ends, and that it adds to the sum
    instead of overwriting it."""
    return solve(X, y, theta, alpha, num_iters, rows=rows)


@mistake(DESCENT_PARTS, "Only the first examples are summed, as many as X has columns")
def step_summed_by_columns(X, y, theta, alpha, num_iters):
    """Each example is one row, so the loop over the examples needs the number of rows."""
    return run_descent(X, y, theta, alpha, num_iters, rows=slice(len(theta)))


@mistake(DESCENT_PARTS, "The gradient is divided inside the loop over the examples")
def gradient_divided_in_loop(X, y, theta, alpha, num_iters):
    """Early examples get divided again and again. Divide once, after the loop."""
    weights = (1 / len(y)) ** np.arange(len(y))[::-1]
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: weights * e @ X)


@mistake(
    DESCENT_PARTS,
    "The step ignores the gradient's size",
    normalize=[np.sign, lambda step: step / np.linalg.norm(step)],
)
def gradient_normalized(X, y, theta, alpha, num_iters, normalize):
    """The step is alpha times the gradient itself, so it shrinks near the minimum. Look for a sign,
    a clip or a division by a norm."""
    return run_descent(X, y, theta, alpha, num_iters, adjust_step=lambda s: alpha * normalize(s))


@mistake(DESCENT_PARTS, "The gradient's absolute value is used")
def gradient_absolute(X, y, theta, alpha, num_iters):
    """Each derivative's sign says which way its parameter must move, so it has to be kept."""
    return run_descent(X, y, theta, alpha, num_iters, adjust_step=np.abs)


@mistake(
    DESCENT_PARTS,
    "The gradient is rounded",
    convert=[np.trunc, np.floor, np.round],
    is_averaged=[False, True],
)
def gradient_rounded(X, y, theta, alpha, num_iters, convert, is_averaged):
    """Its fractions are lost. Look for an array of integers, or a division that rounds."""
    unit = len(y) if is_averaged else 1
    return run_descent(
        X, y, theta, alpha, num_iters, weigh_errors=lambda e, X: unit * convert(e @ X / unit)
    )


@mistake(DESCENT_PARTS, "The errors are divided by X, and not multiplied by its transpose")
def gradient_solved(X, y, theta, alpha, num_iters):
    """A left division or a pseudo-inverse solves equations. The gradient is a plain product."""
    inverse = np.linalg.pinv(X)
    return run_descent(X, y, theta, alpha, num_iters, weigh_errors=lambda e, _: inverse @ e)


@mistake(DESCENT_PARTS, "Each step uses one example, in turn", m_power=[0, 1])
def one_example_per_step(X, y, theta, alpha, num_iters, m_power):
    """That is stochastic descent. Each step sums over all the examples, so they need an index of
    their own, apart from the step's."""
    rows = iter(np.eye(len(y))[np.arange(num_iters) % len(y)])
    rate = alpha * len(y) ** m_power
    return run_descent(X, y, theta, rate, num_iters, weigh_errors=lambda e, X: next(rows) * e @ X)
