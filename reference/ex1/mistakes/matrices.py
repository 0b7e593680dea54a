"""Known mistakes in the parts that build or invert a matrix. Docstrings are shown to students."""

import numpy as np
from steps import scale_columns

from grader.exercise import mistake


def solve_normal_equation(X, y, *, multiply=np.matmul, solve_system=np.linalg.solve):
    """Return the correct theta."""
    return solve_system(multiply(X.T, X), X.T @ y)


@mistake("warmUpExercise", "Every entry is 1, and not only the diagonal")
def all_ones():
    """The identity has zeros off its diagonal. Two ranges as indices select a whole block."""
    return np.ones((5, 5))


@mistake("warmUpExercise", "The ones are on the other diagonal")
def antidiagonal():
    """The identity has a 1 where the row index equals the column index."""
    return np.eye(5)[::-1]


@mistake("warmUpExercise", "The ones fill a triangle, and not only the diagonal", step=[1, -1])
def triangle_filled(step):
    """The identity has a 1 only where the row index equals the column index."""
    return np.tri(5)[::step, ::step]


@mistake("warmUpExercise", "The diagonal holds the indices, and not ones", start=[0, 1])
def diagonal_of_indices(start):
    """Every entry on the identity's diagonal is 1."""
    return np.diag(start + np.arange(5))


@mistake("designMatrix", "x is normalised", ddof=[0, 1])
def feature_normalized(x, ddof):
    """The second column is x as it is given."""
    return scale_columns(np.column_stack([np.ones(len(x)), x]), ddof)


@mistake("designMatrix", "The ones come last")
def ones_last(x):
    """The first parameter is the intercept, so the column of ones comes first."""
    return np.column_stack([x, np.ones(len(x))])


@mistake("designMatrix", "The first column is zeros")
def zeros_column(x):
    """The intercept is multiplied by this column, so zeros would cancel it."""
    return np.column_stack([np.zeros(len(x)), x])


@mistake("designMatrix", "The ones and x are joined end to end")
def columns_stacked(x):
    """They should be two columns, side by side."""
    return np.r_[np.ones(len(x)), x]


@mistake("designMatrix", "The ones and x are reshaped, and not put side by side")
def columns_reshaped(x):
    """A reshape fills one row after another in numpy, so it does not transpose."""
    return np.append(np.ones(len(x)), x).reshape(-1, 2)


@mistake("designMatrix", "Zeros are used for the ones, and are joined to x end to end")
def zeros_stacked(x):
    """There should be two columns, side by side, and the first holds ones."""
    return np.append(np.zeros(len(x)), x)


@mistake("designMatrix", "The column of ones comes last, and holds zeros")
def zeros_last(x):
    """The intercept is multiplied by the first column, which holds ones."""
    return np.column_stack([x, np.zeros(len(x))])


@mistake("designMatrix", "1 is added to x, and not put beside it")
def one_added(x):
    """+ adds an array element by element, even to a list. Join the two columns instead."""
    return x + 1


@mistake("designMatrix", "Only one 1 is put before x")
def one_prepended(x):
    """Each example needs its own 1, so there is a whole column of them beside x."""
    return np.append(1, x)


@mistake("designMatrix", "X holds only ones, and not x", column_count=[1, 2])
def feature_lost(x, column_count):
    """The ones overwrite x, or x is never stored. X needs a column for each."""
    return np.ones((len(x), column_count))


@mistake("designMatrix", "There is a square block of ones, and not one column")
def ones_block(x):
    """In Octave, ones(m) has m columns. Pass both sizes."""
    return np.column_stack([np.ones((len(x), len(x))), x])


@mistake("designMatrix", "The first column counts the rows, and does not hold ones", start=[0, 1])
def index_column(x, start):
    """Every entry of the first column is 1."""
    return np.column_stack([start + np.arange(len(x)), x])


@mistake("designMatrix", "The entries of x are reordered", reorder=[np.sort, np.flip])
def rows_reordered(x, reorder):
    """Each row of X must stay beside its entry of y, so keep x in its order."""
    return np.column_stack([np.ones(len(x)), reorder(x)])


@mistake("normalEqn", "The inverse is left out, or taken twice", power=[1, 0])
def inverse_missing(X, y, solve=solve_normal_equation, *, power):
    """The normal equation is solved by undoing a matrix product, exactly once. A call that solves a
    linear system does that already."""
    return solve(X, y, solve_system=lambda A, b: np.linalg.matrix_power(A, power) @ b)


@mistake(
    "normalEqn", "The matrix is raised to the wrong power", power=[0.1, -0.1, 0.5, -0.5, 2, -2]
)
def wrong_matrix_power(X, y, power):
    """Only the power -1 is an inverse. Check the exponent."""
    eigenvalues, eigenvectors = np.linalg.eigh(X.T @ X)
    return eigenvectors * eigenvalues**power @ eigenvectors.T @ X.T @ y


@mistake("normalEqn", "A second column of ones is added")
def ones_added(X, y, solve=solve_normal_equation):
    """X comes with its column of ones already."""
    return solve(np.c_[np.ones(len(y)), X], y, solve_system=lambda A, b: np.linalg.pinv(A) @ b)


@mistake("normalEqn", "The column of ones is dropped")
def ones_dropped(X, y, solve=solve_normal_equation):
    """The intercept is a parameter too, so use every column of X."""
    return solve(X[:, 1:], y)


@mistake("normalEqn", "The features are normalised before the equation is solved", ddof=[0, 1])
def solved_on_normalized(X, y, solve=solve_normal_equation, *, ddof):
    """That theta belongs to the scaled features. Use X as it is given."""
    return solve(scale_columns(X, ddof), y)


@mistake("normalEqn", "The mean is subtracted from y, and is missing from the intercept")
def target_centred(X, y, solve=solve_normal_equation):
    """Use y as it is given."""
    return solve(X, y - y.mean())


@mistake("normalEqn", "A ridge term is added to the matrix", ridge=[1, 0.1, 0.01], start=[0, 1])
def ridge_added(X, y, solve=solve_normal_equation, *, ridge, start):
    """This regression is not regularised, so add nothing to the diagonal."""
    penalty = np.diag(ridge * (np.arange(X.shape[1]) >= start))
    return solve(X, y, multiply=lambda A, B: A @ B + np.resize(penalty, (len(A), len(A))))


@mistake("normalEqn", "Only one side of the equation is divided by m", power=[1, -1])
def one_side_averaged(X, y, solve=solve_normal_equation, *, power):
    """The normal equation needs no m: on both sides, it cancels."""
    return solve(X, y) * float(len(y)) ** power


@mistake("normalEqn", "The covariance matrix is used for the product of X with itself", ddof=[0, 1])
def covariance_used(X, y, ddof):
    """A covariance subtracts each column's mean, which removes the intercept, and divides by m."""
    return np.linalg.pinv(np.cov(X.T, ddof=ddof)) @ X.T @ y


@mistake("normalEqn", "Only the diagonal of the matrix is used")
def diagonal_inverted(X, y):
    """That fits each column on its own. Invert the whole matrix."""
    return X.T @ y / np.sum(X**2, axis=0)


@mistake("normalEqn", "Only one of the two triangular systems is solved", is_upper=[False, True])
def one_triangular_solve(X, y, is_upper):
    """A Cholesky factor is only half of the matrix. Solve with the factor, and then with its
    transpose."""
    lower = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve(lower.T if is_upper else lower, X.T @ y)


@mistake("normalEqn", "The two triangular systems are solved in the wrong order")
def triangular_solves_swapped(X, y):
    """The lower triangular system comes first. In numpy, cholesky returns the lower factor. In
    Octave, chol returns the upper one."""
    lower = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve(lower.T @ lower, X.T @ y)


@mistake("normalEqn", "A triangular factor is not transposed", is_upper=[False, True])
def factor_not_transposed(X, y, is_upper):
    """The matrix is the product of a Cholesky factor and its transpose."""
    lower = np.linalg.cholesky(X.T @ X)
    factor = lower.T if is_upper else lower
    return np.linalg.solve(factor @ factor, X.T @ y)


@mistake("normalEqn", "The elimination does not update the right-hand side")
def right_side_not_eliminated(X, y):
    """Each row operation on the matrix applies to the right-hand side too."""
    lower = np.linalg.cholesky(X.T @ X)
    return np.linalg.solve((lower * np.diag(lower)).T, X.T @ y)


@mistake("normalEqn", "The determinant is used for the inverse", power=[1, -1])
def determinant_used(X, y, power):
    """A determinant is one number, and an inverse is a matrix."""
    return np.linalg.det(X.T @ X) ** power * X.T @ y


@mistake("normalEqn", "The product with y is taken element by element, and is never summed")
def target_not_summed(X, y):
    """y enters through a matrix product, which sums over the examples."""
    return np.linalg.pinv(X) * y


@mistake("normalEqn", "The predictions are returned, and not theta")
def predictions_returned(X, y):
    """Return the parameters, without multiplying them by X."""
    return X @ solve_normal_equation(X, y)


@mistake("normalEqn", "theta is in reverse order")
def theta_reversed(X, y, solve=solve_normal_equation):
    """The intercept comes first. polyfit returns the opposite order."""
    return solve(X, y)[::-1]


@mistake("normalEqn", "The intercept is missing from theta")
def intercept_not_returned(X, y):
    """theta has one entry for each column of X, the first included."""
    return solve_normal_equation(X, y)[1:]


@mistake("normalEqn", "The inverse is taken element by element")
def elementwise_inverse(X, y, solve=solve_normal_equation):
    """One over each entry is not a matrix's inverse."""
    return solve(X, y, solve_system=lambda A, b: 1 / A @ b)


@mistake(
    "normalEqn",
    "A division goes the wrong way",
    divide=[
        lambda A, b, y: A @ b / (b @ b),
        lambda A, b, y: b / (y @ y),
        lambda A, b, y: b / A,
    ],
)
def wrong_division(X, y, solve=solve_normal_equation, *, divide):
    """Dividing by a matrix is not like dividing by a number: the side that it stands on matters. In
    numpy, / works element by element."""
    return solve(X, y, solve_system=lambda A, b: divide(A, b, y))
