"""Known mistakes in featureNormalize. Each function's docstring is shown to the student."""

import numpy as np

from grader.exercise import mistake

NORMALIZE_PART = "featureNormalize"
#: sigma may be taken over N or N − 1, so each mistake has a variant for both.
DDOF_VALUES = [0, 1]


def normalize_features(
    X,
    *,
    ddof=1,
    compute_mu=lambda X: X.sum(axis=0) / len(X),
    compute_sigma=None,
    normalize=lambda X, mu, sigma: (X - mu) / sigma,
):
    """Return X_norm, mu and sigma."""
    mu = compute_mu(X)
    sigma = compute_sigma(X) if compute_sigma else X.std(axis=0, ddof=ddof)
    return normalize(X, mu, sigma), mu, sigma


def compute_deviations(X):
    """Return each entry's distance from its column's mean."""
    return X - X.mean(axis=0)


@mistake(NORMALIZE_PART, "The median is used for mu", ddof=DDOF_VALUES)
def median_for_mu(X, solve=normalize_features, *, ddof):
    """This exercise centres each column on its mean."""
    return solve(X, ddof=ddof, compute_mu=lambda X: np.median(X, axis=0))


@mistake(NORMALIZE_PART, "The midpoint of the range is used for mu", ddof=DDOF_VALUES)
def midrange_for_mu(X, solve=normalize_features, *, ddof):
    """That depends on two examples only. This exercise centres each column on its mean."""
    return solve(X, ddof=ddof, compute_mu=lambda X: (X.min(axis=0) + X.max(axis=0)) / 2)


@mistake(NORMALIZE_PART, "The minimum is used for mu", ddof=DDOF_VALUES)
def minimum_for_mu(X, solve=normalize_features, *, ddof):
    """That belongs to min-max scaling. This exercise centres each column on its mean."""
    return solve(X, ddof=ddof, compute_mu=lambda X: X.min(axis=0))


@mistake(
    NORMALIZE_PART,
    "The sum for mu is not divided by the number of rows",
    ddof=DDOF_VALUES,
    get_divisor=[lambda X: 1, lambda X: X.shape[1], lambda X: X.size, lambda X: len(X) - 1],
)
def mean_miscounted(X, ddof, get_divisor):
    """A column's mean is its sum over the number of examples."""
    return normalize_features(X, ddof=ddof, compute_mu=lambda X: X.sum(axis=0) / get_divisor(X))


@mistake(NORMALIZE_PART, "sigma is computed without subtracting the mean", ddof=DDOF_VALUES)
def deviation_not_centred(X, solve=normalize_features, *, ddof):
    """A standard deviation measures the distances from the mean, not from 0."""
    return solve(X, compute_sigma=lambda X: np.sqrt(np.sum(X**2, axis=0) / (len(X) - ddof)))


@mistake(NORMALIZE_PART, "The running variance squares one deviation", ddof=DDOF_VALUES, lag=[0, 1])
def running_variance_squared(X, solve=normalize_features, *, ddof, lag):
    """Welford's update multiplies the deviation from the old mean by that from the new mean."""
    counts = np.arange(1, len(X) + 1)[:, np.newaxis]
    means = np.vstack([np.zeros(X.shape[1]), X.cumsum(axis=0) / counts])
    deviations = X - (means[:-1] if lag else means[1:])
    return solve(X, compute_sigma=lambda X: np.sqrt((deviations**2).sum(axis=0) / (len(X) - ddof)))


@mistake(NORMALIZE_PART, "The range is used for sigma")
def range_for_sigma(X, solve=normalize_features):
    """That scales too, but this exercise asks for the standard deviation."""
    return solve(X, compute_sigma=lambda X: np.ptp(X, axis=0))


@mistake(NORMALIZE_PART, "A column's extreme value is used for sigma", select=[np.max, np.min])
def extreme_for_sigma(X, select):
    """This exercise asks for the standard deviation."""
    return normalize_features(X, compute_sigma=lambda X: select(X, axis=0))


@mistake(NORMALIZE_PART, "The variance is used for sigma", ddof=DDOF_VALUES)
def variance_for_sigma(X, solve=normalize_features, *, ddof):
    """The standard deviation is the variance's square root."""
    return solve(X, compute_sigma=lambda X: X.var(axis=0, ddof=ddof))


@mistake(NORMALIZE_PART, "The variance is halved, and its root is not taken", ddof=DDOF_VALUES)
def variance_halved(X, ddof):
    """A power is applied before a division, so the exponent 1/2 needs parentheses."""
    return normalize_features(X, compute_sigma=lambda X: X.var(axis=0, ddof=ddof) / 2)


@mistake(NORMALIZE_PART, "The root of the standard deviation is used for sigma", ddof=DDOF_VALUES)
def root_taken_twice(X, ddof):
    """A standard deviation is a square root already."""
    return normalize_features(X, compute_sigma=lambda X: np.sqrt(X.std(axis=0, ddof=ddof)))


@mistake(NORMALIZE_PART, "The mean absolute deviation is used for sigma")
def absolute_deviation(X, solve=normalize_features):
    """A standard deviation takes the root after the mean of the squares, and not of each."""
    return solve(X, compute_sigma=lambda X: np.abs(compute_deviations(X)).mean(axis=0))


@mistake(NORMALIZE_PART, "The sum of squares for sigma is not averaged")
def deviation_not_averaged(X, solve=normalize_features):
    """Divide it by the number of examples before you take the root."""
    return solve(X, compute_sigma=lambda X: np.linalg.norm(compute_deviations(X), axis=0))


@mistake(NORMALIZE_PART, "sigma is the standard error of the mean", ddof=DDOF_VALUES)
def standard_error(X, solve=normalize_features, *, ddof):
    """It is too small by the root of m. Check that the sum of squares is divided by m once, before
    its root is taken."""
    return solve(X, compute_sigma=lambda X: X.std(axis=0, ddof=ddof) / np.sqrt(len(X)))


@mistake(NORMALIZE_PART, "1 is subtracted from the variance, and not from m")
def divisor_unbracketed(X, solve=normalize_features):
    """Division is done before subtraction, so the divisor m - 1 needs parentheses."""
    return solve(X, compute_sigma=lambda X: np.sqrt(X.var(axis=0) - 1))


@mistake(
    NORMALIZE_PART,
    "The statistics are not taken column by column",
    ddof=DDOF_VALUES,
    axes=[(None, None), (0, None), (None, 0), (1, 1), (0, 1), (1, 0)],
)
def wrong_axis(X, solve=normalize_features, *, ddof, axes):
    """Each feature needs its own mean and deviation, taken down its column."""
    mu, sigma = X.mean(axes[0], keepdims=True), X.std(axes[1], ddof=ddof, keepdims=True)
    steps = {"compute_mu": lambda _: mu} if axes[0] != 0 else {}
    if axes[1] != 0:
        steps["compute_sigma"] = lambda _: sigma
    return solve(X, ddof=ddof, **steps)


@mistake(NORMALIZE_PART, "sigma is taken over the whole matrix", ddof=DDOF_VALUES)
def pooled_deviation(X, ddof):
    """Each feature needs its own deviation, taken down its column."""
    return normalize_features(X, compute_sigma=lambda X: compute_deviations(X).std(ddof=ddof))


@mistake(NORMALIZE_PART, "The mean is not subtracted", ddof=DDOF_VALUES, factor=[0, -1])
def mean_not_subtracted(X, solve=normalize_features, *, ddof, factor):
    """Each column of X_norm should be centred on 0. Check that step, and its sign."""
    return solve(X, ddof=ddof, normalize=lambda X, mu, sigma: (X - factor * mu) / sigma)


@mistake(NORMALIZE_PART, "X is subtracted from its mean", ddof=DDOF_VALUES)
def subtraction_reversed(X, solve=normalize_features, *, ddof):
    """That negates every entry. Check the order of the two."""
    return solve(X, ddof=ddof, normalize=lambda X, mu, sigma: (mu - X) / sigma)


@mistake(NORMALIZE_PART, "The columns are not divided by sigma", ddof=DDOF_VALUES, power=[0, 1])
def not_scaled(X, solve=normalize_features, *, ddof, power):
    """They are centred, but their spread is not 1. Check that step, and its operator."""
    return solve(X, ddof=ddof, normalize=lambda X, mu, sigma: (X - mu) * sigma**power)


@mistake(NORMALIZE_PART, "mu and sigma are swapped in X_norm", ddof=DDOF_VALUES)
def statistics_swapped(X, ddof):
    """The mean moves a column, and the deviation scales it."""
    return normalize_features(X, ddof=ddof, normalize=lambda X, mu, sigma: (X - sigma) / mu)


@mistake(NORMALIZE_PART, "Only the mean is divided by sigma", ddof=DDOF_VALUES)
def brackets_missing(X, solve=normalize_features, *, ddof):
    """Division is done before subtraction, unless brackets say otherwise."""
    return solve(X, ddof=ddof, normalize=lambda X, mu, sigma: X - mu / sigma)


@mistake(NORMALIZE_PART, "X is divided by sigma before mu is subtracted", ddof=DDOF_VALUES)
def scaled_before_centring(X, solve=normalize_features, *, ddof):
    """mu is the mean of the unscaled column, so subtract it first."""
    return solve(X, ddof=ddof, normalize=lambda X, mu, sigma: X / sigma - mu)


@mistake(NORMALIZE_PART, "/ is used where ./ is needed", ddof=DDOF_VALUES)
def matrix_division(X, ddof):
    """Between two arrays, / solves equations. You want each element divided."""
    return normalize_features(X, ddof=ddof, normalize=lambda X, mu, s: (X - mu) @ s / (s @ s))


@mistake(
    NORMALIZE_PART,
    "mu or sigma is repeated in the wrong order",
    ddof=DDOF_VALUES,
    mask=[(1, 1), (1, 0), (0, 1)],
)
def statistics_misaligned(X, ddof, mask):
    """Every row needs the whole of mu and of sigma. np.repeat repeats each entry, and np.tile the
    whole array. Broadcasting needs neither."""
    _, mu, sigma = normalize_features(X, ddof=ddof)
    means, deviations = (
        np.repeat(each, len(X)).reshape(X.shape) if is_repeated else each
        for each, is_repeated in zip((mu, sigma), mask, strict=True)
    )
    return (X - means) / deviations, mu, sigma


@mistake(NORMALIZE_PART, "X_norm is X, unchanged")
def x_norm_not_assigned(X):
    """It comes back as X was. Store the normalised values in X_norm."""
    return X, *normalize_features(X)[1:]


@mistake(
    NORMALIZE_PART,
    "Only two features are normalised",
    ddof=DDOF_VALUES,
    rest_factor=[1, 0, None],
    is_padded=[False, True],
)
def two_features_assumed(X, ddof, rest_factor, is_padded):
    """X may have any number of columns."""
    X_norm, mu, sigma = normalize_features(X[:, :2], ddof=ddof)
    if is_padded:
        mu, sigma = (np.r_[each, np.zeros(X.shape[1] - 2)] for each in (mu, sigma))
    return X_norm if rest_factor is None else np.c_[X_norm, rest_factor * X[:, 2:]], mu, sigma


@mistake(
    NORMALIZE_PART, "The first column is left as it is", ddof=DDOF_VALUES, first_sigma=[None, 0, 1]
)
def first_column_skipped(X, solve=normalize_features, *, ddof, first_sigma):
    """Here X has no column of ones yet, so every column is a feature. Check the loop's start."""
    X_norm, mu, sigma = solve(X, ddof=ddof)
    if first_sigma is not None:
        mu, sigma = np.append(0, np.ravel(mu)[1:]), np.append(first_sigma, np.ravel(sigma)[1:])
    return np.hstack([X[:, :1], X_norm[:, 1:]]), mu, sigma


@mistake(
    NORMALIZE_PART, "The last column is left as it is", ddof=DDOF_VALUES, last_sigma=[None, 0, 1]
)
def last_column_skipped(X, ddof, last_sigma):
    """Every column is a feature. Check where the loop ends."""
    X_norm, mu, sigma = normalize_features(X, ddof=ddof)
    if last_sigma is not None:
        mu, sigma = np.append(mu[:-1], 0), np.append(sigma[:-1], last_sigma)
    return np.hstack([X_norm[:, :-1], X[:, -1:]]), mu, sigma


@mistake(NORMALIZE_PART, "A column of ones is added to X_norm", ddof=DDOF_VALUES)
def ones_added_to_result(X, solve=normalize_features, *, ddof):
    """X_norm has the shape of X. The caller adds the ones."""
    X_norm, mu, sigma = solve(X, ddof=ddof)
    return np.c_[np.ones(len(X)), X_norm], mu, sigma


@mistake(NORMALIZE_PART, "mu and sigma are taken after normalising", ddof=DDOF_VALUES)
def statistics_of_result(X, solve=normalize_features, *, ddof):
    """They are then always 0 and 1. Return those of the X that was given."""
    return solve(X, ddof=ddof)[0], np.zeros(X.shape[1]), np.ones(X.shape[1])


@mistake(
    NORMALIZE_PART,
    "mu or sigma is returned as zeros",
    ddof=DDOF_VALUES,
    mask=[(0, 0), (0, 1), (1, 0)],
)
def statistics_not_stored(X, ddof, mask):
    """Store the very values that you subtracted and divided by: new data will need them."""
    X_norm, mu, sigma = normalize_features(X, ddof=ddof)
    return X_norm, mu * mask[0], sigma * mask[1]


@mistake(
    NORMALIZE_PART,
    "mu or sigma keeps only the last column's value",
    ddof=DDOF_VALUES,
    overwrites_mu=[True, False],
)
def statistics_overwritten(X, ddof, overwrites_mu):
    """Each pass of the loop overwrites them. Keep one entry per column."""
    X_norm, mu, sigma = normalize_features(X, ddof=ddof)
    return X_norm, mu[-1] if overwrites_mu else mu, sigma[-1]


@mistake(NORMALIZE_PART, "sigma is not the one that X_norm was divided by", ddof=DDOF_VALUES)
def sigma_disagrees(X, ddof):
    """One is taken over N and the other over N − 1. Either is right, if it is used for both."""
    return *normalize_features(X, ddof=ddof)[:2], X.std(axis=0, ddof=1 - ddof)
