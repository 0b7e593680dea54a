"""Known mistakes in the factor of a descent's step. Each docstring is shown to the student."""

from itertools import count

import numpy as np
from steps import DESCENT_PARTS, run_descent

from grader.exercise import mistake


@mistake(DESCENT_PARTS, "The step is not divided by m")
def step_not_averaged(X, y, theta, alpha, num_iters, solve=run_descent):
    """The gradient is a mean over the examples, not their total."""
    return solve(X, y, theta, alpha * len(y), num_iters)


@mistake("gradientDescent", "One parameter's step is not divided by m", powers=[(1, 0), (0, 1)])
def one_step_not_averaged(X, y, theta, alpha, num_iters, powers):
    """Compare your two update lines: only one of them takes the mean over the examples."""
    return run_descent(X, y, theta, alpha * len(y) ** np.array(powers), num_iters)


@mistake(
    "gradientDescent", "One parameter's step is not multiplied by alpha", mask=[(1, 0), (0, 1)]
)
def one_step_without_alpha(X, y, theta, alpha, num_iters, mask):
    """Compare your two update lines: only one of them has the learning rate."""
    return run_descent(X, y, theta, alpha ** np.array(mask), num_iters)


@mistake("gradientDescent", "One parameter's step has the wrong sign", signs=[(1, -1), (-1, 1)])
def one_step_negated(X, y, theta, alpha, num_iters, signs):
    """Compare your two update lines: only one of them goes downhill."""
    return run_descent(X, y, theta, alpha * np.array(signs), num_iters)


@mistake(
    "gradientDescent",
    "One parameter's step has an extra factor",
    index=[0, 1],
    get_factor=[lambda m: 1 / m, lambda m: 0.5, lambda m: 2, lambda m: m**2],
)
def one_step_scaled(X, y, theta, alpha, num_iters, index, get_factor):
    """Compare the factors of your two update lines. A mean is divided by m already."""
    factors = np.where(np.arange(2) == index, get_factor(len(y)), 1)
    return run_descent(X, y, theta, alpha * factors, num_iters)


@mistake(DESCENT_PARTS, "Each step is multiplied by m, not divided")
def step_multiplied_by_m(X, y, theta, alpha, num_iters, solve=run_descent):
    """Check the factor in front of the sum."""
    return solve(X, y, theta, alpha * len(y) ** 2, num_iters)


@mistake(DESCENT_PARTS, "The step has an extra factor 1/2")
def step_halved(X, y, theta, alpha, num_iters, solve=run_descent):
    """The cost's 1/2 is not in the gradient: the square's derivative cancels it. Or m counts
    all the entries of X, not its rows."""
    return solve(X, y, theta, alpha / 2, num_iters)


@mistake(DESCENT_PARTS, "The step has an extra factor 2")
def step_doubled(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each step is twice alpha times the gradient. Check each factor and divisor, and that the step
    is subtracted once. Remember that the cost's 1/2 cancels the square's 2."""
    return solve(X, y, theta, alpha * 2, num_iters)


@mistake(DESCENT_PARTS, "The step has the wrong sign")
def wrong_direction(X, y, theta, alpha, num_iters, solve=run_descent):
    """The gradient points uphill. Check the update's sign, and which way round the error is."""
    return solve(X, y, theta, -alpha, num_iters)


@mistake(DESCENT_PARTS, "The given alpha is not used", rate=[1, 0.01, 0.1])
def alpha_unused(X, y, theta, alpha, num_iters, rate, solve=run_descent):
    """The learning rate is left out, or is a fixed number in place of the argument."""
    return solve(X, y, theta, alpha, num_iters, adjust_step=lambda step: step * rate / alpha)


@mistake(DESCENT_PARTS, "alpha is applied twice")
def alpha_twice(X, y, theta, alpha, num_iters, solve=run_descent):
    """The step is multiplied by the learning rate once. Check every factor in it."""
    return solve(X, y, theta, alpha, num_iters, adjust_step=lambda step: step * alpha)


@mistake(DESCENT_PARTS, "The step is divided by alpha", m_power=[0, 2])
def alpha_inverted(X, y, theta, alpha, num_iters, m_power):
    """The learning rate multiplies the gradient. Check the fraction in front of the sum."""
    return run_descent(X, y, theta, len(y) ** m_power / alpha, num_iters)


@mistake(
    DESCENT_PARTS,
    "The learning rate changes from step to step",
    compute_factor=[lambda k, m: m**-k, lambda k, m: 1 / (k + 1), lambda k, m: 0.5**k],
)
def alpha_decayed(X, y, theta, alpha, num_iters, solve=run_descent, *, compute_factor):
    """Every step uses the same alpha. Do not assign to it, or divide it, inside the loop."""
    factors = (compute_factor(index, len(y)) for index in count())
    return solve(X, y, theta, alpha, num_iters, adjust_step=lambda step: step * next(factors))


@mistake(DESCENT_PARTS, "The step is divided by m twice")
def step_averaged_twice(X, y, theta, alpha, num_iters, solve=run_descent):
    """A mean, or a gradient that is divided by m already, needs no further division."""
    return solve(X, y, theta, alpha / len(y), num_iters)


@mistake(DESCENT_PARTS, "The divisor is not the number of examples")
def step_miscounted(X, y, theta, alpha, num_iters, solve=run_descent):
    """It counts the columns of X, or the parameters. Each example is one row."""
    return solve(X, y, theta, alpha * len(y) / len(theta), num_iters)


@mistake(DESCENT_PARTS, "The step is divided by m − 1")
def step_divisor_decremented(X, y, theta, alpha, num_iters):
    """The gradient is a mean over all m examples. In Python, remember that m − 1 is a loop's last
    index."""
    return run_descent(X, y, theta, alpha * len(y) / (len(y) - 1), num_iters)


@mistake(DESCENT_PARTS, "The step is divided by num_iters, and not by m")
def step_divided_by_count(X, y, theta, alpha, num_iters):
    """The gradient is a mean over the examples, whatever the number of steps is."""
    return run_descent(X, y, theta, alpha * len(y) / num_iters, num_iters)


@mistake(DESCENT_PARTS, "m is a fixed number", m=[97, 47])
def step_m_fixed(X, y, theta, alpha, num_iters, m):
    """It fits the course's data only. Count the examples in y, inside the function."""
    return run_descent(X, y, theta, alpha * len(y) / m, num_iters)


@mistake("gradientDescentMulti", "m counts every element of X, not its rows")
def step_elements_counted(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each example is one row. A mean without an axis runs over every element too."""
    return solve(X, y, theta, alpha / len(theta), num_iters)
