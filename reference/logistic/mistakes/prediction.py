"""Known mistakes in predict. Each function's docstring is shown to the student."""

import numpy as np
from logistic import sigmoid

from grader.exercise import mistake


def predict_labels(
    theta, X, *, score=np.matmul, decide=lambda scores: scores >= 0, store=np.asarray
):
    """Return the correct labels."""
    return store(decide(score(X, theta)))


@mistake("predict", "The intercept is left out of the score")
def intercept_omitted(theta, X, solve=predict_labels):
    """X has its column of ones already, and the score uses every parameter."""
    return solve(theta, X, score=lambda X, theta: X[:, 1:] @ theta[1:])


@mistake("predict", "The intercept is counted twice in the score")
def intercept_doubled(theta, X):
    """The intercept belongs in each prediction once. Remember that X has its column of ones
    already."""
    return X @ theta + theta[0] >= 0


@mistake("predict", "The last feature is left out of the score")
def last_feature_omitted(theta, X, solve=predict_labels):
    """The score has one term for each column of X. Check where the range ends."""
    return solve(theta, X, score=lambda X, theta: X[:, :-1] @ theta[:-1])


@mistake("predict", "Each score also contains those of the earlier examples")
def scores_accumulated(theta, X, solve=predict_labels):
    """Start each example's score from 0, inside the loop over the examples."""
    return solve(theta, X, score=lambda X, theta: np.cumsum(X @ theta))


@mistake("predict", "The threshold depends on the data", reduce=[np.mean, np.median, np.max])
def threshold_from_data(theta, X, solve=predict_labels, *, reduce):
    """Each probability is compared with the same fixed number, whatever the others are."""
    return solve(theta, X, decide=lambda scores: sigmoid(scores) >= reduce(sigmoid(scores)))


@mistake(
    "predict",
    "The sigmoid is missing, or the threshold is too high",
    threshold=[sigmoid(0.5), 0.7, 0.75, 0.8, 0.9],
)
def threshold_on_score(theta, X, solve=predict_labels, *, threshold):
    """Some probabilities above 0.5 get the label 0. Check the number that you compare with, and
    what you compare: X times theta is not yet a probability."""
    return solve(theta, X, decide=lambda scores: sigmoid(scores) >= threshold)


@mistake("predict", "The threshold is too low", threshold=[0.25, 0.3, 0.4])
def threshold_too_low(theta, X, threshold):
    """Some probabilities below 0.5 get the label 1. Check the number that you compare with."""
    return sigmoid(X @ theta) >= threshold


@mistake("predict", "A probability of exactly 0.5 gets the label 0")
def strict_threshold(theta, X, solve=predict_labels):
    """It should get 1. Compare with >=: a strict > leaves 0.5 out, and np.round takes it to 0."""
    return solve(theta, X, decide=lambda scores: scores > 0)


@mistake("predict", "A label is -1", label_at_zero=[0, 1])
def signed_labels(theta, X, solve=predict_labels, *, label_at_zero):
    """In this exercise the two labels are 0 and 1."""
    is_zero = X @ theta == 0
    return solve(theta, X, store=lambda p: np.where(is_zero, p * label_at_zero, 2 * p - 1))


@mistake("predict", "Only one example's label is returned", index=[0, -1])
def one_label(theta, X, index):
    """Keep one label for each row. Check that the loop neither overwrites them nor ends early."""
    return (X @ theta >= 0)[index]


@mistake("predict", "The examples with the label 0 get no entry")
def zeros_omitted(theta, X):
    """p needs one entry for each row of X. Check what happens when the condition is false."""
    return np.ones(np.sum(X @ theta >= 0))


@mistake("predict", "Every label is the same", label=[0, 1])
def constant_label(theta, X, label):
    """A probability always lies between 0 and 1. Check which value is compared with which
    threshold, and that each decision is stored."""
    return np.full(len(X), label)


@mistake("predict", "It returns probabilities, and not labels")
def probabilities(theta, X, solve=predict_labels):
    """A prediction is 0 or 1. Decide each one from its probability."""
    return solve(theta, X, decide=sigmoid)


@mistake("predict", "The labels are the wrong way round", compare=[np.less, np.less_equal])
def labels_swapped(theta, X, solve=predict_labels, *, compare):
    """The sigmoid gives the probability that the label is 1."""
    return solve(theta, X, decide=lambda scores: compare(scores, 0))


@mistake("predict", "It returns the scores, and not labels")
def scores_returned(theta, X):
    """A prediction is 0 or 1. Decide each one from its probability."""
    return X @ theta


@mistake("predict", "The labels are 1 and 2")
def labels_from_one(theta, X, solve=predict_labels):
    """In this exercise they are 0 and 1. In Octave, the index of a maximum counts from 1."""
    return solve(theta, X, store=lambda p: p + 1)


@mistake("predict", "After the first 1, every label is 1")
def label_not_reset(theta, X, solve=predict_labels):
    """The label keeps its value from the previous example. Assign it in both cases."""
    return solve(theta, X, store=np.maximum.accumulate)


@mistake("predict", "Only the first example with the label 1 gets it")
def first_positive_labelled(theta, X):
    """Every example needs its own decision. Look for a break, a return or a first match."""
    p = X @ theta >= 0
    return p & (np.cumsum(p) == 1)


@mistake("predict", "The labels of 1 are counted, and not returned", reduce=[np.sum, np.mean])
def labels_reduced(theta, X, reduce):
    """p needs one entry for each row of X."""
    return reduce(X @ theta >= 0)


@mistake("predict", "The labels are in reverse order")
def labels_reversed(theta, X):
    """The first row's label goes first. Append each label, and do not prepend it."""
    return (X @ theta >= 0)[::-1]


@mistake("predict", "The score is rounded, and not its probability")
def scores_rounded(theta, X):
    """X times theta can be any number. Apply the sigmoid first."""
    return np.round(X @ theta)


@mistake("predict", "The probabilities are filtered, and not turned into labels")
def probabilities_filtered(theta, X):
    """Indexing with a comparison keeps some of the entries. The comparison itself is the result."""
    h = sigmoid(X @ theta)
    return h[h >= 0.5]


@mistake("predict", "The score does not use theta")
def theta_unused(theta, X):
    """Each column of X is weighted by its parameter before the sum."""
    return X.sum(axis=1) >= 0


@mistake("predict", "Only one label 0 is stored, after all the labels 1")
def one_zero_appended(theta, X):
    """Each row needs its own label. In Python, an else that is aligned with the for runs once."""
    return np.append(np.ones(np.sum(X @ theta >= 0)), 0)
