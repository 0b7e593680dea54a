"""Known mistakes in the cost's sum and factor. Each docstring is shown to the student."""

import numpy as np
from steps import COST_PARTS, compute_cost

from grader.exercise import mistake


@mistake(COST_PARTS, "The errors are summed first, then squared")
def sum_squared(X, y, theta, solve=compute_cost):
    """That lets errors of opposite signs cancel. Square each error, and then add them up. Or an
    outer product, a column times a row, is summed: that has the same effect."""
    return solve(X, y, theta, square=lambda errors: errors.sum() ** 2)


@mistake(COST_PARTS, "The errors are not squared", factor=[1, -1, 2, -2])
def not_squared(X, y, theta, solve=compute_cost, *, factor):
    """Errors above and below the line cancel, or only one factor of each is there. Check the power,
    and which value is summed."""
    return solve(X, y, theta, square=lambda errors: factor * errors)


@mistake(COST_PARTS, "The errors are made absolute, or have the wrong power", power=[1, 3, 4])
def wrong_power(X, y, theta, solve=compute_cost, *, power):
    """Each error should be squared, not replaced by its absolute value or raised to another
    power."""
    return solve(X, y, theta, square=np.abs if power == 1 else lambda errors: errors**power)


@mistake(COST_PARTS, "The absolute errors are summed first, then squared")
def absolute_sum_squared(X, y, theta):
    """That is the square of the 1-norm. Square each error, and then add them up."""
    return compute_cost(X, y, theta, square=lambda errors: np.abs(errors).sum() ** 2)


@mistake(COST_PARTS, "The square is in the wrong place", powers=[(2, 2), (2, 1), (1, 2)])
def square_misplaced(X, y, theta, solve=compute_cost, *, powers):
    """The prediction or y is squared on its own. Take the difference first, in brackets."""
    return solve(
        X, y, theta, compute_errors=lambda h, y: h ** powers[0] - y ** powers[1], square=np.asarray
    )


@mistake(COST_PARTS, "The predictions and y are squared separately, and never subtracted")
def squared_separately(X, y, theta):
    """Square their difference. In Octave, [a -b] joins two columns, and does not subtract."""
    h = X @ theta
    return (h @ h + y @ y) / (2 * len(y))


@mistake(COST_PARTS, "The expanded square's cross term lacks its factor 2")
def cross_term_halved(X, y, theta):
    """The square of a - b has the term -2ab, besides the two squares."""
    h = X @ theta
    return (h @ h - h @ y + y @ y) / (2 * len(y))


@mistake(COST_PARTS, "The errors are exponents, and are not squared", base=[2, np.e])
def errors_as_exponents(X, y, theta, base):
    """Each error is the base of a power, and 2 its exponent. Remember that exp and pow2 do not
    square."""
    return compute_cost(X, y, theta, square=lambda errors: base**errors)


@mistake(COST_PARTS, "The errors are multiplied by y or by the predictions", index=[0, 1])
def errors_times_operand(X, y, theta, index):
    """Each error should be multiplied by itself. Check the parentheses of both factors."""
    return compute_cost(X, y, theta, square=lambda errors: errors * (X @ theta, y)[index])


@mistake(COST_PARTS, "Only the errors of one sign count", clip=[np.maximum, np.minimum])
def one_sided_errors(X, y, theta, clip):
    """Predictions above y and below y both add to the cost. Check each condition."""
    return compute_cost(X, y, theta, square=lambda errors: clip(errors, 0) ** 2)


@mistake(COST_PARTS, "The squared errors keep their signs")
def signed_squares(X, y, theta):
    """A square is never negative. Check each absolute value, and each branch."""
    return compute_cost(X, y, theta, square=lambda errors: errors * np.abs(errors))


@mistake(COST_PARTS, "The errors are rounded", convert=[np.trunc, np.round], is_square=[0, 1])
def errors_rounded(X, y, theta, convert, is_square):
    """Their fractions are lost. Look for an array of integers, or a call that rounds."""
    return compute_cost(
        X, y, theta, square=lambda e: convert(e**2) if is_square else convert(e) ** 2
    )


@mistake(COST_PARTS, "The variance of the errors is taken", ddof=[0, 1])
def errors_centred(X, y, theta, solve=compute_cost, *, ddof):
    """A variance subtracts the mean error first. The cost squares the errors themselves."""
    return (
        solve(X, y, theta, square=lambda errors: (errors - errors.mean()) ** 2)
        * len(y)
        / (len(y) - ddof)
    )


@mistake(COST_PARTS, "The sum's square root is taken")
def norm_not_squared(X, y, theta, solve=compute_cost):
    """A norm is the square root of a sum of squares. The cost needs the sum itself."""
    return solve(X, y, theta, add_terms=lambda squares: np.sqrt(squares.sum()))


@mistake(COST_PARTS, "The cost's square root is taken", factor=[1, 0.5**0.5, 2**0.5])
def root_of_cost(X, y, theta, factor):
    """That is a typical error's size. The cost itself has no root."""
    return factor * np.sqrt(compute_cost(X, y, theta))


@mistake(COST_PARTS, "The squared errors are not summed")
def not_summed(X, y, theta, solve=compute_cost):
    """You return one number for each example. The cost is one number for all of them."""
    return solve(X, y, theta, add_terms=np.asarray)


@mistake(COST_PARTS, "The running totals are returned, and not only the last")
def totals_returned(X, y, theta):
    """The cost is one number, the total over all the examples."""
    return compute_cost(X, y, theta, add_terms=np.cumsum)


@mistake(COST_PARTS, "The running total is added again for each example")
def totals_summed(X, y, theta):
    """Early examples are counted repeatedly. Add each squared error to one total, once."""
    return compute_cost(X, y, theta, add_terms=lambda squares: np.cumsum(squares).sum())


@mistake(COST_PARTS, "The largest squared error is used, and not their sum")
def largest_error_used(X, y, theta):
    """Every example adds to the cost. Look for max, or for an infinity norm."""
    return compute_cost(X, y, theta, add_terms=np.max)


@mistake(COST_PARTS, "The median of the squared errors is taken")
def median_error_used(X, y, theta):
    """The cost is half of their mean."""
    return np.median((X @ theta - y) ** 2) / 2


@mistake(COST_PARTS, "An outer product is taken instead of an inner product")
def outer_product(X, y, theta, solve=compute_cost):
    """A column times a row is a matrix. A row times a column is the sum of the products."""
    return solve(X, y, theta, square=lambda e: np.outer(e, e), add_terms=np.asarray)


@mistake(COST_PARTS, "The cost is repeated for each example")
def cost_repeated(X, y, theta):
    """The entries are all equal, and there should be just one. Look for a variable that
    starts as a vector, or a product with a vector of ones."""
    return np.full(len(y), compute_cost(X, y, theta))


@mistake(COST_PARTS, "The sum does not start from 0")
def sum_starts_at_one(X, y, theta, solve=compute_cost):
    """The total starts from 1. Check its value before the loop."""
    return solve(X, y, theta, add_terms=lambda squares: 1 + squares.sum())


@mistake(COST_PARTS, "Only one example counts", rows=[slice(1), slice(-1, None)])
def one_example(X, y, theta, solve=compute_cost, *, rows):
    """Every example must add to the total. Check that each pass of the loop adds to it, and that no
    sum is outside the loop."""
    return solve(X, y, theta, rows=rows)


@mistake(COST_PARTS, "The cost depends on only one example", index=[0, -1])
def one_example_repeated(X, y, theta, index):
    """It is half of one squared error. Either each pass of the loop reads the same index, or only
    one term is kept and is not divided by m."""
    return compute_cost(X[[index]], y[[index]], theta)


@mistake(
    COST_PARTS, "One example is left out", rows=[slice(1, None), slice(-1)], count_decrement=[0, 1]
)
def example_skipped(X, y, theta, solve=compute_cost, *, rows, count_decrement):
    """The first or the last is missing from the sum. Check where the loop starts and ends."""
    return solve(X, y, theta, rows=rows) * len(y) / (len(y) - count_decrement)


@mistake(COST_PARTS, "Only every second example counts", start=[0, 1])
def alternate_examples(X, y, theta, start):
    """Check the loop's step, and that its counter is advanced only once in each pass."""
    return compute_cost(X, y, theta, rows=slice(start, None, 2))


@mistake(
    COST_PARTS, "Only the first examples are summed, as many as X has columns", is_divisor=[0, 1]
)
def examples_counted_by_columns(X, y, theta, is_divisor):
    """Each example is one row, so the loop and m both need the number of rows."""
    cost = compute_cost(X, y, theta, rows=slice(len(theta)))
    return cost * len(y) / len(theta) if is_divisor else cost


@mistake(COST_PARTS, "The total is divided inside the loop")
def divided_in_loop(X, y, theta, solve=compute_cost):
    """Early examples get divided again and again. Divide once, after the loop."""
    return solve(X, y, theta, add_terms=lambda terms: np.polyval(terms.ravel(), 0.5 / len(y)))


@mistake(COST_PARTS, "The running mean is divided by m, and not by the count so far")
def running_mean_over_all(X, y, theta):
    """After i examples, the newest one has the weight 1/i in a running mean."""
    squares = np.ravel(X @ theta - y) ** 2
    return np.polyval(squares, 1 - 1 / len(y)) / (2 * len(y))


@mistake(COST_PARTS, "A penalty on theta is added", start=[0, 1])
def penalty_added(X, y, theta, start):
    """This cost is not regularised: it depends on the errors only."""
    return compute_cost(X, y, theta) + theta[start:] @ theta[start:] / (2 * len(y))


@mistake(COST_PARTS, "The factor 1/2 is missing")
def half_missing(X, y, theta, solve=compute_cost):
    """The cost is half of the mean. Look at every factor in front of the sum."""
    return 2 * solve(X, y, theta)


@mistake(COST_PARTS, "The sum is not divided by m")
def mean_missing(X, y, theta, solve=compute_cost):
    """It grows with the number of examples, m. The cost is a mean, not a total. Or your m is 1, the
    number of columns of y."""
    return len(y) * solve(X, y, theta)


@mistake(COST_PARTS, "The factor in front of the sum is missing")
def factor_missing(X, y, theta, solve=compute_cost):
    """That multiplies the cost by 2m. It should be half of a mean, not a total."""
    return 2 * len(y) * solve(X, y, theta)


@mistake(COST_PARTS, "The cost is multiplied by m, not divided")
def multiplied_by_m(X, y, theta, solve=compute_cost):
    """m belongs in the divisor. Remember that 1/2*m is read from left to right, so a divisor needs
    parentheses."""
    return len(y) ** 2 * solve(X, y, theta)


@mistake(COST_PARTS, "The sum is divided by m twice")
def averaged_twice(X, y, theta, solve=compute_cost):
    """A mean is divided by m already. Check too that the divisor is not squared."""
    return solve(X, y, theta) / len(y)


@mistake(COST_PARTS, "The factor is squared too")
def factor_inside_square(X, y, theta):
    """The factor belongs in front of the sum, outside the square."""
    return compute_cost(X, y, theta) / (2 * len(y))


@mistake(COST_PARTS, "The divisor is 2 + m")
def divisor_added(X, y, theta):
    """Check the operator in the factor in front of the sum."""
    return np.sum((X @ theta - y) ** 2) / (2 + len(y))


@mistake(COST_PARTS, "m is a fixed number", m=[97, 47])
def m_fixed(X, y, theta, m, solve=compute_cost):
    """It fits the course's data only. Count the examples in y, inside the function."""
    return solve(X, y, theta) * len(y) / m


@mistake(COST_PARTS, "The sum is divided by m − 1")
def divisor_decremented(X, y, theta, solve=compute_cost):
    """The cost is a mean over all m examples. In Python, remember that m − 1 is a loop's last
    index."""
    return solve(X, y, theta) * len(y) / max(len(y) - 1, 1)


@mistake(COST_PARTS, "The sum is divided by m + 1")
def divisor_incremented(X, y, theta):
    """The cost is a mean over m examples. Check how they are counted."""
    return compute_cost(X, y, theta) * len(y) / (len(y) + 1)


@mistake(COST_PARTS, "The sum is divided by m less the number of parameters")
def degrees_of_freedom_used(X, y, theta, solve=compute_cost):
    """That is the divisor of a residual variance. The cost is a mean over all m examples."""
    return solve(X, y, theta) * len(y) / max(len(y) - len(theta), 1)


@mistake(COST_PARTS, "The divisor is not the number of examples")
def m_miscounted(X, y, theta, solve=compute_cost):
    """It counts the columns of X, or the parameters. Each example is one row."""
    return solve(X, y, theta) * len(y) / len(theta)


@mistake(COST_PARTS, "The cost is always 0")
def cost_always_zero(X, y, theta):
    """Either the result is never stored in J (check the name's capitals), or a factor is 0, as
    a half is when a division rounds down."""
    return 0 * compute_cost(X, y, theta)


@mistake("computeCostMulti", "m counts every element of X, not its rows")
def elements_counted(X, y, theta, solve=compute_cost):
    """Each example is one row."""
    return solve(X, y, theta) / len(theta)


@mistake("computeCost", "The cost is halved twice, or m counts every element of X")
def halved_twice(X, y, theta, solve=compute_cost):
    """It has one factor 1/2, and m is the number of rows."""
    return solve(X, y, theta) / 2


@mistake(COST_PARTS, "The factor is divided by the sum", factor=[1, 0.25])
def division_inverted(X, y, theta, factor):
    """The sum belongs in the numerator. Check the order of the division, and its parentheses."""
    return factor / compute_cost(X, y, theta)


@mistake(COST_PARTS, "The gradient is returned, and not the cost")
def gradient_returned(X, y, theta):
    """The cost is one number, from the squares of the errors."""
    return (X @ theta - y) @ X / len(y)
