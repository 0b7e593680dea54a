"""Known mistakes in the loss. Each function's docstring is shown to the student."""

import numpy as np
from logistic import sigmoid
from steps import (
    COST_PARTS,
    compute_costs,
    compute_log_losses,
    scale_terms,
)

from grader.exercise import mistake


@mistake(COST_PARTS, "The loss has the wrong sign")
def cost_negated(theta, X, y, lambda_=0, solve=compute_costs):
    """The log of a probability is negative, and a cost should not be."""
    return scale_terms(solve, theta, X, y, lambda_, loss=(-1, 1))


@mistake(COST_PARTS, "The loss's two terms have opposite signs", sign=[1, -1])
def one_term_negated(theta, X, y, lambda_=0, solve=compute_costs, *, sign):
    """Both logs are negative, so the minus must reach both. Check the operators and the
    parentheses."""
    return solve(
        theta,
        X,
        y,
        lambda_,
        compute_losses=lambda h, y: sign * (2 * y - 1) * compute_log_losses(h, y),
    )


@mistake(COST_PARTS, "The loss counts only one of the two labels", label=[0, 1])
def one_term_missing(theta, X, y, lambda_=0, solve=compute_costs, *, label):
    """The examples labelled 1 and those labelled 0 both count. Check each term and its test."""
    return solve(
        theta, X, y, lambda_, compute_losses=lambda h, y: (y == label) * compute_log_losses(h, y)
    )


@mistake(COST_PARTS, "The loss's two logs are swapped")
def logs_swapped(theta, X, y, lambda_=0, solve=compute_costs):
    """An example labelled 1 should cost little when its probability is near 1."""
    return solve(theta, X, y, lambda_, compute_losses=lambda h, y: compute_log_losses(h, 1 - y))


@mistake(COST_PARTS, "The term for the label 0 takes the wrong log", offset=[0, 1])
def complement_misplaced(theta, X, y, lambda_=0, solve=compute_costs, *, offset):
    """It needs the log of the chance of a 0. Check what stands inside that log's parentheses."""

    def compute_losses(h, y):
        log_h = np.log(h)
        return -y * log_h - (1 - y) * (1 - log_h if offset else log_h)

    return solve(theta, X, y, lambda_, compute_losses=compute_losses)


@mistake(COST_PARTS, "The term for the label 0 takes the log of 1 + h")
def complement_added(theta, X, y, lambda_=0):
    """It needs the log of 1 - h, the chance of a 0. log1p adds 1 to its argument."""
    return compute_costs(theta, X, y, lambda_, compute_losses=lambda h, y: -np.log(h + 1 - y))


@mistake(COST_PARTS, "The 1 - is inside the sigmoid")
def complement_inside_sigmoid(theta, X, y, lambda_=0):
    """The probability of the label 0 is 1 minus the sigmoid's result."""
    complements = sigmoid(1 - X @ theta)
    return compute_costs(
        theta, X, y, lambda_, compute_losses=lambda h, y: -np.log(np.where(y, h, complements))
    )


@mistake(COST_PARTS, "1 - y lacks its parentheses")
def complement_unbracketed(theta, X, y, lambda_=0):
    """Multiplication comes before subtraction, so only y is multiplied by the log."""
    return compute_costs(
        theta, X, y, lambda_, compute_losses=lambda h, y: -y * np.log(h) - 1 + y * np.log(1 - h)
    )


@mistake(
    COST_PARTS, "A log in the loss is not weighted by its label", powers=[(0, 1), (1, 0), (0, 0)]
)
def weight_missing(theta, X, y, lambda_=0, *, powers):
    """Each example counts in only one of the two terms, so each log needs a factor with y."""

    def compute_losses(h, y):
        return -(y ** powers[0]) * np.log(h) - (1 - y) ** powers[1] * np.log(1 - h)

    return compute_costs(theta, X, y, lambda_, compute_losses=compute_losses)


@mistake(COST_PARTS, "Both logs in the loss are weighted by the same label", label=[0, 1])
def weight_repeated(theta, X, y, lambda_=0, *, label):
    """One term is for the examples labelled 1, and the other for those labelled 0."""
    return compute_costs(
        theta, X, y, lambda_, compute_losses=lambda h, y: (y == label) * -np.log(h * (1 - h))
    )


@mistake(COST_PARTS, "The term for the label 0 is not weighted by 1 - y", sign=[1, -1])
def complement_weight_wrong(theta, X, y, lambda_=0, *, sign):
    """Its weight must be 1 where y is 0, and 0 where y is 1. In Python, ~ on integers gives
    -1 and -2."""

    def compute_losses(h, y):
        return -y * np.log(h) - sign * (1 + y) * np.log(1 - h)

    return compute_costs(theta, X, y, lambda_, compute_losses=compute_losses)


@mistake(COST_PARTS, "Every example gets the loss of the label 0")
def one_branch_taken(theta, X, y, lambda_=0):
    """Each example needs the term for its own label. Check what each condition compares."""
    return compute_costs(theta, X, y, lambda_, compute_losses=lambda h, _: -np.log(1 - h))


@mistake(COST_PARTS, "The loss is selected by the prediction, and not by the label")
def loss_of_prediction(theta, X, y, lambda_=0):
    """y decides which log an example takes."""
    return compute_costs(
        theta, X, y, lambda_, compute_losses=lambda h, y: compute_log_losses(h, h.round())
    )


@mistake(COST_PARTS, "The labels are used as indices, and not as a mask", has_mask=[False, True])
def labels_as_indices(theta, X, y, lambda_=0, *, has_mask):
    """An index of 0s and 1s selects the first two examples. Compare y with each label first."""
    indices = y.astype(int)
    other_indices = y == 0 if has_mask else 1 - indices

    def compute_losses(h, _):
        return -np.log(np.append(h[indices], 1 - h[other_indices]))

    return compute_costs(theta, X, y, lambda_, compute_losses=compute_losses)


@mistake(COST_PARTS, "The loss is the formula for the labels -1 and 1")
def margin_loss(theta, X, y, lambda_=0):
    """Here the labels are 0 and 1, so a product with y removes every example labelled 0."""
    return compute_costs(
        theta, X, y, lambda_, compute_losses=lambda h, y: np.log1p((1 / h - 1) ** y)
    )


@mistake(COST_PARTS, "The loss takes no logarithm")
def log_missing(theta, X, y, lambda_=0, solve=compute_costs):
    """Each example costs minus the log of the chance that is given to its label."""
    return solve(theta, X, y, lambda_, compute_losses=lambda h, y: -np.where(y, h, 1 - h))


@mistake(COST_PARTS, "The logarithm is taken after the sum", m_power=[0, 1])
def log_of_sum(theta, X, y, lambda_=0, *, m_power):
    """Each example has its own log, and the logs are averaged."""
    divisor = len(y) ** m_power

    def add_losses(losses):
        return -divisor * np.log(np.exp(-losses).sum() / divisor)

    return compute_costs(theta, X, y, lambda_, add_losses=add_losses)


@mistake(COST_PARTS, "The loss is a squared error", factor=[0.5, 1])
def squared_error(theta, X, y, lambda_=0, solve=compute_costs, *, factor):
    """That is linear regression's cost. Here it is the log of the chance given to each label."""
    return solve(theta, X, y, lambda_, compute_losses=lambda h, y: factor * (h - y) ** 2)


@mistake(COST_PARTS, "Each loss is squared")
def losses_squared(theta, X, y, lambda_=0):
    """The square belongs to linear regression's cost. Here the losses are averaged as they are."""
    return compute_costs(theta, X, y, lambda_, add_losses=lambda losses: losses @ losses)


@mistake(COST_PARTS, "Only one of the loss's two terms is averaged", label=[0, 1])
def one_term_not_averaged(theta, X, y, lambda_=0, solve=compute_costs, *, label):
    """The division by m must reach both terms. Check the operators and the parentheses."""
    return solve(
        theta, X, y, lambda_, add_losses=lambda losses: losses @ np.where(y == label, len(y), 1)
    )


@mistake(COST_PARTS, "Each label's losses are averaged separately", factor=[1, 0.5])
def class_means_added(theta, X, y, lambda_=0, solve=compute_costs, *, factor):
    """That weights the smaller class more. Divide one sum over all the examples by m."""
    counts = np.where(y, y.sum(), len(y) - y.sum())
    return solve(
        theta, X, y, lambda_, add_losses=lambda losses: factor * len(y) * np.sum(losses / counts)
    )


@mistake(COST_PARTS, "The losses are not summed")
def losses_not_summed(theta, X, y, lambda_=0, solve=compute_costs):
    """J has one number for each example. The cost is one number for all of them."""
    return solve(theta, X, y, lambda_, add_losses=np.asarray)


@mistake(COST_PARTS, "Only one example counts in the loss", index=[0, -1])
def one_loss_counted(theta, X, y, lambda_=0, solve=compute_costs, *, index):
    """Every example must add to the total. Check that each pass of the loop adds to it, and that no
    sum is outside the loop."""
    return solve(theta, X, y, lambda_, add_losses=lambda losses: losses[index])


@mistake(COST_PARTS, "The loss depends on only one example", index=[0, -1])
def one_loss_repeated(theta, X, y, lambda_=0, *, index):
    """Either each pass of the loop reads the same index, or only one term is kept and is not
    divided by m."""
    return compute_costs(theta, X, y, lambda_, add_losses=lambda losses: len(y) * losses[index])


@mistake(COST_PARTS, "Each prediction is compared with every y", axis=[None, 0, 1, ()])
def row_times_column(theta, X, y, lambda_=0, *, axis):
    """A row and a column are broadcast to a matrix. Give the predictions and y one shape."""
    steps = {
        "compute_losses": lambda h, y: compute_log_losses(h[:, None], y),
        "add_losses": lambda losses: losses.sum(axis=axis),
    }
    return compute_costs(theta, X, y, lambda_, **steps)


@mistake(COST_PARTS, "The loss is halved")
def cost_halved(theta, X, y, lambda_=0, solve=compute_costs):
    """The half belongs to linear regression, where it cancels a square's 2. This is a mean."""
    return scale_terms(solve, theta, X, y, lambda_, loss=(0.5, 1))


@mistake(COST_PARTS, "The logarithm has the wrong base", base=[2, 10])
def log_base(theta, X, y, lambda_=0, solve=compute_costs, *, base):
    """Use the natural logarithm, which is plain log. At theta = 0 the cost is then 0.693."""
    return scale_terms(solve, theta, X, y, lambda_, loss=(1 / np.log(base), 1))


@mistake(COST_PARTS, "The loss is multiplied by m, not divided")
def loss_times_m(theta, X, y, lambda_=0, solve=compute_costs):
    """Check the operator and the parentheses of the factor in front of the sum."""
    return scale_terms(solve, theta, X, y, lambda_, loss=(len(y) ** 2, 1))


@mistake(COST_PARTS, "The logs are weighted by the probabilities, and not by the labels")
def weighted_by_probabilities(theta, X, y, lambda_=0):
    """The loss compares each probability with its label, so y must be in it."""
    return compute_costs(theta, X, y, lambda_, compute_losses=lambda h, _: compute_log_losses(h, h))


@mistake(COST_PARTS, "The loss is an absolute error")
def absolute_error(theta, X, y, lambda_=0):
    """Here it is minus the log of the chance given to each label."""
    return compute_costs(theta, X, y, lambda_, compute_losses=lambda h, y: np.abs(h - y))


@mistake(COST_PARTS, "The loss counts the wrong predictions")
def error_rate(theta, X, y, lambda_=0):
    """Here it is minus the log of the chance given to each label, with no threshold."""
    return compute_costs(theta, X, y, lambda_, compute_losses=lambda h, y: (h >= 0.5) != y)


@mistake(COST_PARTS, "The constant that guards the logs is too large", epsilon=[0.1, 0.01, 0.001])
def guard_too_large(theta, X, y, lambda_=0, *, epsilon):
    """It changes the cost. Remove it, or make it far smaller."""
    return compute_costs(
        theta, X, y, lambda_, compute_losses=lambda h, y: -np.log(np.where(y, h, 1 - h) + epsilon)
    )


@mistake("costFunction", "A penalty on theta is added to the cost", start=[0, 1])
def penalty_added(theta, X, y, start):
    """This cost is not regularised. The penalty belongs to costFunctionReg."""
    J, grad = compute_costs(theta, X, y)
    return J + theta[start:] @ theta[start:] / (2 * len(y)), grad
