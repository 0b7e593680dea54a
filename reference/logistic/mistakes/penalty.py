"""Known mistakes in the penalty. Each function's docstring is shown to the student."""

import numpy as np
from steps import (
    REGULARISED_PART,
    compute_costs,
    create_mask,
    scale_terms,
    zero_intercept,
)

from grader.exercise import mistake

#: Whether a mistake is made in J, and whether in grad.
OUTPUT_MASKS = [(1, 1), (1, 0), (0, 1)]


def select_weights(weights, outputs):
    """Return the steps that penalise `weights`, in J or grad as `outputs` selects."""
    names = ("select_cost_weights", "select_gradient_weights")
    return {name: lambda _: weights for name, is_set in zip(names, outputs, strict=True) if is_set}


@mistake(REGULARISED_PART, "The intercept is regularised", skipped_count=[0, 1])
def intercept_regularised(theta, X, y, lambda_, solve=compute_costs, *, skipped_count):
    """Your cost penalises the first parameter, which only shifts the boundary. It belongs in
    neither the cost's penalty nor the gradient's."""
    steps = {} if skipped_count else {"select_gradient_weights": np.asarray}
    return solve(theta, X, y, lambda_, select_cost_weights=np.asarray, **steps)


@mistake(REGULARISED_PART, "The intercept is regularised in the gradient")
def intercept_in_gradient(theta, X, y, lambda_, solve=compute_costs):
    """The first parameter has no penalty, so the gradient's first entry has none either."""
    return solve(theta, X, y, lambda_, select_gradient_weights=np.asarray)


@mistake(REGULARISED_PART, "The penalty skips the first two parameters", outputs=OUTPUT_MASKS)
def two_skipped(theta, X, y, lambda_, solve=compute_costs, *, outputs):
    """Only the intercept is not penalised. In Python, it has index 0. In Octave, it has index 1."""
    return solve(theta, X, y, lambda_, **select_weights(theta * create_mask(2, theta), outputs))


@mistake(
    REGULARISED_PART, "The penalty skips the last parameter", count=[0, 1], outputs=OUTPUT_MASKS
)
def last_skipped(theta, X, y, lambda_, count, outputs):
    """Only the intercept, which comes first, is not penalised. Check which entry each range, index
    or mask leaves out."""
    weights = theta * create_mask(count, theta) * create_mask(1, theta)[::-1]
    return compute_costs(theta, X, y, lambda_, **select_weights(weights, outputs))


@mistake(REGULARISED_PART, "The penalty leaves out the wrong parameter", outputs=OUTPUT_MASKS)
def second_skipped(theta, X, y, lambda_, outputs):
    """It omits the second parameter. In Python, the intercept has index 0. In Octave, the intercept
    has index 1."""
    weights = theta * (np.arange(len(theta)) != 1)
    return compute_costs(theta, X, y, lambda_, **select_weights(weights, outputs))


@mistake(REGULARISED_PART, "Only the intercept is penalised", outputs=OUTPUT_MASKS)
def only_intercept_penalised(theta, X, y, lambda_, outputs):
    """It is the one parameter that has no penalty. Check the mask or the index."""
    weights = theta - zero_intercept(theta)
    return compute_costs(theta, X, y, lambda_, **select_weights(weights, outputs))


@mistake(REGULARISED_PART, "The penalty uses 1 in place of the intercept", outputs=OUTPUT_MASKS)
def intercept_weight_one(theta, X, y, lambda_, outputs):
    """The intercept must add nothing to the penalty."""
    return compute_costs(theta, X, y, lambda_, **select_weights(np.append(1, theta[1:]), outputs))


@mistake(REGULARISED_PART, "The cost's penalty has only one parameter", index=[1, -1])
def one_penalised(theta, X, y, lambda_, index):
    """It is a sum over every parameter but the intercept. Check the index, and that a loop adds
    to the sum instead of overwriting it."""
    return compute_costs(theta, X, y, lambda_, penalize=lambda weights: weights[index] ** 2)


@mistake(REGULARISED_PART, "The penalty assumes three parameters", outputs=OUTPUT_MASKS)
def three_columns_assumed(theta, X, y, lambda_, outputs):
    """X can have any number of columns. Take the end of each range from the size of theta."""
    weights = zero_intercept(theta) * (1 - create_mask(3, theta))
    return compute_costs(theta, X, y, lambda_, **select_weights(weights, outputs))


@mistake(REGULARISED_PART, "The intercept is 0, or left out, in the predictions")
def intercept_zeroed(theta, X, y, lambda_, solve=compute_costs):
    """The predictions still need the first parameter. Only the penalty leaves it out."""
    return solve(zero_intercept(theta), X, y, lambda_)


@mistake(REGULARISED_PART, "The penalty does not square each parameter", power=[1, 2])
def penalty_not_squared(theta, X, y, lambda_, solve=compute_costs, *, power):
    """Square first and add up afterwards, so that parameters of opposite signs cannot cancel."""
    return solve(theta, X, y, lambda_, penalize=lambda weights: weights.sum() ** power)


@mistake(REGULARISED_PART, "The penalty uses absolute values")
def penalty_absolute(theta, X, y, lambda_, solve=compute_costs):
    """This exercise penalises each parameter's square."""
    return solve(theta, X, y, lambda_, penalize=lambda weights: np.abs(weights).sum())


@mistake(REGULARISED_PART, "The penalty is the square root of the sum of squares")
def penalty_norm(theta, X, y, lambda_, solve=compute_costs):
    """A norm must be squared to give the sum of squares."""
    return solve(theta, X, y, lambda_, penalize=np.linalg.norm)


@mistake(
    REGULARISED_PART,
    "The cost's penalty has the wrong form",
    transform=[np.positive, np.abs],
    first_index=[0, 1],
)
def penalty_unscaled_sum(theta, X, y, lambda_, transform, first_index):
    """It is lambda times a sum in which nothing is squared. Check the power, the factor in
    front, and which parameters are in the sum."""
    total = np.sum(transform(theta[first_index:]))
    return compute_costs(theta, X, y, lambda_, penalize=lambda _: 2 * len(y) * total)


@mistake(REGULARISED_PART, "The squares in the cost's penalty are not summed")
def penalty_not_summed(theta, X, y, lambda_):
    """J has one number for each parameter. The penalty is one number for all of them."""
    return compute_costs(theta, X, y, lambda_, penalize=lambda weights: weights[1:] ** 2)


@mistake(
    REGULARISED_PART,
    "The cost's penalty is a mean over the parameters",
    divisor=[(0, 0), (1, 0), (1, 1)],
)
def penalty_mean(theta, X, y, lambda_, divisor):
    """It is their sum of squares, and its divisor counts the examples."""
    count, m_power = divisor
    factor = len(y) ** m_power / (len(theta) - count)
    return compute_costs(theta, X, y, lambda_, penalize=lambda weights: factor * weights @ weights)


@mistake(REGULARISED_PART, "The cost has no penalty", gradient_factor=[0, 1])
def cost_unpenalised(theta, X, y, lambda_, gradient_factor):
    """This is costFunction's cost, whatever lambda is. Large parameters should add to it."""
    return scale_terms(compute_costs, theta, X, y, lambda_, penalty=(0, gradient_factor))


@mistake(REGULARISED_PART, "The gradient has no penalty")
def gradient_unpenalised(theta, X, y, lambda_, solve=compute_costs):
    """The penalty is part of the cost, so its derivative is part of the gradient."""
    return solve(theta, X, y, lambda_, differentiate=np.zeros_like)


@mistake(REGULARISED_PART, "The gradient's penalty has the wrong power of theta", power=[0, 2])
def gradient_penalty_power(theta, X, y, lambda_, power):
    """Each entry needs the derivative of that parameter's square."""
    return compute_costs(
        theta, X, y, lambda_, differentiate=lambda weights: weights**power * create_mask(1, theta)
    )


@mistake(
    REGULARISED_PART,
    "The gradient's penalty drops the sign or the size of each parameter",
    convert=[np.abs, np.sign],
)
def gradient_penalty_unsigned(theta, X, y, lambda_, convert):
    """Each entry needs the derivative of that parameter's square."""
    return compute_costs(theta, X, y, lambda_, differentiate=convert)


@mistake(
    REGULARISED_PART,
    "The gradient's penalty is shifted by one index",
    shift=[lambda theta: np.append(theta[1:], 0), lambda theta: np.append(0, theta[:-1])],
)
def gradient_penalty_shifted(theta, X, y, lambda_, shift):
    """Each entry gets the penalty of its own parameter, and the first gets 0."""
    return compute_costs(theta, X, y, lambda_, select_gradient_weights=shift)


@mistake(REGULARISED_PART, "The gradient's penalty is summed over the parameters", count=[0, 1])
def gradient_penalty_summed(theta, X, y, lambda_, solve=compute_costs, *, count):
    """Each entry of the gradient gets the penalty of its own parameter only."""
    return solve(
        theta,
        X,
        y,
        lambda_,
        differentiate=lambda weights: weights.sum() * create_mask(count, theta),
    )


@mistake(
    REGULARISED_PART,
    "The gradient holds only the penalty, without the loss's gradient",
    keeps_first=[False, True],
)
def gradient_overwritten(theta, X, y, lambda_, keeps_first):
    """The penalty is added to the unregularised gradient. Check that every entry has both."""
    J, grad = compute_costs(theta, X, y, lambda_)
    return J, np.append(keeps_first * grad[0], lambda_ / len(y) * theta[1:])


@mistake(REGULARISED_PART, "The cost holds only the penalty, without the loss")
def cost_overwritten(theta, X, y, lambda_):
    """The penalty is added to the loss. Check that no assignment overwrites it."""
    return compute_costs(theta, X, y, lambda_, add_losses=lambda _: 0)


@mistake(REGULARISED_PART, "The cost's penalty lacks its half")
def penalty_not_halved(theta, X, y, lambda_, solve=compute_costs):
    """The half cancels the 2 that comes from the derivative of each square."""
    return scale_terms(solve, theta, X, y, lambda_, penalty=(2, 1))


@mistake(REGULARISED_PART, "The penalty is divided by m twice", powers=[(1, 0), (0, 1), (1, 1)])
def penalty_averaged_twice(theta, X, y, lambda_, solve=compute_costs, *, powers):
    """It has its own division by m, so keep it outside the sum that is averaged."""
    return scale_terms(solve, theta, X, y, lambda_, penalty=1 / len(y) ** np.array(powers))


@mistake(REGULARISED_PART, "The gradient's penalty has an extra factor", factor=[0.5, 2])
def gradient_penalty_scaled(theta, X, y, lambda_, solve=compute_costs, *, factor):
    """The 2 from each square's derivative cancels the cost's half, so neither remains."""
    return scale_terms(solve, theta, X, y, lambda_, penalty=(1, factor))


@mistake(REGULARISED_PART, "The cost's penalty is multiplied by m")
def penalty_times_m(theta, X, y, lambda_, solve=compute_costs):
    """m belongs in the divisor. Remember that lambda/2*m is read from left to right, so a divisor
    needs parentheses."""
    return scale_terms(solve, theta, X, y, lambda_, penalty=(len(y) ** 2, 1))


@mistake(REGULARISED_PART, "The penalty is m times too large", powers=[(1, 0), (0, 1), (1, 1)])
def penalty_not_averaged(theta, X, y, lambda_, solve=compute_costs, *, powers):
    """Either it is not divided by m, or a loop adds it once for each example."""
    return scale_terms(solve, theta, X, y, lambda_, penalty=len(y) ** np.array(powers))


@mistake(REGULARISED_PART, "The penalty is subtracted", signs=[(-1, 1), (1, -1), (-1, -1)])
def penalty_subtracted(theta, X, y, lambda_, solve=compute_costs, *, signs):
    """The penalty is added, in the cost and in the gradient. Check that no minus reaches it."""
    return scale_terms(solve, theta, X, y, lambda_, penalty=signs)


@mistake(
    REGULARISED_PART,
    "The penalty is divided by the number of parameters",
    powers=[(1, 0), (0, 1), (1, 1)],
)
def penalty_miscounted(theta, X, y, lambda_, powers):
    """Its divisor must be the number of examples. Check the value that the divisor has there."""
    factors = (len(y) / len(theta)) ** np.array(powers)
    return scale_terms(compute_costs, theta, X, y, lambda_, penalty=factors)


@mistake(REGULARISED_PART, "The penalty ignores lambda", lambda_powers=[(0, 1), (1, 0), (0, 0)])
def lambda_unused(theta, X, y, lambda_, lambda_powers):
    """lambda sets the penalty's strength, in the cost and in the gradient."""
    factors = lambda_ ** (np.array(lambda_powers) - 1)
    return scale_terms(compute_costs, theta, X, y, lambda_, penalty=factors)


@mistake(
    REGULARISED_PART,
    "lambda is squared, or divides the penalty",
    powers=[(1, 0), (0, 1), (1, 1), (-2, 0), (0, -2), (-2, -2)],
)
def lambda_power_wrong(theta, X, y, lambda_, powers):
    """The penalty is multiplied by lambda once."""
    return scale_terms(compute_costs, theta, X, y, lambda_, penalty=lambda_ ** np.array(powers))


@mistake(REGULARISED_PART, "The cost's penalty is halved twice")
def penalty_halved_twice(theta, X, y, lambda_):
    """It has one factor 1/2."""
    return compute_costs(theta, X, y, lambda_, penalize=lambda weights: weights @ weights / 2)


@mistake(REGULARISED_PART, "The cost's penalty is not divided by 2m")
def penalty_factor_missing(theta, X, y, lambda_):
    """The sum of squares has a factor in front, with lambda, the half and m."""
    return compute_costs(
        theta, X, y, lambda_, penalize=lambda weights: 2 * len(y) * weights @ weights
    )


@mistake(REGULARISED_PART, "The cost's penalty is added to the gradient", count=[0, 1])
def cost_penalty_in_gradient(theta, X, y, lambda_, count):
    """The gradient needs the penalty's derivative, which differs from entry to entry."""
    mask = create_mask(count, theta)
    return compute_costs(theta, X, y, lambda_, differentiate=lambda w: w @ w / 2 * mask)


@mistake(REGULARISED_PART, "The gradient's penalty is computed from the gradient, not from theta")
def gradient_penalised(theta, X, y, lambda_):
    """Each entry needs the derivative of that parameter's square."""
    _, grad = compute_costs(theta, X, y)
    return compute_costs(theta, X, y, lambda_, differentiate=lambda _: zero_intercept(grad))
