"""Known mistakes in the update of gradient descent. Each docstring is shown to the student."""

from itertools import count

import numpy as np
from steps import DESCENT_PARTS, run_descent

from grader.exercise import mistake


def update_sequentially(theta, compute_step, direction=1):
    """Return theta after an update in which each parameter sees the new values before it."""
    theta = theta.copy()
    for j in range(len(theta))[::direction]:
        theta[j] -= np.broadcast_to(compute_step(theta), theta.shape)[j]
    return theta


@mistake(
    DESCENT_PARTS,
    "The parameters are not updated at the same time",
    order=[(1, 0), (-1, 0), (1, 1), (-1, 1)],
)
def sequential_update(X, y, theta, alpha, num_iters, solve=run_descent, *, order):
    """One parameter's change was computed from another's new value. Work out every change from
    the old theta before you store any, and keep them apart from theta until then."""
    direction, correct_step_count = order
    step_indices = count()

    def update_theta(theta, compute_step):
        # A temporary becomes an alias of theta only at the end of the first step.
        if next(step_indices) < correct_step_count:
            return theta - compute_step(theta)
        return update_sequentially(theta, compute_step, direction)

    return solve(X, y, theta, alpha, num_iters, update=update_theta)


@mistake(DESCENT_PARTS, "The sum is never reset between steps")
def accumulator_not_reset(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each step still carries the sums of the steps before. Start from 0 inside the loop."""
    steps = []

    def accumulate_steps(step):
        steps.append(step)
        return sum(steps)

    return solve(X, y, theta, alpha, num_iters, adjust_step=accumulate_steps)


@mistake(DESCENT_PARTS, "Each parameter's sum also contains those of the previous parameters")
def accumulator_shared(X, y, theta, alpha, num_iters, solve=run_descent):
    """Check that whatever is accumulated starts from 0 for each parameter."""
    return solve(X, y, theta, alpha, num_iters, adjust_step=np.cumsum)


@mistake(DESCENT_PARTS, "Every step uses the errors of the starting theta")
def stale_predictions(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each step needs the predictions of the current theta. Check that they are computed inside the
    loop, and from which variable."""
    return solve(X, y, theta, alpha, num_iters, predict=lambda X, _: X @ theta)


@mistake(DESCENT_PARTS, "Every step is subtracted from the starting theta")
def stale_start(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each step continues from the result of the previous one. Check which variable the update
    reads."""
    return solve(X, y, theta, alpha, num_iters, update=lambda t, step: theta - step(t))


@mistake(DESCENT_PARTS, "theta never changes")
def theta_not_stored(X, y, theta, alpha, num_iters):
    """It comes back as it went in. The new values are never stored in it, or the step is 0."""
    return run_descent(X, y, theta, 0, num_iters)


@mistake(DESCENT_PARTS, "theta is replaced by the step", sign=[1, -1])
def theta_overwritten(X, y, theta, alpha, num_iters, solve=run_descent, *, sign):
    """A step moves theta from where it is, so the old value has to be part of the new one."""
    return solve(X, y, theta, alpha, num_iters, update=lambda t, step: sign * step(t))


@mistake(DESCENT_PARTS, "theta is subtracted from the step")
def update_operands_swapped(X, y, theta, alpha, num_iters):
    """The new theta is the old one minus the step. Check the order of the two."""
    return run_descent(X, y, theta, alpha, num_iters, update=lambda t, step: step(t) - t)


@mistake(DESCENT_PARTS, "The old theta is counted twice in the update")
def theta_added_to_itself(X, y, theta, alpha, num_iters):
    """+= adds to theta already, so its right side must hold only the step."""
    return run_descent(X, y, theta, alpha, num_iters, update=lambda t, step: 2 * t - step(t))


@mistake(
    DESCENT_PARTS, "The step's factor multiplies the old theta too", powers=[(1, 0), (0, 1), (1, 1)]
)
def theta_scaled(X, y, theta, alpha, num_iters, powers):
    """alpha and 1/m apply to the gradient only. Check the parentheses of the update."""
    factor = alpha ** powers[0] / len(y) ** powers[1]
    return run_descent(X, y, theta, alpha, num_iters, update=lambda t, step: factor * t - step(t))


@mistake(DESCENT_PARTS, "theta is shrunk by a penalty in each step", start=[0, 1])
def step_regularised(X, y, theta, alpha, num_iters, start):
    """This descent is not regularised: the step depends on the errors only."""
    factors = 1 - alpha / len(y) * (np.arange(len(theta)) >= start)
    return run_descent(X, y, theta, alpha, num_iters, update=lambda t, step: factors * t - step(t))


@mistake("gradientDescent", "The new values are stored in the opposite parameters")
def updates_swapped(X, y, theta, alpha, num_iters, solve=run_descent):
    """The intercept comes first in theta, and the slope second."""
    return solve(X, y, theta, alpha, num_iters, update=lambda t, step: (t - step(t))[::-1])


@mistake("gradientDescent", "Both parameters are updated from the same old value", index=[0, 1])
def old_value_shared(X, y, theta, alpha, num_iters, solve=run_descent, *, index):
    """Each step is subtracted from its own parameter. Compare the indices of the two updates."""
    return solve(X, y, theta, alpha, num_iters, update=lambda t, step: t[index] - step(t))


@mistake(DESCENT_PARTS, "The starting theta is ignored", create_start=[np.zeros_like, np.ones_like])
def start_ignored(X, y, theta, alpha, num_iters, create_start, solve=run_descent):
    """Your descent always starts from the same point. Start from the theta that is given."""
    return solve(X, y, create_start(theta), alpha, num_iters)


@mistake(DESCENT_PARTS, "It takes one step too few", first_index=[0, 1])
def one_step_too_few(X, y, theta, alpha, num_iters, first_index, solve=run_descent):
    """Check where the loop starts and ends, and that the last step's theta is returned."""
    theta, J_history = solve(X, y, theta, alpha, num_iters - 1)
    return theta, np.append(np.zeros(first_index), J_history)


@mistake(DESCENT_PARTS, "It takes one step too many", kept=[slice(None), slice(1, None), slice(-1)])
def one_step_too_many(X, y, theta, alpha, num_iters, kept, solve=run_descent):
    """Check where the loop starts and ends."""
    theta, J_history = solve(X, y, theta, alpha, num_iters + 1)
    return theta, J_history[kept]


@mistake(DESCENT_PARTS, "Each pass of the loop takes two steps")
def stepped_twice(X, y, theta, alpha, num_iters):
    """The update is there twice, or is inside a loop over the two parameters. Keep one."""
    theta, J_history = run_descent(X, y, theta, alpha, 2 * num_iters)
    return theta, J_history[1::2]


@mistake(DESCENT_PARTS, "It takes only one step")
def single_step(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each step must continue from the previous one. Either the return is inside the loop, the
    update is outside it, or each pass starts again from the first theta."""
    return solve(X, y, theta, alpha, num_iters, count_steps=lambda _: 1)


@mistake(DESCENT_PARTS, "It takes one step for each example, and not num_iters steps")
def steps_counted_by_examples(X, y, theta, alpha, num_iters, solve=run_descent):
    """The outer loop counts the steps, so its bound is num_iters."""
    return solve(X, y, theta, alpha, num_iters, count_steps=lambda _: len(y))


@mistake(DESCENT_PARTS, "The whole update is repeated for each example")
def update_repeated(X, y, theta, alpha, num_iters):
    """An update of all of theta belongs outside the inner loop."""
    theta, J_history = run_descent(X, y, theta, alpha, len(y) * num_iters)
    return theta, J_history[len(y) - 1 :: len(y)]


@mistake("gradientDescentMulti", "The whole update is repeated for each parameter")
def update_per_parameter(X, y, theta, alpha, num_iters):
    """An update of all of theta belongs outside the inner loop."""
    theta, J_history = run_descent(X, y, theta, alpha, len(theta) * num_iters)
    return theta, J_history[len(theta) - 1 :: len(theta)]


@mistake(
    DESCENT_PARTS, "theta is updated after each example", m_power=[0, 1], is_accumulated=[0, 1]
)
def update_per_example(X, y, theta, alpha, num_iters, m_power, is_accumulated):
    """That is stochastic descent. Batch descent sums over all the examples, then steps once."""

    def update_theta(theta, compute_step):
        step = 0
        for index in range(len(y)):
            step = is_accumulated * step + compute_step(theta, slice(index, index + 1))
            theta = theta - step
        return theta

    return run_descent(X, y, theta, alpha * len(y) ** m_power, num_iters, update=update_theta)


@mistake(DESCENT_PARTS, "The step is a row, and theta a column", is_summed=[False, True])
def step_is_a_row(X, y, theta, alpha, num_iters, is_summed):
    """A column minus a row is broadcast to a matrix. Give the step theta's shape."""
    theta = theta[:, None]
    for _ in range(num_iters):
        errors = X @ theta - y[:, None]
        theta = theta - alpha / len(y) * ((errors * X).sum(axis=0) if is_summed else errors.T @ X)
    return theta, np.zeros(num_iters)


@mistake(DESCENT_PARTS, "One parameter is never updated", index=[0, -1])
def parameter_skipped(X, y, theta, alpha, num_iters, index, solve=run_descent):
    """The first or the last stays where it started. Check that each parameter's new value is
    stored."""
    return solve(X, y, theta, alpha * (1 - np.eye(len(theta))[index]), num_iters)


@mistake("gradientDescentMulti", "Only one parameter is updated", index=[0, -1])
def one_parameter_updated(X, y, theta, alpha, num_iters, index):
    """The others stay where they started. Check that the update is inside the loop over the
    parameters, and uses its index."""
    return run_descent(X, y, theta, alpha * np.eye(len(theta))[index], num_iters)


@mistake(
    "gradientDescentMulti",
    "Only the first parameters are updated",
    column_count=[2, 3],
    drops_columns=[0, 1],
)
def feature_count_fixed(X, y, theta, alpha, num_iters, column_count, drops_columns):
    """theta has one entry for each column of X, however many there are."""
    mask = np.arange(len(theta)) < column_count
    used_X = X * mask if drops_columns else X
    return run_descent(X, y, theta, alpha * mask, num_iters, predict=lambda _, t: used_X @ t)


@mistake(
    DESCENT_PARTS,
    "theta is rounded, or stored as integers, in every step",
    convert=[np.trunc, np.round],
)
def theta_rounded(X, y, theta, alpha, num_iters, convert):
    """Its fractions are lost. Look for an array of integers, or a call that rounds."""
    return run_descent(X, y, theta, alpha, num_iters, update=lambda t, step: convert(t - step(t)))


@mistake(DESCENT_PARTS, "Each parameter takes all its steps before the next one moves")
def loops_interchanged(X, y, theta, alpha, num_iters):
    """The loop over the steps is the outer one, and each step updates every parameter."""
    for mask in np.eye(len(theta)):
        theta, J_history = run_descent(X, y, theta, alpha * mask, num_iters)
    return theta, J_history
