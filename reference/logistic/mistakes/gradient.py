"""Known mistakes in the gradient. Each function's docstring is shown to the student."""

import numpy as np
from logistic import sigmoid
from steps import (
    COST_PARTS,
    REGULARISED_PART,
    compute_costs,
    compute_log_losses,
    create_mask,
    scale_terms,
)

from grader.exercise import mistake


@mistake(COST_PARTS, "The gradient leaves out the sigmoid")
def gradient_without_sigmoid(theta, X, y, lambda_=0, solve=compute_costs):
    """It looks like linear regression's gradient, but each prediction is now a probability."""
    return solve(theta, X, y, lambda_, compute_errors=lambda _, y: X @ theta - y)


@mistake(COST_PARTS, "The gradient has the wrong sign")
def gradient_negated(theta, X, y, lambda_=0, solve=compute_costs):
    """A gradient points uphill. Each error is the prediction minus the label."""
    return scale_terms(solve, theta, X, y, lambda_, loss=(1, -1))


@mistake(COST_PARTS, "The gradient is halved")
def gradient_halved(theta, X, y, lambda_=0, solve=compute_costs):
    """Each entry is off by the same factor. Check each constant factor and divisor."""
    return scale_terms(solve, theta, X, y, lambda_, loss=(1, 0.5))


@mistake(COST_PARTS, "The gradient is doubled")
def gradient_doubled(theta, X, y, lambda_=0):
    """Each entry is off by the same factor. Check each constant factor and divisor."""
    return scale_terms(compute_costs, theta, X, y, lambda_, loss=(1, 2))


@mistake(COST_PARTS, "y is added in the gradient, or left out", sign=[1, 0])
def gradient_without_minus_y(theta, X, y, lambda_=0, solve=compute_costs, *, sign):
    """Each error is the prediction minus the label."""
    return solve(theta, X, y, lambda_, compute_errors=lambda h, y: h + sign * y)


@mistake(COST_PARTS, "The gradient's errors are not weighted by the feature")
def gradient_not_weighted(theta, X, y, lambda_=0, solve=compute_costs):
    """Each parameter's entry multiplies the errors by its own column of X, inside the sum."""
    return solve(
        theta, X, y, lambda_, weigh_errors=lambda errors, _: np.full(len(theta), errors.sum())
    )


@mistake(
    COST_PARTS,
    "The gradient's errors are summed before they are weighted",
    reduce=[np.sum, np.mean],
)
def summed_before_weighting(theta, X, y, lambda_=0, *, reduce):
    """Multiply each error by its own example's feature, inside the sum."""
    return compute_costs(
        theta, X, y, lambda_, weigh_errors=lambda errors, X: errors.sum() * reduce(X, axis=0)
    )


@mistake(COST_PARTS, "The errors are squared in the gradient")
def gradient_errors_squared(theta, X, y, lambda_=0):
    """Each error enters the gradient as it is, with its sign."""
    return compute_costs(theta, X, y, lambda_, compute_errors=lambda h, y: (h - y) ** 2)


@mistake(COST_PARTS, "The gradient uses the absolute errors")
def gradient_errors_absolute(theta, X, y, lambda_=0, solve=compute_costs):
    """Each error enters the gradient as it is, with its sign."""
    return solve(theta, X, y, lambda_, compute_errors=lambda h, y: np.abs(h - y))


@mistake(COST_PARTS, "The gradient has the sigmoid's derivative as a factor")
def gradient_of_squared_error(theta, X, y, lambda_=0, solve=compute_costs):
    """That factor cancels against the derivative of the log."""
    return solve(theta, X, y, lambda_, compute_errors=lambda h, y: h * (1 - h) * (h - y))


@mistake(COST_PARTS, "y is subtracted inside the sigmoid")
def y_inside_sigmoid(theta, X, y, lambda_=0):
    """Each error is the sigmoid's result minus the label. Check where its parenthesis closes."""
    return compute_costs(theta, X, y, lambda_, compute_errors=lambda _, y: sigmoid(X @ theta - y))


@mistake(COST_PARTS, "The gradient uses the log of each probability")
def gradient_of_logs(theta, X, y, lambda_=0):
    """Each error is the probability itself minus the label. The logs belong to the cost."""
    return compute_costs(theta, X, y, lambda_, compute_errors=lambda h, y: np.log(h) - y)


@mistake(COST_PARTS, "The gradient uses predicted labels", compare=[np.greater, np.greater_equal])
def gradient_of_labels(theta, X, y, lambda_=0, *, compare):
    """Each error is a probability minus the label, so the probability must not be rounded."""
    return compute_costs(theta, X, y, lambda_, compute_errors=lambda h, y: compare(h, 0.5) - y)


@mistake(COST_PARTS, "The gradient counts only one label's examples", label=[0, 1])
def gradient_of_one_label(theta, X, y, lambda_=0, *, label):
    """Every example adds to the gradient. Check that no branch or continue skips the addition."""
    return compute_costs(theta, X, y, lambda_, compute_errors=lambda h, y: (y == label) * (h - y))


@mistake(COST_PARTS, "Only one example counts in the gradient", index=[0, -1])
def gradient_of_one_example(theta, X, y, lambda_=0, solve=compute_costs, *, index):
    """Every example must add to the gradient. Check that each pass of the loop adds to it, and that
    no sum is outside the loop."""
    return solve(theta, X, y, lambda_, weigh_errors=lambda errors, X: errors[index] * X[index])


@mistake(COST_PARTS, "Each derivative also contains those of the previous parameters")
def derivatives_accumulated(theta, X, y, lambda_=0):
    """Check that whatever is accumulated starts from 0 for each parameter."""
    return compute_costs(theta, X, y, lambda_, weigh_errors=lambda errors, X: np.cumsum(errors @ X))


@mistake(COST_PARTS, "The errors are weighted by theta, and not by the feature")
def weighted_by_theta(theta, X, y, lambda_=0):
    """The derivative of a score with respect to a parameter is that parameter's feature."""
    return compute_costs(theta, X, y, lambda_, weigh_errors=lambda errors, _: errors.sum() * theta)


@mistake(
    COST_PARTS, "The feature multiplies only y, or only the probability", weighs_y=[False, True]
)
def errors_unbracketed(theta, X, y, lambda_=0, *, weighs_y):
    """It multiplies their difference. Put the error in parentheses."""
    h = sigmoid(X @ theta)
    total = h.sum() - y @ X if weighs_y else h @ X - y.sum()
    return compute_costs(theta, X, y, lambda_, weigh_errors=lambda *_: total)


@mistake(COST_PARTS, "The gradient's terms are not summed over the examples")
def gradient_not_summed(theta, X, y, lambda_=0):
    """grad has one number for each parameter. Use a matrix product, or a sum down each column."""
    return compute_costs(theta, X, y, lambda_, weigh_errors=lambda errors, X: errors[:, None] * X)


@mistake(COST_PARTS, "The gradient is summed to one number")
def gradient_summed(theta, X, y, lambda_=0, solve=compute_costs):
    """Sum over the examples only, and keep one number for each parameter."""
    J, grad = solve(theta, X, y, lambda_)
    return J, grad.sum()


@mistake(COST_PARTS, "Every entry of the gradient is the sum of all the derivatives")
def derivatives_summed(theta, X, y, lambda_=0):
    """Sum over the examples only, and keep one number for each parameter."""
    return compute_costs(
        theta, X, y, lambda_, weigh_errors=lambda errors, X: np.full(len(theta), np.sum(errors @ X))
    )


@mistake(COST_PARTS, "theta itself is a term of grad", rate=[1, 0.1, 0.01, -1])
def gradient_is_updated_theta(theta, X, y, lambda_=0, *, rate):
    """Return only the gradient, and leave the steps to the optimiser."""
    J, grad = compute_costs(theta, X, y, lambda_)
    return J, theta - rate * grad


@mistake(COST_PARTS, "The intercept's whole derivative is zeroed or skipped")
def intercept_gradient_zero(theta, X, y, lambda_=0, solve=compute_costs):
    """The intercept has no penalty, but the loss still depends on it."""
    J, grad = solve(theta, X, y, lambda_)
    return J, grad * create_mask(1, theta)


@mistake(COST_PARTS, "The last parameter's derivative is never computed")
def last_derivative_zero(theta, X, y, lambda_=0):
    """grad needs an entry for each column of X. Check where the loop ends."""
    J, grad = compute_costs(theta, X, y, lambda_)
    return J, grad * create_mask(1, theta)[::-1]


@mistake(REGULARISED_PART, "Only three entries of the gradient are computed")
def three_entries_computed(theta, X, y, lambda_):
    """X can have any number of columns, and grad needs an entry for each."""
    J, grad = compute_costs(theta, X, y, lambda_)
    return J, grad * (1 - create_mask(3, theta))


@mistake(COST_PARTS, "The gradient weights each loss, and not each error")
def gradient_of_losses(theta, X, y, lambda_=0):
    """Each error is the probability minus the label. The logs belong to the cost."""
    return compute_costs(theta, X, y, lambda_, compute_errors=compute_log_losses)


@mistake(
    COST_PARTS, "The gradient lacks the sigmoid's derivative from the chain rule", sign=[1, -1]
)
def chain_rule_incomplete(theta, X, y, lambda_=0, *, sign):
    """You differentiate with respect to the probability. Its own derivative cancels the
    denominators."""
    return compute_costs(
        theta, X, y, lambda_, compute_errors=lambda h, y: sign * (h - y) / (h * (1 - h))
    )
