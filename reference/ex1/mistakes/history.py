"""Known mistakes in the history of a descent. Each docstring is shown to the student."""

import numpy as np
from steps import DESCENT_PARTS, measure_cost, run_descent

from grader.exercise import mistake


@mistake(DESCENT_PARTS, "J_history is never filled")
def history_not_stored(X, y, theta, alpha, num_iters, solve=run_descent):
    """Store the cost in J_history at each step."""
    return solve(X, y, theta, alpha, num_iters, measure=lambda *_: 0)


@mistake(
    DESCENT_PARTS, "J_history holds only the final cost", position=["last", "first", "all", "alone"]
)
def history_after_loop(X, y, theta, alpha, num_iters, position, solve=run_descent):
    """It needs one cost for each step. Check that each is stored inside the loop, at that step's
    index."""
    theta, J_history = solve(X, y, theta, alpha, num_iters)
    identity = np.eye(num_iters)
    masks = {"last": identity[-1], "first": identity[0], "all": np.ones(num_iters), "alone": 1}
    return theta, J_history[-1:] * masks[position]


@mistake(
    DESCENT_PARTS,
    "J_history is shifted by one position",
    end=[None, -1],
    is_before_step=[False, True],
)
def history_shifted(X, y, theta, alpha, num_iters, end, is_before_step):
    """J_history begins with a 0. The first step's cost goes first."""
    final_theta, J_history = run_descent(X, y, theta, alpha, num_iters)
    if is_before_step:
        J_history = np.append(measure_cost(X, y, theta), J_history[:-1])
    return final_theta, np.append(0, J_history)[:end]


@mistake(DESCENT_PARTS, "J_history holds the step numbers", first_number=[0, 1])
def history_of_indices(X, y, theta, alpha, num_iters, first_number):
    """It stores the loop's index. Store the cost of each step's theta."""
    return run_descent(X, y, theta, alpha, num_iters)[0], np.arange(num_iters) + first_number


@mistake(DESCENT_PARTS, "J_history holds theta, and not the cost", index=[slice(None), 0, -1])
def history_of_theta(X, y, theta, alpha, num_iters, index):
    """Store the cost of each step's theta, which is one number."""
    return run_descent(X, y, theta, alpha, num_iters, measure=lambda X, y, theta: theta[index])


@mistake(DESCENT_PARTS, "J_history is in reverse order")
def history_reversed(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each new cost is put before the earlier ones. The first step's cost goes first."""
    theta, J_history = solve(X, y, theta, alpha, num_iters)
    return theta, J_history[::-1]


@mistake(DESCENT_PARTS, "J_history is rotated by one position")
def history_rotated(X, y, theta, alpha, num_iters):
    """The first cost has gone to the end. In Python, index -1 is the last."""
    theta, J_history = run_descent(X, y, theta, alpha, num_iters)
    return theta, np.roll(J_history, -1)


@mistake(DESCENT_PARTS, "J_history holds the starting cost at every step")
def history_of_start(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each entry needs the theta of its own step. Either the cost is computed from the theta that
    was passed in, or only before the loop."""
    initial_cost = measure_cost(X, y, theta)
    return solve(X, y, theta, alpha, num_iters, measure=lambda *_: initial_cost)


@mistake(DESCENT_PARTS, "Each cost in J_history also contains the earlier ones")
def history_accumulated(X, y, theta, alpha, num_iters, solve=run_descent):
    """Each entry is the cost of one step's theta. Check that no sum is carried over from one step
    to the next."""
    theta, J_history = solve(X, y, theta, alpha, num_iters)
    return theta, np.cumsum(J_history)


@mistake(DESCENT_PARTS, "The cost in J_history lacks the factor 1/2")
def history_not_halved(X, y, theta, alpha, num_iters, solve=run_descent):
    """That is the mean squared error. The cost is half of it."""
    theta, J_history = solve(X, y, theta, alpha, num_iters)
    return theta, 2 * J_history


@mistake(DESCENT_PARTS, "The cost in J_history is not divided by m", factor=[1, 2])
def history_not_averaged(X, y, theta, alpha, num_iters, solve=run_descent, *, factor):
    """The cost is half of the mean squared error, not a total."""
    theta, J_history = solve(X, y, theta, alpha, num_iters)
    return theta, factor * len(y) * J_history


@mistake(DESCENT_PARTS, "J_history holds a square root of the cost", factor=[1, 2])
def history_of_roots(X, y, theta, alpha, num_iters, factor):
    """That is a typical error's size. The cost itself has no root."""
    theta, J_history = run_descent(X, y, theta, alpha, num_iters)
    return theta, np.sqrt(factor * J_history)


@mistake(
    DESCENT_PARTS,
    "The errors in J_history are not squared one by one",
    add_errors=[np.sum, lambda e: np.sum(e) ** 2, lambda e: np.abs(e).sum(), np.linalg.norm],
)
def history_not_squared(X, y, theta, alpha, num_iters, add_errors):
    """Each entry is the cost, which adds up the square of each error."""

    def measure_entry(X, y, theta):
        return add_errors(X @ theta - y) / (2 * len(y))

    return run_descent(X, y, theta, alpha, num_iters, measure=measure_entry)


@mistake(DESCENT_PARTS, "J_history is a square matrix")
def history_square(X, y, theta, alpha, num_iters, solve=run_descent):
    """In Octave, zeros(n) has n columns. Pass both sizes."""
    theta, J_history = solve(X, y, theta, alpha, num_iters)
    return theta, np.outer(J_history, np.eye(num_iters)[0])


@mistake(
    DESCENT_PARTS, "J_history holds the errors, and not the cost", reduce=[np.asarray, np.mean]
)
def history_of_errors(X, y, theta, alpha, num_iters, reduce):
    """Store the cost of each step's theta, which squares the errors and is one number."""
    return run_descent(X, y, theta, alpha, num_iters, measure=lambda X, y, t: reduce(X @ t - y))
