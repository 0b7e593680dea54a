"""Known mistakes in the cost's predictions and errors. Docstrings are shown to the student."""

import numpy as np
from steps import (
    COST_PARTS,
    compute_cost,
    predict_cumulatively,
    predict_with_sigmoid,
    scale_columns,
)

from grader.exercise import mistake


@mistake(COST_PARTS, "y is added, or the prediction is negated")
def y_added(X, y, theta, solve=compute_cost):
    """An error is the difference between a prediction and y. Check the sign between them."""
    return solve(X, -y, theta)


@mistake(COST_PARTS, "The predictions are multiplied by y")
def y_multiplied(X, y, theta):
    """An error is the difference between a prediction and y. Check the operator between them."""
    return compute_cost(X, y, theta, compute_errors=np.multiply)


@mistake(COST_PARTS, "y is left out")
def y_unused(X, y, theta, solve=compute_cost):
    """This squares the predictions themselves. The cost measures how far they are from y."""
    return solve(X, y, theta, compute_errors=lambda h, y: h)


@mistake(COST_PARTS, "The cost does not depend on theta")
def theta_replaced(X, y, theta, solve=compute_cost):
    """You get the cost at theta = 0, whatever theta is. Either theta is overwritten inside the
    function, the predictions are never stored, or an = stands where a - should."""
    return solve(X, y, theta, predict=lambda X, theta: 0 * X[:, 0])


@mistake(COST_PARTS, "Every parameter is taken to be 1")
def theta_of_ones(X, y, theta):
    """theta is overwritten, or the features are added up without it. Use the given theta."""
    return compute_cost(X, y, np.ones_like(theta))


@mistake("computeCost", "The column of ones is used as the feature")
def ones_as_feature(X, y, theta, solve=compute_cost):
    """The feature is X's second column. In Octave, remember that X(i) is in the column of ones. In
    Python, remember that the ones are column 0."""
    return solve(np.ones_like(X), y, theta)


@mistake(
    "computeCost", "Only one parameter is used", mask=[(1, 0), (0, 1)], is_repeated=[False, True]
)
def one_parameter(X, y, theta, solve=compute_cost, *, mask, is_repeated):
    """The prediction needs both: one is the line's height, and the other its slope."""
    used_theta = np.full(2, theta @ mask) if is_repeated else theta * mask
    return solve(X, y, theta, predict=lambda X, _: X @ used_theta)


@mistake("computeCostMulti", "Each prediction has only one of its terms", index=[0, -1])
def one_term_predicted(X, y, theta, solve=compute_cost, *, index):
    """A prediction adds up one product for each column of X. Check that the loop over the columns
    adds to it, and does not overwrite it."""
    return solve(X, y, theta, predict=lambda X, theta: X[:, index] * theta[index])


@mistake("computeCost", "All of X is used as the feature", axis=[None, 0])
def whole_x_as_feature(X, y, theta, axis):
    """X comes with its column of ones already. The feature is its second column only."""
    return np.sum((theta[0] + theta[1] * X - y[:, None]) ** 2, axis=axis) / (2 * len(y))


@mistake(COST_PARTS, "The parameters are used in reverse order")
def parameters_swapped(X, y, theta, solve=compute_cost):
    """The first goes with the column of ones, and the second with the first feature. Remember that
    polyval expects the opposite order."""
    return solve(X, y, theta, predict=lambda X, theta: X @ theta[::-1])


@mistake("computeCostMulti", "The intercept is left out, or counted twice", count=[0, 2])
def intercept_miscounted(X, y, theta, solve=compute_cost, *, count):
    """X has its column of ones already, so each parameter enters the prediction once."""
    return solve(X, y, theta, predict=lambda X, theta: X @ theta + (count - 1) * theta[0])


@mistake("computeCost", "The intercept is counted twice in the prediction")
def intercept_doubled(X, y, theta, solve=compute_cost):
    """The intercept belongs in each prediction once. Remember that X has its column of ones
    already."""
    return solve(X, y, theta, predict=lambda X, theta: X @ theta + theta[0])


@mistake("computeCostMulti", "The last feature is left out of the prediction")
def last_feature_omitted(X, y, theta, solve=compute_cost):
    """The prediction has one term for each column of X. Check where the range ends."""
    return solve(X, y, theta, predict=lambda X, theta: X[:, :-1] @ theta[:-1])


@mistake("computeCostMulti", "Only the first features are used", column_count=[2, 3])
def features_fixed(X, y, theta, solve=compute_cost, *, column_count):
    """The prediction has one term for each column of X, however many there are."""
    return solve(X, y, theta, predict=lambda X, t: X[:, :column_count] @ t[:column_count])


@mistake("computeCostMulti", "Each parameter is multiplied by the previous column of X")
def columns_shifted(X, y, theta):
    """X has its column of ones already, so a parameter and its column have the same index."""
    return compute_cost(X, y, theta, predict=lambda X, theta: theta[0] + X[:, :-1] @ theta[1:])


@mistake(COST_PARTS, "A term of the prediction is subtracted", sign=[1, -1])
def prediction_term_negated(X, y, theta, sign):
    """y is compared with the whole prediction. Put the prediction in parentheses before you
    subtract it."""
    return compute_cost(X, y, sign * np.r_[theta[0], -theta[1:]])


@mistake("computeCost", "Both parameters are multiplied by the feature")
def parameters_combined(X, y, theta):
    """Only the second parameter is multiplied by the feature. Check the parentheses, and the
    column that goes with the first."""
    return compute_cost(X, y, theta, predict=lambda X, theta: theta.sum() * X[:, 1])


@mistake(
    COST_PARTS, "A feature is squared in the prediction", columns=[slice(-1, None), slice(None)]
)
def feature_squared(X, y, theta, columns):
    """The prediction is linear: it uses each column of X as it is given."""
    X = X.copy()
    X[:, columns] **= 2
    return compute_cost(X, y, theta)


@mistake("computeCostMulti", "The prediction is a polynomial in one feature", direction=[1, -1])
def polynomial_prediction(X, y, theta, direction):
    """Each parameter goes with its own column of X, and not with a power of one column."""
    return compute_cost(X, y, theta, predict=lambda X, t: np.polyval(t[::direction], X[:, 1]))


@mistake("computeCostMulti", "Each feature is raised to the power of its index")
def features_raised(X, y, theta):
    """The prediction is linear: it uses each column of X as it is given."""
    return compute_cost(X ** np.arange(X.shape[1]), y, theta)


@mistake(COST_PARTS, "Each prediction also contains those of the earlier examples")
def predictions_accumulated(X, y, theta, solve=compute_cost):
    """Start each example's prediction from 0, inside the loop over the examples."""
    return solve(X, y, theta, predict=predict_cumulatively)


@mistake(COST_PARTS, "The predictions are summed over the examples")
def predictions_summed(X, y, theta):
    """Each example has its own prediction, so sum over the columns of X, and not over its rows."""
    return compute_cost(X, y, theta, predict=lambda X, theta: np.sum(X @ theta))


@mistake(COST_PARTS, "The prediction's terms are averaged, and not added up", is_weighted=[0, 1])
def terms_averaged(X, y, theta, is_weighted):
    """A prediction is a plain sum of products. A mean divides it by their number, and a weighted
    average by the sum of the weights."""
    return compute_cost(X, y, theta / (theta.sum() if is_weighted else len(theta)))


@mistake(COST_PARTS, "The sigmoid is applied to the predictions")
def sigmoid_prediction(X, y, theta, solve=compute_cost):
    """That is logistic regression's hypothesis. A linear prediction is used as it is."""
    return solve(X, y, theta, predict=predict_with_sigmoid)


@mistake(COST_PARTS, "Negative predictions are replaced", convert=[np.zeros_like, np.negative])
def predictions_clipped(X, y, theta, convert):
    """A line can predict a negative number. Look for a clip, a maximum or an absolute value."""
    h = X @ theta
    return compute_cost(X, y, theta, predict=lambda *_: np.where(h < 0, convert(h), h))


@mistake(COST_PARTS, "The predictions are rounded", convert=[np.trunc, np.round, np.floor])
def predictions_rounded(X, y, theta, convert):
    """Their fractions are lost. Look for an array of integers, or a call that rounds."""
    return compute_cost(X, y, theta, predict=lambda X, theta: convert(X @ theta))


@mistake(COST_PARTS, "The features are normalised inside the function", ddof=[0, 1])
def features_normalized(X, y, theta, ddof):
    """theta belongs to X as it is given, so use X unchanged."""
    return compute_cost(scale_columns(X, ddof), y, theta)


@mistake(COST_PARTS, "Every prediction is made from the same row of X", index=[0, 1, -1])
def one_row_predicted(X, y, theta, index):
    """Each example needs the prediction from its own row. Check the index into X, and that each
    prediction is stored."""
    return compute_cost(X, y, theta, predict=lambda X, theta: X[index] @ theta)


@mistake(COST_PARTS, "Every prediction is compared with the same entry of y", index=[0, 1, -1])
def one_target_used(X, y, theta, index):
    """Each example has its own y. Check the index into y."""
    return compute_cost(X, y, theta, compute_errors=lambda h, y: h - y[index])


@mistake(COST_PARTS, "The predictions are compared with the mean of y")
def mean_target_used(X, y, theta):
    """Each prediction is compared with its own example's y."""
    return compute_cost(X, y, theta, compute_errors=lambda h, y: h - y.mean())


@mistake(
    COST_PARTS,
    "The predictions and y are paired in different orders",
    reorder=[np.flip, np.sort, lambda y: np.roll(y, 1), lambda y: np.roll(y, -1)],
)
def targets_misaligned(X, y, theta, reorder):
    """A row of X and its entry of y have the same index. Check each index, and any sorting."""
    return compute_cost(X, reorder(y), theta)


@mistake(COST_PARTS, "Each prediction is compared with every y", axis=[None, 0, 1, ()])
def row_minus_column(X, y, theta, axis):
    """A row minus a column is broadcast to a matrix. Give the predictions and y one shape, or in
    a loop, one index."""
    return np.sum(((X @ theta)[:, None] - y) ** 2, axis=axis) / (2 * len(y))


@mistake(COST_PARTS, "The prediction's terms are not added up", axis=[None, 0])
def elementwise_prediction(X, y, theta, axis):
    """theta and X are multiplied element by element. The lecture's theta' * x is a matrix
    product for one example, and here each example is a row of X."""
    return np.sum((theta * X - y[:, None]) ** 2, axis=axis) / (2 * len(y))


@mistake(COST_PARTS, "y is subtracted once for each column of X")
def y_subtracted_per_column(X, y, theta):
    """Complete the prediction first, and subtract y after the sum over the columns."""
    return compute_cost(X, len(theta) * y, theta)


@mistake(COST_PARTS, "The errors are divided by y")
def relative_errors(X, y, theta):
    """The cost uses each difference itself, and not its size relative to y."""
    return compute_cost(X, y, theta, compute_errors=lambda h, y: h / y - 1)
