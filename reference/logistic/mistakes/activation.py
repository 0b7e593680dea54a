"""Known mistakes in sigmoid. Each function's docstring is shown to the student."""

import numpy as np
from logistic import sigmoid

from grader.exercise import mistake


@mistake("sigmoid", "The exponent has the wrong sign, or the exponential is the numerator")
def exponent_sign(z, solve=sigmoid):
    """The sigmoid rises as z grows, so the exponential in its denominator must fall."""
    return solve(-z)


@mistake("sigmoid", "The exponential is subtracted, and its exponent is not negated")
def exponential_negated(z):
    """The minus belongs to z, inside the exponential, and the exponential is added to 1."""
    return 1 / (1 - np.exp(z))


@mistake("sigmoid", "1 is not divided by the whole denominator")
def exponential_inverted(z):
    """You get 1 + exp(z). Put the whole denominator in parentheses, and check that the exponent has
    its minus."""
    return 1 + np.exp(z)


@mistake("sigmoid", "The denominator lacks its parentheses, or 1 is not divided by it")
def denominator_unbracketed(z):
    """Division comes before addition, so 1/1 + a is 1 + a. A sigmoid never exceeds 1."""
    return 1 + np.exp(-z)


@mistake("sigmoid", "The denominator subtracts where it should add")
def denominator_subtracts(z):
    """It is 0 at z = 0, where the sigmoid should be 0.5."""
    return 1 / (1 - np.exp(-z))


@mistake("sigmoid", "The denominator lacks its 1, or another term cancels it")
def denominator_without_one(z):
    """The result grows without limit, and a sigmoid never exceeds 1. expm1 subtracts 1."""
    return np.exp(z)


@mistake("sigmoid", "The exponential has the wrong base", base=[2, 10])
def exponential_base(z, base):
    """The base is e, which is what exp uses."""
    return sigmoid(z * np.log(base))


@mistake("sigmoid", "The 1 is inside the exponential")
def one_in_exponent(z):
    """The 1 is added to the exponential's result. Check where its parenthesis closes."""
    return 1 / np.exp(1 - z)


@mistake("sigmoid", "z is not an exponent", factor=[1, np.e, -1, -0.1, 0.1])
def exponential_missing(z, factor):
    """The denominator needs e raised to a power, which is what exp computes."""
    return 1 / (1 - factor * z)


@mistake("sigmoid", "The formula for one sign of z is used for both", sign=[1, -1])
def one_branch_used(z, sign):
    """The result is right for one sign only, and mirrored for the other. Check both branches: each
    needs its own exponent or numerator."""
    return sigmoid(sign * np.abs(z))


@mistake("sigmoid", "One condition selects the formula for the whole array")
def branch_not_elementwise(z):
    """An `if` on an array is true only if it holds for every entry. Select a formula for each
    entry, with a mask or in a loop."""
    return sigmoid(np.abs(z) if np.all(z >= 0) else -np.abs(z))


@mistake("sigmoid", "The exponent is scaled by 2 or by 1/2", factor=[2, 0.5])
def exponent_scaled(z, factor):
    """The exponent is z itself, negated. The form with tanh needs half of z."""
    return sigmoid(factor * z)


@mistake(
    "sigmoid", "tanh is not rescaled to the range from 0 to 1", factor=[1, 0.5], form=[0, 1, 2]
)
def tanh_not_rescaled(z, factor, form):
    """tanh runs from -1 to 1. It gives the sigmoid only with half of z, and with both it and the
    added 1 halved."""
    return (0, 0.5, 1)[form] + np.tanh(factor * z)


@mistake("sigmoid", "It returns the sigmoid's derivative")
def derivative_returned(z):
    """The sigmoid has 1 as its numerator, and its denominator is not squared."""
    return sigmoid(z) * sigmoid(-z)


@mistake("sigmoid", "The exponentials of all the entries are summed", sign=[1, -1])
def exponentials_summed(z, sign):
    """That belongs to softmax. The sigmoid of an entry depends on that entry alone."""
    exponentials = np.exp(sign * z)
    return exponentials / np.sum(exponentials) if sign > 0 else 1 / (1 + np.sum(exponentials))


@mistake("sigmoid", "The result is rounded to 0 or 1", compare=[np.greater, np.greater_equal])
def result_thresholded(z, compare):
    """The sigmoid returns a probability. The threshold belongs to predict."""
    return compare(z, 0)


@mistake("sigmoid", "z is the base of the power, and not its exponent")
def base_and_exponent_swapped(z):
    """The denominator needs e raised to a power, which is what exp computes."""
    return 1 / (1 + np.asarray(z) ** -np.e)


@mistake("sigmoid", "Every negative input gives the same result", value=[0, 0.5])
def negative_inputs_clipped(z, value):
    """The sigmoid keeps falling below z = 0. Check that branch, and any clipping."""
    return np.where(z >= 0, sigmoid(z), value)
